package server

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/gateway/join"
	"github.com/curfew/curfew/internal/gateway/replicas"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// The gateway keeps connections for itself, so that busy pages and jobs never hold up kubectl. Each of its needs has
// its own, so that a flood of events or of recorded output never holds up the look-up that follows a revoke.
const (
	accessConnections    = 3
	trailConnections     = 2
	recordingConnections = 3
)

func (s *Server) reserve(ctx context.Context, connections int32) (*postgres.DB, error) {
	db, err := s.DB.DedicatedPool(ctx, connections)
	if err != nil {
		return nil, err
	}
	s.onStop(func(context.Context) error {
		db.Close()
		return nil
	})
	return db, nil
}

// gateway starts the path to the clusters, as s.Gateway, and builds the handler of the Kubernetes listener.
func (s *Server) gateway(ctx context.Context, conns *upstream.Pool, advise kube.Adviser) (http.Handler, error) {
	address, err := s.config.clientAddress()
	if err != nil {
		return nil, err
	}
	accessDB, accessErr := s.reserve(ctx, accessConnections)
	trailDB, trailErr := s.reserve(ctx, trailConnections)
	recordingDB, recordingErr := s.reserve(ctx, recordingConnections)
	if err := errors.Join(accessErr, trailErr, recordingErr); err != nil {
		return nil, err
	}
	view, trail := accesscache.New(accessDB, s.log), &gateway.Trail{DB: trailDB, Log: s.log}
	s.background(view.Run)
	s.background(trail.Run)
	s.replica = replicas.New(replicas.Config{
		Address: s.Hub.Address(), Grace: s.config.OutageGrace, View: view, Log: s.log,
	}, accessDB, s.Hub.Peers())
	s.Hub.Replicas = s.replica
	s.DB.BeforeCommit(s.replica.BeforeCommit)
	s.background(s.replica.Run)
	s.Gateway = gateway.New(view, conns, trail, s.log, s.now)
	s.Gateway.Limits = gateway.Limits{Calls: s.config.AccountCalls, Streams: s.config.AccountStreams}
	s.Gateway.Voice = notice.Formatter{Prefix: s.config.NoticePrefix}
	s.Gateway.Recordings = &recording.Service{DB: recordingDB, Keys: s.Keys}
	var tunnels sync.WaitGroup
	s.onStop(func(context.Context) error {
		tunnels.Wait() // they are cut already, and have seconds at most to say why
		return nil
	})
	return &kube.Handler{
		Gateway: s.Gateway, Voice: notice.Formatter{Prefix: s.config.NoticePrefix},
		Joiner: &join.Joiner{Gateway: s.Gateway, Prefix: s.config.NoticePrefix},
		Home:   s.config.PublicURL + "/", Address: address, Now: s.now, Tunnels: &tunnels, Advise: advise,
	}, nil
}
