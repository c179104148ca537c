package kube

import (
	"context"
	"io"
	"time"

	"github.com/curfew/curfew/internal/kube/tunnel"
)

const (
	// linger is how long a client has to take the reason for a cut.
	linger = 2 * time.Second
	// closeWait is how long a client has to read the rest and close, after the cluster has finished. kubectl sends a
	// ping every five seconds. One that meets a closed socket resets it, which loses the output that is still on its way.
	closeWait = 10 * time.Minute
)

// splice copies both ways. A client that has finished sending still gets the rest of the answer; once
// the cluster has finished, the client is told at once. The caller closes both.
func splice(ctx context.Context, client, cluster io.ReadWriteCloser) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, err := io.Copy(cluster, client)
		if err == nil {
			_ = tunnel.CloseWrite(cluster)
			return
		}
		// Closing a socket with unread input resets it, which can destroy output not yet read. If
		// this fails too, it was the client that broke.
		if _, err := io.Copy(io.Discard, client); err == nil {
			_ = tunnel.CloseWrite(cluster)
		} else {
			_ = cluster.Close()
		}
	}()
	_, _ = io.Copy(client, untilOver{ctx, cluster})
	_ = tunnel.CloseWrite(client)
	select {
	case <-sent:
	case <-ctx.Done():
		select {
		case <-sent:
		case <-time.After(linger):
		}
	case <-time.After(closeWait):
	}
}

// untilOver drops what arrives once the exchange is over. A cluster that is let go may still report
// success, and a client would take its cut command for one that had finished.
type untilOver struct {
	exchange context.Context
	cluster  io.Reader
}

func (u untilOver) Read(p []byte) (int, error) {
	n, err := u.cluster.Read(p)
	if over := u.exchange.Err(); over != nil {
		return 0, over
	}
	return n, err
}
