// Package join answers a person's list or watch over all namespaces, which the cluster has refused, from the namespaces
// that they may read. Each part is an ordinary call as that person, so the cluster decides on it and the audit records
// it.
package join

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/slots"
)

const (
	maxNamespaces = 1000
	// askedAtOnce is how many parts all of an account's lists may fetch at a time, and how many a watch opens at a time.
	askedAtOnce = 16
)

// ErrNotJoined means that nothing was written, and the cluster's refusal stands.
var ErrNotJoined = errors.New("the call cannot be answered from the caller's namespaces")

// DeniedByRBAC tells the refusal that a role would mend from those of a quota, an admission policy or a connector.
var DeniedByRBAC = regexp.MustCompile(`User "[^"]*" cannot \w+ resource "`)

// Joiner joins the answers of one replica.
type Joiner struct {
	Gateway *gateway.Gateway
	Prefix  string // starts each message of Curfew's own

	fetching slots.PerKey[uuid.UUID] // by account
}

// Call is a request and the cluster's answer to it.
type Call struct {
	Caller  gateway.Caller
	Request *http.Request
	Whole   *gateway.Exchange
	// Begin sends the headers of a joined answer, and gives where its body goes. Each write must be sent on at once.
	Begin func(contentType string) io.Writer
}

// joining is one call that is being answered.
type joining struct {
	*Joiner
	Call
	ctx   context.Context // ends with the whole exchange, and when the answer is complete
	reach gateway.Reach
	names []string // the namespaces to ask, sorted
}

// Answer answers a call, or fails with ErrNotJoined. Any other error is an *apierrors.StatusError or a *gateway.Refusal
// to tell the caller, unless Begin was called: then the answer has broken off.
func (joiner *Joiner) Answer(call Call) error {
	asked := call.Whole.Request
	if call.Whole.Response.StatusCode != http.StatusForbidden || !joinable(asked, call.Request.URL.Query()) {
		return ErrNotJoined
	}
	ctx, cancel := context.WithCancel(call.Whole.Context())
	defer cancel()
	j := &joining{Joiner: joiner, Call: call, ctx: ctx}
	j.reach, j.names = joiner.readable(ctx, call.Caller,
		authorizationv1.ResourceAttributes{Verb: asked.Verb, Group: asked.APIGroup, Resource: asked.Resource})
	var refusal metav1.Status
	codec.Peek(call.Whole.Response, &refusal)
	switch {
	case len(j.names) == 0:
		return ErrNotJoined
	case j.reach.WholeCluster && !DeniedByRBAC.MatchString(refusal.Message):
		// A connector refused someone who may read far more than these, and has said what to do instead.
		return ErrNotJoined
	case len(j.names) > maxNamespaces:
		return j.failure(http.StatusForbidden, metav1.StatusReasonForbidden, fmt.Sprintf("you can read %d namespaces, and "+
			"an answer across namespaces joins at most %d; name one with -n", len(j.names), maxNamespaces))
	case asked.Verb == "watch":
		return j.watch()
	default:
		return j.list()
	}
}

// joinable leaves out a watch that begins with the list, which needs one moment at which the list is whole. It stays
// refused, and client-go then lists and watches.
func joinable(asked gateway.Request, query url.Values) bool {
	return asked.OverAllNamespaces() && !upstream.IsSet(query, "sendInitialEvents") &&
		!strings.Contains(asked.Path, "/watch/")
}

// readable gives the namespaces from which a person's cluster-wide read would be answered. A bot has none, since a
// controller must not take a part for the whole.
func (joiner *Joiner) readable(
	ctx context.Context, caller gateway.Caller, what authorizationv1.ResourceAttributes,
) (gateway.Reach, []string) {
	reach, err := joiner.Gateway.Reach(ctx, caller)
	if err != nil || reach.Actor.Kind != actor.Person {
		return reach, nil
	}
	if what.Group == "" && what.Resource == "namespaces" {
		what.Verb = "get"
	}
	return reach, joiner.Gateway.Allowing(ctx, reach, what)
}

func (j *joining) failure(code int32, reason metav1.StatusReason, text string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: j.Prefix + ": " + text,
	}}
}

// open makes the call in one namespace. It gives nil if the caller may not, or there is no such thing there. The part
// is closed when the answer is over, if not before.
func (j *joining) open(namespace, accept string, query url.Values) (*gateway.Exchange, error) {
	asked, request := j.Whole.Request, j.Request.Clone(j.ctx)
	inside := path.Join("/", asked.APIPrefix, asked.APIGroup, asked.APIVersion, "namespaces", namespace)
	if !asked.Is("namespaces") {
		inside += "/" + asked.Resource
	}
	request.URL, request.Body, request.ContentLength = &url.URL{Path: inside, RawQuery: query.Encode()}, http.NoBody, 0
	request.Header.Del("Accept-Encoding")
	request.Header.Set("Accept", accept)
	caller := j.Caller
	caller.Nested = true
	part, err := j.Gateway.Open(caller, request)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(part.Context(), func() {
		if cut := part.CutReason(); cut != nil { // which must also end a write that waits for the client
			j.Whole.CutLike(cut)
		}
		_ = part.Close()
	})
	status := part.Response.StatusCode
	if status == http.StatusOK {
		return part, nil
	}
	defer part.Close()
	if status == http.StatusForbidden || status == http.StatusNotFound {
		return nil, nil
	}
	failed := j.failure(int32(status), "", "the cluster failed to answer for the namespace "+namespace)
	codec.Peek(part.Response, &failed.ErrStatus) // its own words, if it gave any
	return nil, failed
}

// body is where a joined answer goes. The headers are sent with its first bytes, so that until then a failure can still
// be answered with its own status.
type body struct {
	*joining
	contentType string
	client      io.Writer
}

func (b *body) Write(p []byte) (int, error) {
	if b.client == nil {
		b.Whole.AnsweredFromParts(http.StatusOK)
		b.client = b.Begin(b.contentType)
	}
	return b.Whole.CallerWriter(b.client).Write(p)
}

// accepted splits the caller's Accept header into the types in JSON and those in protobuf.
func (j *joining) accepted() (inJSON, inProtobuf []string) {
	for offer := range strings.SplitSeq(j.Request.Header.Get("Accept"), ",") {
		offer = strings.TrimSpace(offer)
		if strings.HasPrefix(offer, codec.Protobuf) {
			inProtobuf = append(inProtobuf, offer)
		} else if offer == "" || strings.HasPrefix(offer, codec.JSON) || strings.Contains(offer, "/*") {
			inJSON = append(inJSON, offer)
		}
	}
	return inJSON, inProtobuf
}

// The version of a joined list is the cluster's with a zero in front. That is still the same number to whoever parses
// it, and it lets a watch tell a list's version from an event's.

func listVersion(version string) string {
	if version == "" {
		return ""
	}
	return "0" + version
}

func isListVersion(version string) bool { return len(version) > 1 && version[0] == '0' }

// partQuery is the caller's query as the cluster should get it.
func (j *joining) partQuery() url.Values {
	query := j.Request.URL.Query()
	if version := query.Get("resourceVersion"); isListVersion(version) {
		query.Set("resourceVersion", version[1:])
	}
	return query
}
