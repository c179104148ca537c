package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// gatewayConnections are kept for the gateway, so that busy pages and jobs never hold up kubectl.
const gatewayConnections = 8

// gateway starts the path to the clusters, as s.Gateway, and builds the handler of the Kubernetes listener.
func (s *Server) gateway(ctx context.Context, conns *upstream.Pool, advise kube.Adviser) (http.Handler, error) {
	address, err := s.config.clientAddress()
	if err != nil {
		return nil, err
	}
	if s.gatewayDB, err = s.DB.Reserve(ctx, gatewayConnections); err != nil {
		return nil, err
	}
	s.onStop(func(context.Context) error {
		s.gatewayDB.Close()
		return nil
	})
	view, trail := accesscache.New(s.gatewayDB, s.log), &gateway.Trail{DB: s.gatewayDB, Log: s.log}
	s.background(view.Run)
	s.background(trail.Run)
	s.Gateway = gateway.New(view, conns, trail, s.log, s.now)
	s.Gateway.Limits = gateway.Limits{Calls: s.config.AccountCalls, Streams: s.config.AccountStreams}
	s.Gateway.Recordings = &recording.Service{DB: s.gatewayDB, Keys: s.Keys}
	var tunnels sync.WaitGroup
	s.onStop(func(context.Context) error {
		tunnels.Wait() // they are cut already, and have seconds at most to say why
		return nil
	})
	return &kube.Handler{
		Gateway: s.Gateway, Voice: notice.Voice{Prefix: s.config.NoticePrefix},
		Home: s.config.PublicURL + "/", Address: address, Now: s.now, Tunnels: &tunnels, Advise: advise,
	}, nil
}
