package kube

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// watch joins one watch for each namespace. Their events have no order between them, so a client that resumed from the
// last version that it saw could miss one. The watch therefore ends with a 410, which makes the client list again, as
// soon as any part ends or the person's namespaces change. A watch on namespaces themselves has only that end.
func (a *across) watch() error {
	ctx, cancel := context.WithCancel(a.r.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	parts, err := a.openWatches(ctx)
	for _, x := range parts {
		defer x.Close()
	}
	if err != nil {
		return err
	}
	contentType, protobuf := jsonType, false
	if len(parts) > 0 {
		contentType, protobuf = parts[0].Response.Header.Get("Content-Type"), inProtobuf(parts[0].Response.Header)
	}
	events, ended := make(chan []byte), make(chan struct{}, len(parts))
	for _, x := range parts {
		readers.Go(func() {
			defer func() { ended <- struct{}{} }()
			for stream := bufio.NewReader(x.Response.Body); ; {
				event, err := nextEvent(stream, protobuf)
				if err != nil {
					return
				}
				select {
				case events <- event:
				case <-x.Context().Done():
					return
				}
			}
		})
		// A client that has stopped reading must not keep the others open.
		context.AfterFunc(x.Context(), func() { time.AfterFunc(linger, cancel) })
	}
	control := http.NewResponseController(a.w)
	defer unblockWhenOver(ctx, control)()
	metrics.OpenStreams.Inc()
	defer metrics.OpenStreams.Dec()
	a.begin(contentType)
	if last, err := errorEvent(a.pass(ctx, control, events, ended), protobuf); err == nil {
		_, _ = a.w.Write(last) // the watch is over either way
	}
	return nil
}

func (a *across) openWatches(ctx context.Context) ([]*gateway.Exchange, error) {
	if a.whole.Request.Is("namespaces") {
		return nil, nil
	}
	query := a.r.URL.Query()
	query.Del("allowWatchBookmarks") // one namespace's bookmark says nothing of the others
	parts, err := inParallel(a.names, func(name string) (*gateway.Exchange, error) { return a.open(ctx, name, query) })
	if parts = slices.DeleteFunc(parts, func(x *gateway.Exchange) bool { return x == nil }); len(parts) == 0 {
		return nil, cmp.Or(err, errNoPart)
	}
	return parts, err
}

// pass writes events until the watch is over, and says why it is.
func (a *across) pass(
	ctx context.Context, control *http.ResponseController, events <-chan []byte, ended <-chan struct{},
) metav1.Status {
	listAgain := a.failure(http.StatusGone, metav1.StatusReasonExpired,
		"the watch across your namespaces has ended, or they have changed; list again").ErrStatus
	look := time.NewTicker(500 * time.Millisecond)
	defer look.Stop()
	for control.Flush() == nil {
		select {
		case event := <-events:
			_, _ = a.w.Write(event) // the flush reports a failure
		case <-look.C:
			if now, err := a.Gateway.Reach(ctx, a.caller); err != nil || !slices.Equal(now.Namespaces, a.reach.Namespaces) {
				return listAgain
			}
		case <-ended:
			return listAgain
		case <-a.Gateway.Closing():
			return listAgain
		case <-ctx.Done():
			return listAgain
		}
	}
	return listAgain
}
