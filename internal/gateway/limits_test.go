package gateway

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/audit"
)

func TestAnAccountAtItsLimitWaitsOrIsRefusedAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, ana := usage{accounts: map[uuid.UUID]*accountUsage{}}, uuid.New()
		enter := func(account uuid.UUID, stream bool) func() {
			return u.acquire(t.Context(), Limits{Calls: 1, Streams: 1}, account, stream)
		}
		call, stream, others := enter(ana, false), enter(ana, true), enter(uuid.New(), false)
		queued := make(chan func())
		for range queuedPerSlot {
			go func() { queued <- enter(ana, false) }()
		}
		synctest.Wait()
		if began := time.Now(); enter(ana, false) != nil || enter(ana, true) != nil || time.Since(began) > 0 {
			t.Error("one more was not refused at once")
		}
		call()
		next := <-queued
		for range queuedPerSlot - 1 {
			if <-queued != nil {
				t.Error("two calls were in flight")
			}
		}
		next()
		stream()
		if others(); len(u.accounts) > 0 {
			t.Error("an idle account is remembered")
		}
	})
}

func TestALongCommandIsClippedWithItsLengthAndDigest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		argument := rapid.Map(rapid.IntRange(0, 3000), func(n int) string { return strings.Repeat("a", n) })
		command := rapid.SliceOfN(argument, 1, 6).Draw(t, "command")
		var kept audit.Details
		keepCommand(&kept, command)
		whole := strings.Join(command, "\x00") + "\x00"
		if len(strings.Join(kept.Command, " ")) > maxCommand {
			t.Fatal("too much was kept")
		}
		clipped := kept.CommandLength == len(whole) && kept.CommandSHA256 == fmt.Sprintf("%x", sha256.Sum256([]byte(whole)))
		if clipped == slices.Equal(kept.Command, command) {
			t.Fatalf("a command of %d bytes has the length %d", len(whole), kept.CommandLength)
		}
	})
}

func TestRefusalsPastARateAreCountedAndNoneIsLost(t *testing.T) {
	var trail Trail
	loud, quiet := uuid.New(), uuid.New()
	for range 5000 {
		trail.refused(audit.Event{ActorID: &loud}, &Refusal{Reason: NoGrant})
	}
	if !trail.refused(audit.Event{ActorID: &quiet}, &Refusal{Reason: NoGrant}) {
		t.Error("another account's refusal was not stored")
	}
	trail.closeWindows(0)
	_, events := trail.take()
	if last := events[len(events)-1]; len(events) != refusalsStored+2 || last.Count != 5000-refusalsStored {
		t.Errorf("%d events, of which the last counts %d", len(events), last.Count)
	}
}
