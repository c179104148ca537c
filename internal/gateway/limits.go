package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// A call that finds its account's slots taken waits this long for one, in a queue of queuedPerSlot for each slot.
	// That lets a client's burst through, such as kubectl's discovery, at a pace that leaves room for others.
	longestQueueing = time.Second
	queuedPerSlot   = 3
)

// Limits are what one account may have open on this replica. Zero is no limit.
type Limits struct{ Calls, Streams int }

// usage counts what each account has open. An account with nothing open has no entry.
type usage struct {
	mu       sync.Mutex // guards accounts and their counts
	accounts map[uuid.UUID]*accountUsage
}

type accountUsage struct {
	streams, calls int           // calls include those that wait
	slots          chan struct{} // holds one element for each call in flight
}

// acquire takes a concurrency slot and returns a func that releases it, or nil if the account is at its limit.
func (u *usage) acquire(ctx context.Context, limits Limits, accountID uuid.UUID, stream bool) (release func()) {
	if stream && limits.Streams == 0 || !stream && limits.Calls == 0 {
		return func() {}
	}
	u.mu.Lock()
	account := u.accounts[accountID]
	if account == nil {
		account = &accountUsage{slots: make(chan struct{}, limits.Calls)}
		u.accounts[accountID] = account
	}
	count, most := &account.calls, limits.Calls*(1+queuedPerSlot)
	if stream {
		count, most = &account.streams, limits.Streams
	}
	*count++
	admitted := *count <= most
	u.mu.Unlock()

	uncount := func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		*count--
		if account.calls+account.streams == 0 {
			delete(u.accounts, accountID)
		}
	}
	switch {
	case admitted && stream:
		return uncount
	case admitted && account.takeSlot(ctx):
		return func() {
			<-account.slots
			uncount()
		}
	}
	uncount()
	return nil
}

func (a *accountUsage) takeSlot(ctx context.Context) bool {
	select {
	case a.slots <- struct{}{}:
		return true
	default:
	}
	select {
	case a.slots <- struct{}{}:
		return true
	case <-time.After(longestQueueing):
	case <-ctx.Done():
	}
	return false
}
