package replicas

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

var seeds = flag.Uint64("seeds", 60, "how many histories to simulate")

const (
	grace   = time.Minute
	promise = 5 * time.Second
)

// simulate gives play a world, and a way to let time pass in which the promise is checked.
func simulate(t *testing.T, seed uint64, play func(ctx context.Context, w *world, pass func(time.Duration))) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		w := newWorld(seed, 4)
		defer w.running.Wait()
		defer cancel()
		play(ctx, w, func(span time.Duration) {
			for until := time.Now().Add(span); time.Now().Before(until) && !t.Failed(); {
				time.Sleep(200 * time.Millisecond)
				w.locked(func() { w.checkPromise(t, seed) })
			}
		})
	})
}

func (w *world) checkPromise(t *testing.T, seed uint64) {
	for _, h := range w.hosts {
		if h.process == nil || !h.process.serving() {
			continue
		}
		for transaction, at := range w.revokes {
			if !at.IsZero() && time.Since(at) >= promise && !h.process.obeyed[int64(transaction)] {
				t.Errorf("seed %d: %s serves without a revoke that was acknowledged %s ago", seed, h.address, time.Since(at))
			}
		}
	}
}

// disturb does one thing to a host, or to all. It needs mu.
func (w *world) disturb(ctx context.Context, random *rand.Rand) {
	h := w.hosts[random.IntN(len(w.hosts))]
	switch kind := random.IntN(12); {
	case kind < 3:
		for _, each := range w.hosts {
			each.database = kind == 0
		}
	case kind < 5:
		h.database = !h.database
	case kind == 5:
		h.side = 1 - h.side
	case kind == 6:
		for _, each := range w.hosts {
			each.side = 0
		}
	case h.process == nil:
		h.database = true
		w.start(ctx, h, []time.Duration{grace, grace, grace, 0}[random.IntN(4)])
	case kind < 9:
		h.stop(kind == 7)
	}
}

func (w *world) revokeEverywhere(ctx context.Context) {
	for _, h := range w.hosts {
		if p := h.process; p != nil {
			w.running.Go(func() { p.revoke(ctx) })
		}
	}
}

func TestNoAcknowledgedRevokeIsDisobeyedThroughPartitionsStartsAndStops(t *testing.T) {
	acknowledged, ridden := 0, 0
	for seed := range *seeds {
		simulate(t, seed, func(ctx context.Context, w *world, pass func(time.Duration)) {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 50 {
				w.locked(func() {
					w.disturb(ctx, random)
					w.revokeEverywhere(ctx)
				})
				pass([]time.Duration{1, time.Second, 3 * time.Second, 8 * time.Second, 20 * time.Second}[random.IntN(5)])
				w.locked(func() {
					for _, h := range w.hosts {
						if h.process != nil && h.process.State() == RidingOut {
							ridden++
						}
					}
				})
			}
			w.locked(func() { acknowledged += len(slices.DeleteFunc(slices.Clone(w.revokes), time.Time.IsZero)) })
		})
	}
	if t.Logf("%d revokes, and %d looks at a replica that was riding out", acknowledged, ridden); ridden == 0 ||
		acknowledged == 0 {
		t.Error("the histories prove nothing")
	}
}

func TestWhoServesOn(t *testing.T) {
	loseAll := func(w *world) {
		for _, h := range w.hosts {
			h.database = false
		}
	}
	for name, c := range map[string]struct {
		replicas int
		fault    func(*world)
		serves   bool
	}{
		"a lone replica":         {1, loseAll, true},
		"all without it":         {3, loseAll, true},
		"one cut off":            {2, func(w *world) { w.hosts[0].database = false }, false},
		"a peer out of reach":    {2, func(w *world) { loseAll(w); w.hosts[1].side = 1 }, false},
		"a peer that was killed": {2, func(w *world) { loseAll(w); w.hosts[1].stop(true) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(ctx context.Context, w *world, pass func(time.Duration)) {
				want := func(when string, serves bool) {
					w.locked(func() {
						if w.hosts[0].process.serving() != serves {
							t.Errorf("%s, serving is not %v", when, serves)
						}
					})
				}
				w.locked(func() {
					for _, h := range w.hosts[:c.replicas] {
						w.start(ctx, h, grace)
					}
				})
				pass(3 * time.Second)
				w.locked(func() { c.fault(w) })
				pass(promise)
				want("after five seconds", c.serves)
				pass(grace - 2*promise)
				want("late in the grace period", c.serves)
				pass(promise)
				want("after the grace period", false)
			})
		})
	}
}

func TestANewcomerChangesNothingWhileAReplicaThatItCannotTellMayServe(t *testing.T) {
	simulate(t, 1, func(ctx context.Context, w *world, pass func(time.Duration)) {
		revokesAfter := func(span time.Duration) (count int) {
			pass(span)
			w.locked(func() { w.revokeEverywhere(ctx) })
			pass(joinWait + time.Second)
			w.locked(func() { count = len(w.revokes) })
			return count
		}
		w.locked(func() { w.start(ctx, w.hosts[0], grace) })
		pass(3 * time.Second)
		w.locked(func() {
			w.hosts[0].database, w.hosts[0].side = false, 1
			w.start(ctx, w.hosts[1], grace)
		})
		if during, after := revokesAfter(grace/2), revokesAfter(grace/2); during != 0 || after != 1 {
			t.Errorf("%d revokes were taken during the grace period, and %d by its end", during, after)
		}
	})
}
