// Package ceiling says what a cluster's owner lets Curfew grant there. The connector enforces it, and Curfew reads
// the same rule to refuse early and to explain.
package ceiling

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	none          = "none"
	anyRole       = "any"
	clusterViewer = "curfew-cluster-viewer"
	view          = "view"
	maxEntries    = 100
)

// Ceiling is the most that may be granted. The zero value allows everything.
type Ceiling struct {
	Roles              []string `json:"roles" doc:"The ClusterRoles that may be bound in a namespace; null for any"`
	ClusterWideRoles   []string `json:"cluster_wide_roles" doc:"Those that may be bound on the whole cluster; null for any"`
	DenyNamespaces     []string `json:"deny_namespaces" doc:"Names and patterns of the namespaces that are out of reach"`
	ViewOnlyNamespaces []string `json:"view_only_namespaces" doc:"Those in which nothing is written, no Secret is read and no pod is entered"`
}

// Settings are a Ceiling as its owner writes it.
type Settings struct {
	Roles              string `env:"CURFEW_CONNECTOR_ROLES" group:"Ceiling" placeholder:"LIST" help:"The ClusterRoles that may be bound in a namespace, with commas, or \"any\" or \"none\". Default: the built-in ones but cluster-admin."`
	ClusterWideRoles   string `env:"CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES" group:"Ceiling" placeholder:"LIST" help:"Those that may be bound on the whole cluster. Default: those that only view, if the roles allow them."`
	DenyNamespaces     string `env:"CURFEW_CONNECTOR_DENY_NAMESPACES" group:"Ceiling" placeholder:"LIST" help:"Namespaces that are out of reach. A * in a name stands for any text."`
	ViewOnlyNamespaces string `env:"CURFEW_CONNECTOR_VIEW_ONLY_NAMESPACES" group:"Ceiling" placeholder:"LIST" help:"Namespaces with no writes, Secrets or shells. Default: the connector's own and kube-*, unless the denied ones are \"none\"."`
}

// maxName is not part of roleName, because compiling a long repetition slows the start of every command.
const maxName = 253

var (
	roleName         = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:._@+-]*$`)
	namespacePattern = regexp.MustCompile(`^[a-z0-9*-]{1,63}$`)
)

// OwnNamespace is where Curfew's objects go in a cluster, unless its owner chooses another.
const OwnNamespace = "curfew-system"

// Parse gives a setting that is empty a default that holds against a stolen Curfew. It reports each setting that is
// wrong, under its name in lower case, such as cluster_wide_roles. ownNamespaces are also protected by default.
func (s Settings) Parse(ownNamespaces ...string) (Ceiling, error) {
	roles, rolesErr := roleList("roles", s.Roles, "admin,curfew-debugger,curfew-operator,edit,view")
	wideDefault := none
	if strings.TrimSpace(s.Roles) == "" || lists(roles, clusterViewer) {
		wideDefault = clusterViewer + "," + view
	} else if lists(roles, view) || lists(roles, "edit") || lists(roles, "admin") || lists(roles, "cluster-admin") {
		wideDefault = view
	}
	wide, wideErr := roleList("cluster_wide_roles", s.ClusterWideRoles, wideDefault)
	denied, deniedErr := list("deny_namespaces", strings.ToLower(s.DenyNamespaces), namespacePattern)
	viewOnly, viewOnlyErr := list("view_only_namespaces", strings.ToLower(s.ViewOnlyNamespaces), namespacePattern)
	if lifted := denied != nil && len(denied) == 0; viewOnly == nil && !lifted {
		viewOnly = union([]string{OwnNamespace, "kube-*"}, ownNamespaces)
	}
	return Ceiling{roles, wide, union(denied, nil), union(viewOnly, nil)},
		errors.Join(rolesErr, wideErr, deniedErr, viewOnlyErr)
}

func roleList(field, text, fallback string) ([]string, error) {
	if strings.EqualFold(strings.TrimSpace(text), anyRole) {
		return nil, nil
	}
	return list(field, cmp.Or(strings.TrimSpace(text), fallback), roleName)
}

func list(field, text string, valid *regexp.Regexp) ([]string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	} else if strings.EqualFold(text, none) {
		return []string{}, nil
	}
	entries := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(entries) == 0 || len(entries) > maxEntries {
		return nil, fault.Field(field, "ceiling.bad_list", fault.Args{Count: maxEntries})
	}
	for _, entry := range entries {
		if len(entry) > maxName || !valid.MatchString(entry) || strings.EqualFold(entry, none) || entry == anyRole {
			return nil, fault.Field(field, "ceiling.bad_entry", fault.Args{Value: input.Excerpt(entry)})
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(entries))), nil
}

// Settings is the inverse of Parse, and leaves nothing to a default.
func (c Ceiling) Settings() Settings {
	text := func(entries []string) string { return cmp.Or(strings.Join(entries, ","), none) }
	roles := func(entries []string) string {
		if entries == nil {
			return anyRole
		}
		return text(entries)
	}
	return Settings{roles(c.Roles), roles(c.ClusterWideRoles), text(c.DenyNamespaces), text(c.ViewOnlyNamespaces)}
}

// Variables are the settings as NAME=value.
func (s Settings) Variables() []string {
	return []string{
		"CURFEW_CONNECTOR_ROLES=" + s.Roles, "CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES=" + s.ClusterWideRoles,
		"CURFEW_CONNECTOR_DENY_NAMESPACES=" + s.DenyNamespaces,
		"CURFEW_CONNECTOR_VIEW_ONLY_NAMESPACES=" + s.ViewOnlyNamespaces,
	}
}

// String reads as the flags that would set it.
func (c Ceiling) String() string {
	s := c.Settings()
	return fmt.Sprintf("roles=%s cluster-wide-roles=%s deny-namespaces=%s view-only-namespaces=%s",
		s.Roles, s.ClusterWideRoles, s.DenyNamespaces, s.ViewOnlyNamespaces)
}

// Read takes a ceiling as it is stored. A cluster without one stores null.
func Read(stored []byte) (c Ceiling, err error) {
	if stored != nil {
		if err := json.Unmarshal(stored, &c); err != nil {
			return c, fmt.Errorf("read a stored ceiling: %w", err)
		}
	}
	return c, nil
}

// JSON is the form that Read takes.
func (c Ceiling) JSON() []byte {
	text, _ := json.Marshal(c) // strings always encode
	return text
}

// Denies reports whether a namespace is out of reach.
func (c Ceiling) Denies(namespace string) bool { return matchesAny(c.DenyNamespaces, namespace) }

// ViewOnly reports whether a namespace may only be viewed.
func (c Ceiling) ViewOnly(namespace string) bool { return matchesAny(c.ViewOnlyNamespaces, namespace) }

func matchesAny(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, err := path.Match(pattern, namespace)
		return matches || err != nil
	})
}

// Check says, as a fault on the role or the namespace, why a ClusterRole may not be bound on a scope.
func (c Ceiling) Check(clusterRole, scope string) error {
	allowed, message := c.Roles, "ceiling.role"
	switch {
	case scope == input.WholeCluster:
		allowed, message = c.ClusterWideRoles, "ceiling.wide_role"
	case c.Denies(scope):
		return fault.Field("namespace", "ceiling.namespace", fault.Args{Name: scope})
	case c.ViewOnly(scope) && clusterRole != view:
		return fault.Field("namespace", "ceiling.view_only_namespace", fault.Args{Name: scope})
	}
	if lists(allowed, clusterRole) {
		return nil
	}
	return fault.Field("role", message, fault.Args{Name: clusterRole, Value: strings.Join(allowed, ", ")})
}

// Offers reports whether a ClusterRole may be bound on some scope.
func (c Ceiling) Offers(clusterRole string) bool {
	return lists(c.Roles, clusterRole) || lists(c.ClusterWideRoles, clusterRole)
}

// OffersScope reports whether some ClusterRole may be bound on a namespace, or on the whole cluster.
func (c Ceiling) OffersScope(scope string) bool {
	if scope == input.WholeCluster {
		return c.ClusterWideRoles == nil || len(c.ClusterWideRoles) > 0
	}
	return !c.Denies(scope) && (c.Roles == nil || len(c.Roles) > 0)
}

func lists(allowed []string, role string) bool {
	return allowed == nil || slices.Contains(allowed, role)
}

// Bindable is every ClusterRole that Offers holds for, or nil for any.
func (c Ceiling) Bindable() []string {
	if c.Roles == nil || c.ClusterWideRoles == nil {
		return nil
	}
	return append([]string{}, union(c.Roles, c.ClusterWideRoles)...)
}

// Within allows only what both ceilings allow.
func (c Ceiling) Within(other Ceiling) Ceiling {
	both := func(a, b []string) []string {
		if a == nil {
			return b
		}
		return slices.DeleteFunc(slices.Clone(a), func(role string) bool { return !lists(b, role) })
	}
	return Ceiling{
		both(c.Roles, other.Roles), both(c.ClusterWideRoles, other.ClusterWideRoles),
		union(c.DenyNamespaces, other.DenyNamespaces), union(c.ViewOnlyNamespaces, other.ViewOnlyNamespaces),
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
