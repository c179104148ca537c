package kube

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/buildinfo"
	"github.com/curfew/curfew/internal/platform/fault"
)

// ConnectorHandler takes the connectors that dial the gateway's listener, and leaves every other request to Next.
type ConnectorHandler struct {
	Clusters *cluster.Service
	Next     http.Handler
	Address  func(*http.Request) string
	Now      func() time.Time
	Log      *slog.Logger
}

func (d *ConnectorHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != tunnel.Path {
		d.Next.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()
	w.Header().Set(tunnel.HelloHeader, buildinfo.Version())
	if d.Clusters.Connectors.Hub.Draining() {
		http.Error(w, "this replica is shutting down", http.StatusServiceUnavailable)
		return
	}
	caller, err := d.Clusters.Authenticate(ctx, bearer(r))
	if err != nil {
		http.Error(w, d.explain(ctx, r, err), int(fault.All(err)[0].Kind))
		return
	}
	hello, err := tunnel.ReadHello(r.Header)
	if err != nil {
		d.explain(ctx, r, errors.Join(err, d.Clusters.RejectConnector(ctx, caller, err)))
		http.Error(w, err.Error(), http.StatusUpgradeRequired)
		return
	}
	link, err := tunnel.Accept(w, r, hello)
	if err != nil {
		d.explain(ctx, r, err)
		return
	}
	caller.Connector = tunnel.Connector{
		Version: hello.Version, Address: d.Address(r), ConnectedAt: d.Now(), Ceiling: hello.Ceiling,
	}
	if err := d.Clusters.Admit(ctx, d.Now(), caller, link); err != nil {
		_ = link.Refuse(ctx, d.explain(ctx, r, err)) // the link may be what failed
		link.Close()
		return
	}
	d.Log.InfoContext(ctx, "a connector joined", "address", caller.Address, "version", hello.Version)
}

// explain logs why a connector is refused, and words it for the connector's own log.
func (d *ConnectorHandler) explain(ctx context.Context, r *http.Request, err error) string {
	told, level := fault.All(err)[0], slog.LevelWarn
	if told.Kind == fault.Unauthenticated {
		level = slog.LevelDebug // anyone can cause this one
	}
	d.Log.Log(ctx, level, "refused a connector", "address", d.Address(r), "error", err)
	return told.Error()
}
