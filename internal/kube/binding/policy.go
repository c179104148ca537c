package binding

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
)

// Policy is the connector's side of this package. It knows the names that Curfew may use in one cluster, and the
// calls that Curfew may make there as itself.
type Policy struct {
	Workspace string
	ClusterID uuid.UUID
	Ceiling   ceiling.Ceiling
}

// CheckIdentity refuses a user or a group that is not this cluster's.
func (p Policy) CheckIdentity(as upstream.Identity) error {
	if as.User != probeUser && !strings.HasPrefix(as.User, User(p.Workspace, "")) {
		return fmt.Errorf("the user %q is not of its workspace", input.Excerpt(as.User))
	}
	for _, group := range as.Groups {
		// A proxy further on may read a comma as the end of one group and the start of another.
		if !strings.HasPrefix(group, groupPrefix(p.ClusterID)) || strings.Contains(group, ",") {
			return fmt.Errorf("the group %q is not of its cluster", input.Excerpt(group))
		}
	}
	return nil
}

var (
	plainReads = regexp.MustCompile(`^(/version|/api|/api/v1/namespaces|` + regexp.QuoteMeta(rbacPath) +
		`/(rolebindings|clusterrolebindings|clusterroles/[A-Za-z0-9][A-Za-z0-9:._@+-]*))$`)
	bindingPath = regexp.MustCompile(`^` + regexp.QuoteMeta(rbacPath) +
		`/(?:clusterrolebindings|namespaces/([a-z0-9-]+)/rolebindings)(?:/([a-z0-9-]+))?$`)

	errNotOwnCall = errors.New("without an identity, only the calls that keep bindings and check health are allowed")
)

// CheckOwnCall refuses a call without an identity unless it is one that this package makes, within the ceiling. It
// returns the body to send. A binding is written afresh, so the cluster cannot read in it anything that was not
// checked.
func (p Policy) CheckOwnCall(method, path string, body []byte) ([]byte, error) {
	if method == http.MethodGet && plainReads.MatchString(path) {
		return nil, nil
	} else if method == http.MethodPost && path == upstream.AccessReviews {
		return body, nil
	}
	at := bindingPath.FindStringSubmatch(path)
	if at == nil {
		return nil, errNotOwnCall
	}
	var sent object
	sent.Name = at[2]
	switch {
	case (method == http.MethodGet || method == http.MethodDelete) && ours(p.ClusterID, sent):
		return nil, nil
	case method == http.MethodPost && at[2] == "", method == http.MethodPut && at[2] != "":
		if json.Unmarshal(body, &sent) != nil || at[2] != "" && sent.Name != at[2] {
			return nil, errors.New("the binding cannot be read")
		}
		sent.Namespace = at[1]
		want, err := p.permitted(sent)
		if err != nil {
			return nil, err
		}
		want.ResourceVersion = sent.ResourceVersion
		return json.Marshal(want)
	}
	return nil, errNotOwnCall
}

// permitted gives the binding that Curfew would make under o's name, if o is that one and fits the ceiling.
func (p Policy) permitted(o object) (object, error) {
	roleID, key, ok := readName(p.ClusterID, o.Name)
	need := Need{RoleID: roleID, ClusterRole: o.RoleRef.Name, Namespace: scopeOf(o)}
	want := need.object(p.ClusterID)
	if key != "" && o.Namespace != "" {
		want = need.member(p.ClusterID, key, o.Namespace)
	}
	if !ok || o.Name != want.Name || !matches(o, want) {
		return want, errors.New("a binding must bear this cluster's name and bind only its own group")
	}
	return want, p.Ceiling.Check(o.RoleRef.Name, scopeOf(o))
}

// PruneAboveCeiling deletes this cluster's bindings that are above the ceiling, and names them.
func (p Policy) PruneAboveCeiling(ctx context.Context, conn *upstream.Conn) (removed []string, err error) {
	all, err := listAll(ctx, conn)
	for _, o := range all {
		if ours(p.ClusterID, o) && p.Ceiling.Check(o.RoleRef.Name, scopeOf(o)) != nil {
			if err := conn.Delete(ctx, pathOf(o)); err != nil {
				return removed, fmt.Errorf("delete the binding %s: %w", o.Name, err)
			}
			removed = append(removed, o.RoleRef.Name+" on "+scopeOf(o))
		}
	}
	return removed, err
}
