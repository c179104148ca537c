package gateway

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
)

// maxTrials bounds the dry runs that find which of an account's grants allow a tracked call.
const maxTrials = 8

// tracked is a call that could create a credential, binding or pod that outlives the grant.
type tracked struct {
	gateway  *Gateway
	exchange *Exchange
	conn     *upstream.Conn
	out      *http.Request
	body     []byte
	made     cleanup.Made
}

// forwardTracked is forward, but what the call makes is on record for clean-up before it leaves.
func (g *Gateway) forwardTracked(
	x *Exchange, conn *upstream.Conn, out *http.Request, eventID uuid.UUID,
) (*http.Response, *Refusal) {
	q, state := x.Request, x.stateAtOpen
	if q.Reads {
		return forward(conn, out, q)
	}
	command := kubectlCommand(out)
	if !cleanup.Concerns(q.Request, command) {
		return forward(conn, out, q)
	}
	if out.Body == nil { // in YAML that is an empty object, which is enough for a token
		out.Body = http.NoBody
	}
	body, err := io.ReadAll(io.LimitReader(out.Body, maxObject+1)) // the cluster refuses one that is cut short here
	if err != nil {
		return nil, &Refusal{Reason: Unreachable, Cause: err}
	}
	t := &tracked{g, x, conn, out, body, cleanup.Made{
		ID: eventID, TenantID: state.Actor.TenantID, ClusterID: state.Cluster.ID, AccountID: state.Actor.ID, At: g.now(),
		APIGroup: q.APIGroup, Resource: q.Resource, Namespace: clip(q.Namespace), Command: clip(command),
	}}
	switch {
	case q.MintsToken():
		return t.mintToken()
	case cleanup.IsBinding(q.Request):
		return t.writeBinding()
	}
	t.made.Object, err = cleanup.Classify(q.Resource, command, t.structured())
	makes := q.Verb == "create" || t.mediaType() == string(types.ApplyYAMLPatchType) ||
		t.mediaType() == string(types.ApplyCBORPatchType)
	switch {
	case !makes, err == nil && !t.made.Removable && !t.made.TokenSecret:
		return forward(conn, t.request(x.ctx), q)
	case q.dryRun:
		response, refusal := forward(conn, t.request(x.ctx), q)
		if refusal == nil {
			t.warnOfDryRun(response)
		}
		return response, refusal
	}
	return t.create() // what cannot be read here is judged by its answer
}

// kubectlCommand gives a word such as "debug". With its headers turned off, kubectl still names the field manager.
func kubectlCommand(r *http.Request) string {
	if command, found := strings.CutPrefix(r.Header.Get("Kubectl-Command"), "kubectl "); found {
		return command
	}
	return strings.TrimPrefix(r.URL.Query().Get("fieldManager"), "kubectl-")
}

// mediaType ignores the parameters, as the API server does for a patch, even if they are malformed.
func (t *tracked) mediaType() string {
	mediaType, _, _ := strings.Cut(t.out.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// structured is the body as JSON or protobuf.
func (t *tracked) structured() []byte {
	if !strings.HasSuffix(t.mediaType(), "yaml") {
		return t.body
	}
	converted, _ := yaml.YAMLToJSON(t.body) // invalid YAML gives nil, which fails to decode later
	return converted
}

func (t *tracked) request(ctx context.Context) *http.Request {
	out := t.out.Clone(ctx)
	out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(t.body)), int64(len(t.body))
	return out
}

// sendBuffered sends a request and reads its whole answer, which it asks for in plain JSON.
func (t *tracked) sendBuffered(out *http.Request) (*http.Response, []byte, *Refusal) {
	out.Header.Set("Accept", codec.JSON)
	out.Header.Set("Accept-Encoding", "identity")
	response, refusal := forward(t.conn, out, t.exchange.Request)
	if refusal != nil {
		return nil, nil, refusal
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, 2*maxObject))
	if err != nil {
		return nil, nil, &Refusal{Reason: Unreachable, Cause: err}
	}
	response.Body = io.NopCloser(bytes.NewReader(answer))
	return response, answer, nil
}

// dryRun tries the call with some groups.
func (t *tracked) dryRun(groups ...string) (*http.Response, []byte, *Refusal) {
	out := t.request(t.exchange.ctx)
	query := out.URL.Query()
	query.Set("dryRun", metav1.DryRunAll)
	out.URL.RawQuery, out.Header["Impersonate-Group"] = query.Encode(), groups
	return t.sendBuffered(out)
}

// findAllowingGrants notes under which grants the call is made. Of several, the cluster says which would each allow it.
func (t *tracked) findAllowingGrants() {
	state, q := t.exchange.stateAtOpen, t.exchange.Request
	candidates := slices.DeleteFunc(slices.Clone(state.grants), func(g accesscache.Grant) bool {
		return !g.Live(state.now) || !g.Applies(q.Request) || g.ClusterRole == binding.View ||
			q.MintsToken() && !g.Need().MintsTokens()
	})
	if len(candidates) > 1 && len(candidates) <= maxTrials && !q.MintsToken() {
		allowing := slices.DeleteFunc(slices.Clone(candidates), func(g accesscache.Grant) bool {
			response, _, refusal := t.dryRun(g.Group) //nolint:bodyclose // by sendBuffered
			return refusal == nil && response.StatusCode == http.StatusForbidden
		})
		if len(allowing) > 0 {
			candidates = allowing
		}
	}
	t.made.Cleanup = state.Actor.Kind == actor.Person
	for _, g := range candidates {
		t.made.Grants = append(t.made.Grants, g.ID)
		t.made.Cleanup = t.made.Cleanup && g.Cleanup
	}
}

// create sends a call that makes an object. Once it has left, it is seen through even if the caller goes away.
func (t *tracked) create() (*http.Response, *Refusal) {
	if t.made.Grants == nil {
		t.findAllowingGrants()
	}
	if t.made.Grants == nil {
		return forward(t.conn, t.request(t.exchange.ctx), t.exchange.Request) // no grant of Curfew's allows it
	}
	db, label := t.gateway.trail.DB, t.made.Label
	t.made.Name = clip(t.made.Name)
	t.made.Label = cmp.Or(label, t.made.Resource+"/"+t.made.Name)
	if err := cleanup.RecordPending(t.exchange.ctx, db, t.made); err != nil {
		return nil, &Refusal{Reason: NoDatabase, Cause: err}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.exchange.ctx), cleanup.AnswerLimit)
	defer cancel()
	response, answer, refusal := t.sendBuffered(t.request(ctx))
	var err error
	switch {
	case refusal != nil && refusal.Reason == ConnectorAway: // it never left, so an object of its name is another's
		err = cleanup.Forget(ctx, db, t.made.ID)
	case refusal != nil || response.StatusCode >= http.StatusInternalServerError: // it may have been made
	case response.StatusCode != http.StatusCreated:
		err = cleanup.Forget(ctx, db, t.made.ID)
	default:
		t.made.Object, err = cleanup.Classify(t.made.Resource, t.made.Command, answer)
		t.made.Label = cmp.Or(label, t.made.Resource+"/"+t.made.Name)
		if err == nil {
			err = cleanup.Confirm(ctx, db, t.made)
		}
		if t.made.Cleanup && t.made.Removable {
			t.warn(response, t.made.Grants)
		}
	}
	if err != nil { // clean-up then goes by the object's name and age
		t.gateway.log.WarnContext(ctx, "gateway: what a call made was not stored", "event", t.made.ID, "error", err)
	}
	return response, refusal
}

// warnOfDryRun gives a dry run the warning that the call itself would get.
func (t *tracked) warnOfDryRun(response *http.Response) {
	if response.StatusCode != http.StatusCreated || !t.made.Removable {
		return
	}
	t.findAllowingGrants()
	if t.made.Cleanup && t.made.Grants != nil {
		t.made.Label = t.made.Resource + "/" + clip(t.made.Name)
		t.warn(response, t.made.Grants)
	}
}

func (t *tracked) warn(response *http.Response, grantIDs []uuid.UUID) {
	grants := slices.DeleteFunc(t.exchange.stateAtOpen.forNotices(), func(g notice.Grant) bool {
		return !slices.Contains(grantIDs, g.ID)
	})
	response.Header.Set(cleanup.WarningHeader, "true")
	Warn(response.Header, t.gateway.Voice.WillDelete(t.made.Label, grants, t.gateway.now()))
}
