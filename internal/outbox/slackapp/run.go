package slackapp

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/curfew/curfew/internal/outbox/slackapp/slackappsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/sleep"
)

const (
	lookInterval = 500 * time.Millisecond
	heartbeat    = 10 * time.Second
	// Slack waits 3 s for an envelope's acknowledgement.
	acknowledgeWithin = 2 * time.Second
	clicksAtOnce      = 8
)

// Answer deals with a click or a submitted form. For a form it may give what to show in it, which reaches the person
// only if it comes in time.
type Answer func(context.Context, *App, slack.InteractionCallback) *slack.ViewSubmissionResponse

// Run sends messages and listens for clicks in every workspace until ctx ends. Every replica runs it. Each workspace
// has goroutines of its own, so one whose Slack hangs holds up no other.
func (s *Service) Run(ctx context.Context, compose Compose, answer Answer) {
	var running sync.WaitGroup
	var busy sync.Map
	defer running.Wait()
	// start runs one of a workspace's tasks, unless it is still running.
	start := func(ctx context.Context, tenantID uuid.UUID, name string, task func(*App) error) {
		key := tenantID.String() + name
		if _, taken := busy.LoadOrStore(key, true); taken {
			return
		}
		running.Go(func() {
			defer busy.Delete(key)
			app, err := s.open(ctx, tenantID)
			if err == nil {
				err = task(app)
			}
			if err != nil && !fault.Is(err, fault.NotFound) {
				s.warn(ctx, err)
				_ = sleep.For(ctx, 5*time.Second) // fails only at a stop
			}
		})
	}
	q, versions := slackappsql.New(s.DB), lifetimes{}
	for sleep.For(ctx, lookInterval) == nil {
		apps, err := q.Versions(ctx)
		if err != nil {
			continue // the sockets stay, and other work reports the database
		}
		versions.keepOnly(apps)
		for _, row := range apps {
			alive := versions.of(ctx, row.Version)
			start(alive, row.TenantID, "socket", func(app *App) error { return app.listen(alive, answer) })
			if !row.ListAt.After(s.Now()) {
				start(alive, row.TenantID, "users", func(app *App) error { return app.listUsers(alive) })
			}
		}
		if len(apps) == 0 {
			continue
		}
		lanes, err := q.DueLanes(ctx, s.Now())
		s.warn(ctx, err)
		for _, due := range lanes {
			at := slices.IndexFunc(apps, func(row slackappsql.VersionsRow) bool { return row.TenantID == due.TenantID })
			if at >= 0 {
				alive := versions.of(ctx, apps[at].Version)
				start(alive, due.TenantID, due.Lane, func(app *App) error { return app.drain(alive, due.Lane, compose) })
			}
		}
	}
}

// lifetimes gives each version of an app a context, which ends when the app is changed or removed.
type lifetimes map[uuid.UUID]lifetime

type lifetime struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (l lifetimes) of(parent context.Context, version uuid.UUID) context.Context {
	if _, known := l[version]; !known {
		ctx, cancel := context.WithCancel(parent)
		l[version] = lifetime{ctx, cancel}
	}
	return l[version].ctx
}

func (l lifetimes) keepOnly(apps []slackappsql.VersionsRow) {
	for version, life := range l {
		if !slices.ContainsFunc(apps, func(row slackappsql.VersionsRow) bool { return row.Version == version }) {
			life.cancel()
			delete(l, version)
		}
	}
}

// listen keeps a socket open. The library dials again when one closes, or goes 30 s without a ping from Slack.
func (a *App) listen(ctx context.Context, answer Answer) error {
	socket := socketmode.New(a.api, socketmode.OptionReadLimit(1<<20))
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	var answering sync.WaitGroup
	defer answering.Wait()
	turns := make(chan struct{}, clicksAtOnce)
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for connected := false; ; {
		select {
		case err := <-ended:
			if ctx.Err() == nil {
				a.noteFailure(ctx, "apps.connections.open", err)
			}
			return sleep.For(ctx, time.Minute) // it ends by itself only for a token that Slack refuses
		case <-ticker.C:
		case event := <-socket.Events:
			switch data := event.Data.(type) {
			case *slack.ConnectingEvent:
				connected = false
			case *slack.ConnectionErrorEvent:
				a.noteFailure(ctx, "apps.connections.open", data.ErrorObj)
			case *socketmode.ConnectedEvent:
				connected = true
			case slack.InteractionCallback:
				answering.Go(func() { a.acknowledge(ctx, socket, event.Request.EnvelopeID, data, turns, answer) })
				continue
			}
		}
		if connected {
			a.service.warn(ctx, slackappsql.New(a.service.DB).Listening(ctx, a.TenantID, new(a.service.Now())))
		}
	}
}

// acknowledge answers a click at once, and a form when its work is done or time is up. turns bounds that work.
func (a *App) acknowledge(
	ctx context.Context, socket *socketmode.Client, envelope string, click slack.InteractionCallback,
	turns chan struct{}, answer Answer,
) {
	var once sync.Once
	send := func(shown *slack.ViewSubmissionResponse) {
		once.Do(func() {
			response := socketmode.Response{EnvelopeID: envelope}
			if shown != nil {
				response.Payload = shown
			}
			a.service.warn(ctx, socket.SendCtx(ctx, response))
		})
	}
	if click.Type != slack.InteractionTypeViewSubmission {
		send(nil)
	}
	defer time.AfterFunc(acknowledgeWithin, func() { send(nil) }).Stop()
	turns <- struct{}{}
	defer func() { <-turns }()
	working, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	send(answer(working, a, click))
}
