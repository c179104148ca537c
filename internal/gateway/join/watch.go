package join

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/kube/codec"
)

const compareEvery = 500 * time.Millisecond

// watch is one watch for each namespace. Their events have no order between them, so a client that resumed from the
// last version that it saw could miss one. A watch therefore starts only from a joined list or from nothing, and it
// always ends with a 410, which makes the client list again.
type watch struct {
	*joining
	end      context.CancelCauseFunc
	protobuf bool
	working  sync.WaitGroup
	waiting  atomic.Int32 // parts that have an event for the client

	mu  sync.Mutex // orders the writes
	out body
}

func (j *joining) watch() error {
	w := &watch{joining: j, out: body{joining: j, contentType: codec.JSON}}
	j.ctx, w.end = context.WithCancelCause(j.ctx)
	defer w.end(nil)
	if inJSON, _ := j.accepted(); len(inJSON) == 0 {
		w.protobuf, w.out.contentType = true, codec.Protobuf+";stream=watch"
	}
	var first *gateway.Exchange
	var rest []string
	switch version := j.Request.URL.Query().Get("resourceVersion"); {
	case version != "" && version != "0" && !isListVersion(version):
		w.end(j.failure(http.StatusGone, metav1.StatusReasonExpired,
			"a watch across your namespaces can start only from a list's resourceVersion; list again"))
	case j.Whole.Request.Is("namespaces"): // which has no events, only its end
	default:
		var err error
		first, rest, err = w.openFirst()
		if err != nil {
			return err
		}
		w.protobuf = codec.InProtobuf(first.Response.Header)
		w.out.contentType = first.Response.Header.Get("Content-Type")
	}
	_, _ = w.out.Write(nil) // the headers; a failure shows again at the end
	if first != nil {
		w.working.Go(func() { w.pass(first) })
		w.working.Go(func() { w.openAll(rest) })
	}
	w.awaitEnd()
	w.working.Wait()
	last, err := codec.ErrorEvent(w.lastStatus(), w.protobuf)
	if err != nil {
		return err
	}
	_, err = w.out.client.Write(last)
	return err
}

func (w *watch) openPart(namespace string) (*gateway.Exchange, error) {
	query := w.partQuery()
	query.Del("allowWatchBookmarks") // one namespace's bookmark says nothing of the others
	return w.open(namespace, w.Request.Header.Get("Accept"), query)
}

// openFirst gives the first part that opens, and the namespaces after it. The answer does not wait for those: an API
// server whose cache lags takes three seconds to begin each watch that names no version.
func (w *watch) openFirst() (*gateway.Exchange, []string, error) {
	for i, name := range w.names {
		if part, err := w.openPart(name); part != nil || err != nil {
			return part, w.names[i+1:], err
		}
	}
	return nil, nil, ErrNotJoined
}

// openAll opens no faster than the client reads, since each part may begin with all that its namespace holds.
func (w *watch) openAll(names []string) {
	var opening errgroup.Group
	opening.SetLimit(askedAtOnce)
	for _, name := range names {
		for w.waiting.Load() >= askedAtOnce/2 && w.ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if w.ctx.Err() != nil {
			break
		}
		opening.Go(func() error {
			part, err := w.openPart(name)
			if err != nil {
				w.end(err)
			} else if part != nil {
				w.working.Go(func() { w.pass(part) })
			}
			return nil
		})
	}
	_ = opening.Wait() // a failure has ended the watch
}

func (w *watch) pass(part *gateway.Exchange) {
	defer w.end(nil)
	for stream := bufio.NewReader(part.Response.Body); ; {
		event, err := codec.NextEvent(stream, w.protobuf)
		if err != nil {
			return
		}
		w.waiting.Add(1)
		err = part.Send(func() error {
			w.mu.Lock()
			defer w.mu.Unlock()
			if err := part.CheckAccess(); err != nil { // again, after the wait for its turn
				return err
			}
			_, err := w.out.Write(event)
			return err
		})
		w.waiting.Add(-1)
		if err != nil {
			return
		}
	}
}

// awaitEnd returns when any part has ended, or the person's namespaces have changed.
func (w *watch) awaitEnd() {
	defer w.end(nil)
	compare := time.NewTicker(compareEvery)
	defer compare.Stop()
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-compare.C:
			now, err := w.Gateway.Reach(w.ctx, w.Caller)
			if err != nil || now.WholeCluster != w.reach.WholeCluster || !slices.Equal(now.Namespaces, w.reach.Namespaces) {
				return
			}
		}
	}
}

// lastStatus is always a 410, since a client would resume after any other. It names the cause if that is known.
func (w *watch) lastStatus() metav1.Status {
	last := w.failure(http.StatusGone, metav1.StatusReasonExpired,
		"the watch across your namespaces has ended, or they have changed; list again").ErrStatus
	cause := context.Cause(w.ctx)
	if failed, ok := errors.AsType[*apierrors.StatusError](cause); ok {
		last.Message = failed.ErrStatus.Message
	} else if refusal, ok := errors.AsType[*gateway.Refusal](cause); ok && refusal.Reason == gateway.TooManyStreams {
		last.Message = w.Prefix + ": a watch across your namespaces takes one of your account's streams for each, and " +
			"they have run out; close some, or name a namespace with -n"
	}
	return last
}
