// Package harness starts the production wiring in a test, on a database of its own.
// The test package needs a TestMain that calls pgtest.Main.
package harness

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

// Curfew is a running replica.
type Curfew struct {
	*server.Server
	Config server.Config
	Clock  *Clock
	Log    *Log

	t testing.TB
}

// Option changes the settings before the start.
type Option func(*server.Config)

// Clock is the real time plus what a test has skipped. Replicas share it.
type Clock struct{ skipped atomic.Int64 }

// Now is the server's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }

// Advance skips ahead. Clients stay signed in, but timers that are already running do not fire sooner.
func (c *Clock) Advance(d time.Duration) { c.skipped.Add(int64(d)) }

// Defaults are the settings with no flag and no variable, so a developer's own Resend key or
// database never reaches a test.
func Defaults() (config server.Config, err error) {
	parser, err := kong.New(&config)
	if err != nil {
		return config, err
	}
	for _, flag := range parser.Model.Flags {
		flag.Tag.Envs, flag.Envs = nil, nil
	}
	_, err = parser.Parse(nil)
	return config, err
}

// Start runs a server on free ports until the test ends.
func Start(t testing.TB, options ...Option) *Curfew {
	t.Helper()
	return StartAt(t, time.Time{}, options...)
}

// StartAt is Start with the clock set to another time, unless that is zero.
func StartAt(t testing.TB, at time.Time, options ...Option) *Curfew {
	t.Helper()
	clock := &Clock{}
	if !at.IsZero() {
		clock.Advance(time.Until(at))
	}
	config, err := Defaults()
	if err != nil {
		t.Fatal(err)
	}
	config.Storage.DatabaseURL, config.Storage.SecretKey = pgtest.New(t), secret.NewKey()
	config.Listen, config.KubeListen = "127.0.0.1:0", "127.0.0.1:0"
	return start(t, config, clock, options)
}

// Replica runs another server on the same database.
func (c *Curfew) Replica(options ...Option) *Curfew {
	c.t.Helper()
	return start(c.t, c.Config, c.Clock, options)
}

func start(t testing.TB, config server.Config, clock *Clock, options []Option) *Curfew {
	t.Helper()
	for _, option := range options {
		option(&config)
	}
	c := &Curfew{Config: config, Clock: clock, Log: &Log{}, t: t}
	var err error
	log := slog.New(slog.NewTextHandler(c.Log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c.Server, err = server.Start(t.Context(), config, log, clock.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		if err := c.Stop(ctx); err != nil {
			t.Errorf("stop the server: %v", err)
		}
		if t.Failed() {
			t.Log("the server's log:\n" + c.Log.withoutDebug())
		}
	})
	return c
}

// Eventually waits for something that the server does in the background.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}
