package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// gateway starts the path to the clusters, as s.Gateway, and builds the handler of the Kubernetes listener.
func (s *Server) gateway(_ context.Context, conns *upstream.Pool) (http.Handler, error) {
	address, err := s.config.clientAddress()
	if err != nil {
		return nil, err
	}
	view, trail := accesscache.New(s.DB, s.log), &gateway.Trail{DB: s.DB, Log: s.log}
	s.background(view.Run)
	s.background(trail.Run)
	s.Gateway = gateway.New(view, conns, trail, s.log, s.now)
	var tunnels sync.WaitGroup
	s.onStop(func(context.Context) error {
		tunnels.Wait() // they are cut already, and have seconds at most to say why
		return nil
	})
	return &kube.Handler{
		Gateway: s.Gateway, Voice: notice.Voice{Prefix: s.config.NoticePrefix},
		Home: s.config.PublicURL + "/", Address: address, Now: s.now, Tunnels: &tunnels,
	}, nil
}
