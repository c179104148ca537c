package gateway

import (
	"context"
	"io"
	"sync"
	"time"
)

// stalledAfter is how long one write must have waited to count as a stall.
const stalledAfter = 500 * time.Millisecond

// CheckAccess must come before anything passes in either direction. It waits while a change of the caller's access has
// not been checked, and fails once the exchange is over. So the flow stops as soon as this replica learns of a revoke,
// however long the closing of connections then takes.
func (x *Exchange) CheckAccess() error {
	x.guard.catchUp()
	return context.Cause(x.ctx)
}

// Send runs a write that hands a piece of the answer to the caller, after CheckAccess. If the write stalls for too
// long, or too many others have stalled, the exchange is cut. Whoever holds it must then make the write fail. Calls
// must not overlap.
func (x *Exchange) Send(write func() error) error { return x.toCaller.run(write) }

// Sending reports whether such a write is under way.
func (x *Exchange) Sending() bool {
	x.toCaller.mu.Lock()
	defer x.toCaller.mu.Unlock()
	return !x.toCaller.began.IsZero()
}

// CallerWriter gives a writer to the caller whose every write goes through Send.
func (x *Exchange) CallerWriter(caller io.Writer) io.Writer { return flowWriter{&x.toCaller, caller} }

// ClusterWriter is CallerWriter for what the caller sends after an upgrade. A command may leave its input unread for
// any length of time, so that stall counts only towards the limits on memory.
func (x *Exchange) ClusterWriter(cluster io.Writer) io.Writer {
	return flowWriter{&x.toCluster, cluster}
}

type flowWriter struct {
	flow *flow
	to   io.Writer
}

func (w flowWriter) Write(p []byte) (n int, err error) {
	err = w.flow.run(func() (err error) {
		n, err = w.to.Write(p)
		return err
	})
	return n, err
}

// flow is one direction of an exchange.
type flow struct {
	exchange     *Exchange
	stalls       *stalls
	buffered     int           // the most that piles up in memory behind a write that stalls
	stallTimeout time.Duration // zero for no limit

	mu      sync.Mutex // guards the fields below, and is taken before that of stalls
	began   time.Time  // of the write that is under way
	timer   *time.Timer
	stalled bool
}

func (f *flow) run(write func() error) error {
	if err := f.exchange.CheckAccess(); err != nil {
		return err
	}
	f.begin()
	defer f.finish()
	// A cut that came just before begin has seen no write to interrupt.
	if err := context.Cause(f.exchange.ctx); err != nil {
		return err
	}
	return write()
}

func (f *flow) begin() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.began = time.Now()
	if f.timer == nil {
		f.timer = time.AfterFunc(stalledAfter, f.checkStall)
	} else {
		f.timer.Reset(stalledAfter)
	}
}

func (f *flow) finish() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.timer.Stop()
	if f.stalled {
		f.stalls.remove(f)
	}
	f.began, f.stalled = time.Time{}, false
}

func (f *flow) checkStall() {
	f.mu.Lock()
	defer f.mu.Unlock()
	waited := time.Since(f.began)
	if f.began.IsZero() || waited < stalledAfter { // the timer was for an earlier write
		return
	}
	if !f.stalled {
		f.stalled = true
		f.stalls.add(f)
	}
	switch {
	case f.stallTimeout == 0:
	case waited >= f.stallTimeout:
		f.exchange.CutFor(NotRead)
	default:
		f.timer.Reset(f.stallTimeout - waited)
	}
}
