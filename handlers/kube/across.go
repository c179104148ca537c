package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// Limits of an answer across namespaces.
const (
	maxNamespaces = 200
	maxJoined     = 256 << 20
	askedAtOnce   = 16
)

// across answers a person's cluster-wide list or watch, which the cluster has refused, from their own namespaces. Each
// part is an ordinary call as that person, so the cluster decides on it and the audit records it.
type across struct {
	*Handler
	w      http.ResponseWriter
	r      *http.Request
	caller gateway.Caller
	whole  *gateway.Exchange // the call that was refused
	reach  gateway.Reach
	names  []string     // the namespaces to ask
	read   atomic.Int64 // bytes so far
}

// joinable reports whether a call is one that across can answer. A watch that begins with the list needs one moment at
// which the list is whole, so it stays refused, and client-go then lists and watches.
func joinable(q gateway.Request, query url.Values) bool {
	return q.IsResourceRequest && q.Namespace == "" && q.Subresource == "" && q.Upgrade == "" &&
		(q.Verb == "list" || q.Verb == "watch") && !gateway.IsSet(query, "sendInitialEvents") &&
		!strings.Contains(q.Path, "/watch/")
}

// readable gives the namespaces from which a person's cluster-wide read would be answered. A bot has none, since a
// controller must not take a part for the whole.
func (h *Handler) readable(
	ctx context.Context, caller gateway.Caller, what authorizationv1.ResourceAttributes,
) (gateway.Reach, []string) {
	reach, err := h.Gateway.Reach(ctx, caller)
	if err != nil || reach.Actor.Kind != actor.Person {
		return reach, nil
	}
	if what.Group == "" && what.Resource == "namespaces" {
		what.Verb = "get"
	}
	return reach, h.Gateway.Allowing(ctx, reach, what)
}

// answerAcross reports false if it has written nothing, and the cluster's refusal stands.
func (h *Handler) answerAcross(
	w http.ResponseWriter, r *http.Request, caller gateway.Caller, x *gateway.Exchange,
) bool {
	q := x.Request
	if x.Response.StatusCode != http.StatusForbidden || !joinable(q, r.URL.Query()) {
		return false
	}
	a := &across{Handler: h, w: w, r: r, caller: caller, whole: x}
	a.reach, a.names = h.readable(r.Context(), caller,
		authorizationv1.ResourceAttributes{Verb: q.Verb, Group: q.APIGroup, Resource: q.Resource})
	var refusal metav1.Status
	amend(x.Response, &refusal, func() bool { return false })
	var err error
	switch {
	case len(a.names) == 0:
		return false
	case a.reach.WholeCluster && !deniedByRBAC.MatchString(refusal.Message):
		return false // a connector refused someone who may read far more than these, and has said what to do instead
	case len(a.names) > maxNamespaces:
		err = a.failure(http.StatusForbidden, metav1.StatusReasonForbidden, fmt.Sprintf("you can read %d namespaces, and "+
			"an answer across namespaces joins at most %d; name one with -n", len(a.names), maxNamespaces))
	case q.Verb == "watch":
		err = a.watch()
	case q.Is("namespaces"):
		err = a.listNamespaces()
	default:
		err = a.list()
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status.ErrStatus.Kind, status.ErrStatus.APIVersion = "Status", "v1"
		w.Header().Set("Content-Type", jsonType)
		w.WriteHeader(int(status.ErrStatus.Code))
		_ = json.NewEncoder(w).Encode(status.ErrStatus) // the client has gone
	} else if _, refused := errors.AsType[*gateway.Refusal](err); refused {
		h.refuse(w, r, err)
	} else if err != nil {
		return false
	}
	return true
}

func (a *across) failure(code int32, reason metav1.StatusReason, text string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: a.Voice.Prefix + ": " + text,
	}}
}

// errNoPart means that no namespace answered, as for a kind that is in none.
var errNoPart = errors.New("no namespace gave an answer")

// open makes the call in one namespace. It gives nil if the caller may not, or there is no such thing there.
func (a *across) open(ctx context.Context, namespace string, query url.Values) (*gateway.Exchange, error) {
	q, part := a.whole.Request, a.r.Clone(ctx)
	inside := path.Join("/", q.APIPrefix, q.APIGroup, q.APIVersion, "namespaces", namespace)
	if !q.Is("namespaces") {
		inside += "/" + q.Resource
	}
	part.URL, part.Body, part.ContentLength = &url.URL{Path: inside, RawQuery: query.Encode()}, http.NoBody, 0
	part.Header.Del("Accept-Encoding")
	x, err := a.Gateway.Open(a.caller, part)
	if err != nil || x.Response.StatusCode == http.StatusOK {
		return x, err
	}
	defer x.Close()
	if x.Response.StatusCode == http.StatusForbidden || x.Response.StatusCode == http.StatusNotFound {
		return nil, nil
	}
	failed := a.failure(int32(x.Response.StatusCode), "", "the cluster failed to answer for the namespace "+namespace)
	amend(x.Response, &failed.ErrStatus, func() bool { return false }) // its own words, if it gave any
	return nil, failed
}

// fetch reads one namespace's whole answer, or gives nil as open does.
func (a *across) fetch(ctx context.Context, namespace string, query url.Values) ([]byte, error) {
	x, err := a.open(ctx, namespace, query)
	if x == nil {
		return nil, err
	}
	defer x.Close()
	var body bytes.Buffer
	// In steps, because the namespaces that are being read at once share the limit.
	for n := int64(0); err == nil && a.read.Load() <= maxJoined; a.read.Add(n) {
		n, err = io.CopyN(&body, x.Response.Body, 256<<10)
	}
	if a.read.Load() > maxJoined {
		return nil, a.failure(http.StatusRequestEntityTooLarge, metav1.StatusReasonRequestEntityTooLarge,
			"the answer across your namespaces is over 256 MiB; ask for it in pages, or name one with -n")
	} else if !errors.Is(err, io.EOF) {
		return nil, a.failure(http.StatusBadGateway, "", "the answer for the namespace "+namespace+" broke off")
	}
	return body.Bytes(), nil
}

// inParallel asks some namespaces at the same time, and gives the answers in their order.
func inParallel[T any](names []string, ask func(namespace string) (T, error)) ([]T, error) {
	answers := make([]T, len(names))
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	for i, name := range names {
		asking.Go(func() (err error) {
			answers[i], err = ask(name)
			return err
		})
	}
	return answers, asking.Wait()
}

// begin sends the headers of a joined answer. The warning is the same on each page, so kubectl prints it once.
func (a *across) begin(contentType string) {
	header := a.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	a.warnOfPart(header)
	a.addNotices(header, a.Voice.Warnings(a.whole.Grants, a.Now()), a.whole)
	metrics.GatewayRequests.WithLabelValues(strconv.Itoa(http.StatusOK), "").Inc()
	a.w.WriteHeader(http.StatusOK)
}

func (h *Handler) warnOfPart(header http.Header) {
	header.Add("Warning", "299 - "+strconv.Quote(h.Voice.Prefix+
		": this answer is partial: it covers only the namespaces that you have access to"))
}

func (a *across) send(joined *list) error {
	contentType := protobufType
	if joined.envelope == nil {
		if contentType = jsonType; joined.Kind == "Table" {
			joined.Rows = append([]json.RawMessage{}, joined.Rows...)
		} else {
			joined.Items = append([]json.RawMessage{}, joined.Items...)
		}
	}
	body, err := encode(joined, joined.envelope)
	if err == nil {
		a.begin(contentType)
		_, _ = a.w.Write(body) // the client has gone
	}
	return err
}
