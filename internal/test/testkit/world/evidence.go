package world

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

// Seals keeps the audit's chains. Nothing is sealed until the test asks.
func (w *World) Seals() *seal.Service {
	return &seal.Service{DB: w.DB, Keys: w.Keys, Now: func() time.Time { return w.Now }, Tally: receipt.Tally}
}

// Call is the event of a request to "prod", not yet stored. A status of 0 is no answer.
func Call(by actor.Actor, now time.Time, status int, details audit.Details) audit.Event {
	return audit.Stamp(by, now, audit.Event{Action: audit.KubeRequest, Cluster: "prod", Status: status, Details: details})
}

// Store adds events to the audit.
func (w *World) Store(events ...audit.Event) {
	w.T.Helper()
	w.Do(audit.Store(w.Ctx, w.DB, events...))
}

// RecordShell records a shell with a terminal that shows some pieces of text, and returns the recording's id.
func RecordShell(ctx context.Context, in *recording.Service, by actor.Actor, now time.Time, shown ...string) uuid.UUID {
	opened := Call(by, now, http.StatusSwitchingProtocols, audit.Details{Namespace: "apps", Name: "web"})
	recorder := Must(in.Begin(ctx, opened, recording.Output, true, func(error) {}))
	var err error
	for _, text := range shown {
		err = errors.Join(err, recorder.Add(recording.Shown, []byte(text)))
	}
	return Must(opened.ID, errors.Join(err, recorder.End(ctx, opened.ShellEnded(now, new(0), ""))))
}
