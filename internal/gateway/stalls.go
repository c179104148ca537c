package gateway

import (
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

// Limits on readers that take nothing.
const (
	longestStall = time.Minute
	// longestSessionStall is for what enters a pod, where the reader is often another program that has work to do.
	longestSessionStall = 10 * time.Minute

	stalledBytesPerAccount = 128 << 20
	stalledBytesPerReplica = 384 << 20
)

// stalls bounds the memory behind stalled writes. Each counts as the most that its way to the cluster can buffer.
type stalls struct {
	mu       sync.Mutex // guards the fields below
	accounts map[uuid.UUID]*accountStalls
	bytes    int
}

type accountStalls struct {
	flows []*flow // the longest stalled first
	bytes int
}

// add makes room by cutting the oldest stalls: the account's own, and for the replica those of whoever holds the most.
func (s *stalls) add(f *flow) {
	s.mu.Lock()
	defer s.mu.Unlock()
	accountID := f.exchange.caller.AccountID
	if s.accounts == nil {
		s.accounts = map[uuid.UUID]*accountStalls{}
	}
	if s.accounts[accountID] == nil {
		s.accounts[accountID] = &accountStalls{}
	}
	own := s.accounts[accountID]
	own.flows = append(own.flows, f)
	own.bytes += f.buffered
	s.bytes += f.buffered
	for own.bytes > stalledBytesPerAccount {
		s.cutOldest(own)
	}
	for s.bytes > stalledBytesPerReplica {
		most := own
		for _, other := range s.accounts {
			if other.bytes > most.bytes {
				most = other
			}
		}
		s.cutOldest(most)
	}
}

func (s *stalls) cutOldest(account *accountStalls) {
	oldest := account.flows[0]
	s.forget(oldest)
	oldest.exchange.CutFor(NotRead)
}

func (s *stalls) remove(f *flow) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(f)
}

// forget needs mu.
func (s *stalls) forget(f *flow) {
	accountID := f.exchange.caller.AccountID
	account := s.accounts[accountID]
	if account == nil || !slices.Contains(account.flows, f) {
		return
	}
	account.flows = slices.DeleteFunc(account.flows, func(other *flow) bool { return other == f })
	account.bytes -= f.buffered
	s.bytes -= f.buffered
	if len(account.flows) == 0 {
		delete(s.accounts, accountID)
	}
}
