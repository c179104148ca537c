package gateway

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache"
)

// unread opens exchanges through a connector for one account, whose caller reads nothing until the exchange is over.
func unread(t *testing.T, all *stalls, count int) (stillOpen func() int) {
	var exchanges []*Exchange
	accountID := uuid.New()
	for range count {
		x := &Exchange{caller: Caller{AccountID: accountID}, guard: &guard{}}
		x.stateAtOpen.Holdings = &noHoldings
		x.ctx, x.end = context.WithCancelCause(t.Context())
		x.toCaller = flow{exchange: x, stalls: all, buffered: 4 << 20, stallTimeout: longestStall}
		exchanges = append(exchanges, x)
		go func() {
			_ = x.Send(func() error {
				<-x.ctx.Done()
				return nil
			})
		}()
	}
	time.Sleep(time.Second)
	return func() (open int) {
		synctest.Wait()
		for _, x := range exchanges {
			if x.CutReason() == nil {
				open++
			}
		}
		return open
	}
}

var noHoldings accesscache.Holdings

func TestStalledReadersAreBoundedForEachAccountAndForTheReplicaAndCutInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all stalls
		held := func() (bytes, accounts int) {
			all.mu.Lock()
			defer all.mu.Unlock()
			return all.bytes, len(all.accounts)
		}
		modest, greedy := unread(t, &all, 2), unread(t, &all, 270)
		if modest() != 2 || greedy() != 32 {
			t.Errorf("%d of 2 and %d of 270 are open", modest(), greedy())
		}
		for range 5 {
			unread(t, &all, 32)
		}
		synctest.Wait()
		if bytes, _ := held(); modest() != 2 || greedy() > 16 || bytes != stalledBytesPerReplica {
			t.Errorf("beside five more, %d and %d are open, and all hold %d MiB", modest(), greedy(), bytes>>20)
		}
		time.Sleep(longestStall)
		synctest.Wait()
		if bytes, accounts := held(); modest() != 0 || accounts != 0 || bytes != 0 {
			t.Errorf("after a minute, %d are open and %d bytes are counted", modest(), bytes)
		}
	})
}
