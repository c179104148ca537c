package gateway

import (
	"iter"
	"time"
)

// Drain ends every watch, so that its client resumes elsewhere. Other streams go on, and are to be closed at closesAt.
func (g *Gateway) Drain(closesAt time.Time) {
	g.closesAt.Store(&closesAt)
	g.endWatches()
}

// Draining holds from Drain on. No new request should then be taken.
func (g *Gateway) Draining() bool { return g.closesAt.Load() != nil }

// OpenStreams counts the watches, followed logs, shells and port-forwards.
func (g *Gateway) OpenStreams() int64 { return g.streams.Load() }

// CloseStreams cuts every stream, now and from now on, for a shutdown. Other requests may finish.
func (g *Gateway) CloseStreams() { g.closeStreams() }

// Resumable holds for a stream that its client opens again by itself, losing nothing.
func (q Request) Resumable() bool { return q.Verb == "watch" }

// linkIsOver holds for a stream whose connector, or the replica that holds that connector, waits no longer for it.
func (x *Exchange) linkIsOver() bool {
	closing, draining := x.linkTrace.Closing()
	return draining && x.Request.Stream() && (closing.Retired && x.Request.Resumable() || time.Now().After(closing.At))
}

// Restarts yields how long a shell has left because something on its way is draining: when that becomes known, and
// again in its last minute. It yields nothing if the workspace has notices in shells turned off.
func (g *Gateway) Restarts(x *Exchange) iter.Seq[time.Duration] {
	return func(yield func(time.Duration) bool) {
		var told time.Duration
		for tick := time.Tick(recheckInterval); x.stateAtOpen.ShellNotices; {
			select {
			case <-x.ctx.Done():
				return
			case <-tick:
			}
			closesAt := g.closesAt.Load()
			if link, draining := x.linkTrace.Closing(); draining && (closesAt == nil || link.At.Before(*closesAt)) {
				closesAt = &link.At
			}
			if closesAt == nil {
				continue
			}
			left := time.Until(*closesAt)
			if left > 0 && (told == 0 || left <= time.Minute && told > 2*time.Minute) {
				if !yield(left) {
					return
				}
				told = left
			}
		}
	}
}
