// Package configfile makes a workspace match a YAML file, and writes the file that a workspace matches.
package configfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/slots"
)

// Limits of a file.
const (
	MaxBytes    = 4 << 20
	MaxEntries  = 20_000
	maxMistakes = 100
	maxKeys     = 1000 // of one mapping, which the parser compares each with each
)

// Service applies files through the same actions as the pages and the API.
type Service struct {
	DB       *postgres.DB
	Accounts *account.Service
	Clusters *cluster.Service
	Grants   *grant.Service
	Groups   *group.Service
	Roles    *role.Service
	Rules    *rule.Service
	Trusts   *trust.Service
	Invites  *invite.Service
	SignOn   *sso.Service
	Tenants  *tenant.Service

	working slots.PerKey[workKey]
}

// File is one or more YAML documents, taken together. Its json tags describe it to editors.
type File struct {
	Settings     *tenant.Settings `yaml:"settings,omitempty" json:"settings,omitempty"`
	People       []Person         `yaml:"people,omitempty" json:"people,omitempty"`
	Clusters     []Cluster        `yaml:"clusters,omitempty" json:"clusters,omitempty"`
	Roles        []Role           `yaml:"roles,omitempty" json:"roles,omitempty"`
	Bots         []Bot            `yaml:"bots,omitempty" json:"bots,omitempty"`
	Trusts       []Trust          `yaml:"trusts,omitempty" json:"trusts,omitempty"`
	Groups       []Group          `yaml:"groups,omitempty" json:"groups,omitempty"`
	Rules        []Rule           `yaml:"rules,omitempty" json:"rules,omitempty"`
	Grants       []Grant          `yaml:"grants,omitempty" json:"grants,omitempty"`
	SignOnGroups []SignOnGroup    `yaml:"sign_on_groups,omitempty" json:"sign_on_groups,omitempty"`

	settingsAt Entry
	mappingAt  *Entry // nil if the file leaves the mapping alone
}

// Entry is what all entries have.
type Entry struct {
	Name string `yaml:"name" json:"name"`

	line    int
	misread bool                  // a mistake in it has been reported
	values  map[string]*yaml.Node // by key, to say where a mistake is
}

func (e *Entry) entry() *Entry { return e }

// Cluster marks a cluster that was added elsewhere. What it leaves out stays as it is.
type Cluster struct {
	Entry               `yaml:",inline"`
	Labels              map[string]string `yaml:"labels,flow" json:"labels,omitempty"`
	ProtectedNamespaces []string          `yaml:"protected_namespaces,flow" json:"protected_namespaces,omitempty"`
}

// Role names a ClusterRole.
type Role struct {
	Entry       `yaml:",inline"`
	ClusterRole string `yaml:"cluster_role" json:"cluster_role"`
}

// Person is invited if they have not joined. What it leaves out stays as it is.
type Person struct {
	Email    string `yaml:"email" json:"email"`
	Role     string `yaml:"role,omitempty" json:"role,omitempty" jsonschema:"member, auditor or admin"`
	Disabled *bool  `yaml:"disabled,omitempty" json:"disabled,omitempty"`

	at Entry
}

func (e *Person) entry() *Entry { return &e.at }

// SignOnGroup says which of the identity provider's groups stands for one of Curfew's.
type SignOnGroup struct {
	Value string `yaml:"value" json:"value"`
	Group string `yaml:"group" json:"group"`

	at Entry
}

func (e *SignOnGroup) entry() *Entry { return &e.at }

// Bot is a bot's account.
type Bot struct {
	Entry `yaml:",inline"`
	Role  string `yaml:"role,omitempty" json:"role,omitempty" jsonschema:"member, auditor or admin"`
}

// Trust lets a pipeline act as a bot.
type Trust struct {
	Entry    `yaml:",inline"`
	Bot      string       `yaml:"bot" json:"bot"`
	Issuer   string       `yaml:"issuer" json:"issuer"`
	Audience string       `yaml:"audience,omitempty" json:"audience,omitempty" jsonschema:"Curfew's public URL by default"`
	Claims   trust.Claims `yaml:"claims" json:"claims" jsonschema:"All must match. A value may end in *"`
}

// Group is a group and some of its members.
type Group struct {
	Entry   `yaml:",inline"`
	Members []string `yaml:"members,omitempty" json:"members,omitempty" jsonschema:"E-mail addresses, and bot:NAME"`
	Owners  []string `yaml:"owners,flow,omitempty" json:"owners,omitempty" jsonschema:"Who sees and reviews its access"`
}

// Access is the part that rules and grants share.
type Access struct {
	Cluster         string   `yaml:"cluster,omitempty" json:"cluster,omitempty"`
	ClusterSelector string   `yaml:"cluster_selector,omitempty" json:"cluster_selector,omitempty"`
	Role            string   `yaml:"role" json:"role"`
	Namespace       string   `yaml:"namespace,omitempty" json:"namespace,omitempty"`
	Namespaces      []string `yaml:"namespaces,flow,omitempty" json:"namespaces,omitempty"`
}

func accessOf(cluster, selector, role, namespace string) Access {
	a := Access{Cluster: cluster, Role: role, Namespace: namespace}
	if selector != "" {
		a.Cluster, a.ClusterSelector = "", selector
	}
	a.Namespaces = scope.Entries(namespace)
	if a.Namespaces != nil {
		a.Namespace = ""
	}
	return a
}

func (a Access) asked() grant.Access {
	return grant.Access{
		Cluster: a.Cluster, Selector: a.ClusterSelector, Role: a.Role, Namespace: a.Namespace, Namespaces: a.Namespaces,
	}
}

// key is the same for two spellings of one access. One that cannot be read has a key that nothing stored has.
func (a Access) key() string {
	target, err := a.asked().Read()
	if err != nil {
		return ""
	}
	return strings.Join([]string{input.Fold(a.Cluster), target.Selector, input.Fold(a.Role), target.Namespace}, "\n")
}

func (a Access) inWords() string {
	return input.Fold(a.Role) + " on " + input.Clip(cmp.Or(a.Namespace, strings.Join(a.Namespaces, ", ")), 200) + " of " +
		cmp.Or(a.ClusterSelector, a.Cluster)
}

// Rule is what a group may take at once, and who decides the rest.
type Rule struct {
	Entry         `yaml:",inline"`
	Group         string `yaml:"group" json:"group"`
	Access        `yaml:",inline"`
	AtOnce        string `yaml:"at_once,omitempty" json:"at_once,omitempty"`
	PerDay        string `yaml:"per_day,omitempty" json:"per_day,omitempty"`
	ApproverGroup string `yaml:"approver_group,omitempty" json:"approver_group,omitempty"`
	Emergency     bool   `yaml:"emergency,omitempty" json:"emergency,omitempty"`
	Cleanup       *bool  `yaml:"cleanup,omitempty" json:"cleanup,omitempty"`

	Approvals     *int   `yaml:"approvals,omitempty" json:"approvals,omitempty"`
	AtMost        string `yaml:"at_most,omitempty" json:"at_most,omitempty"`
	ReasonPattern string `yaml:"reason_pattern,omitempty" json:"reason_pattern,omitempty"`
	SlackChannel  string `yaml:"slack_channel,omitempty" json:"slack_channel,omitempty"`
}

// Grant has no duration, which would renew it at each apply.
type Grant struct {
	Entry     `yaml:",inline"`
	Group     string `yaml:"group,omitempty" json:"group,omitempty"`
	Account   string `yaml:"account,omitempty" json:"account,omitempty" jsonschema:"An e-mail address, or bot:NAME"`
	Access    `yaml:",inline"`
	StartsAt  string `yaml:"starts_at,omitempty" json:"starts_at,omitempty" jsonschema:"Such as 2030-01-31T18:00:00Z"`
	EndsAt    string `yaml:"ends_at,omitempty" json:"ends_at,omitempty" jsonschema:"Such as 2030-01-31T18:00:00Z"`
	Permanent bool   `yaml:"permanent,omitempty" json:"permanent,omitempty"`
	Reason    string `yaml:"reason,omitempty" json:"reason,omitempty"`
	Cleanup   *bool  `yaml:"cleanup,omitempty" json:"cleanup,omitempty" jsonschema:"Left out, it stays as it is"`

	cleansUp bool // of a stored grant
}

// Schema is the file's JSON Schema, for editors.
func Schema() ([]byte, error) {
	schema, err := jsonschema.For[File](nil)
	if err != nil {
		return nil, fmt.Errorf("describe the configuration file: %w", err)
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Curfew configuration"
	schema.PatternProperties = map[string]*jsonschema.Schema{"^" + anchorPrefix: {}}
	return json.Marshal(schema)
}
