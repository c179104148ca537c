// Package slots is a semaphore for each key, so that one account or workspace waits only for itself.
package slots

import (
	"context"
	"sync"
)

// PerKey gives each key its own slots. The zero value is ready, and a key that is not in use takes no memory.
type PerKey[K comparable] struct {
	mu   sync.Mutex // guards keys and their users
	keys map[K]*semaphore
}

type semaphore struct {
	taken chan struct{}
	users int // those that hold a slot, and those that wait for one
}

// Acquire waits in order of arrival for one of a key's slots, or until ctx ends. Every call for a key must give the
// same size. Call release once.
func (p *PerKey[K]) Acquire(ctx context.Context, key K, size int) (release func(), err error) {
	own := p.join(key, size)
	select {
	case own.taken <- struct{}{}:
		return func() {
			<-own.taken
			p.leave(key)
		}, nil
	case <-ctx.Done():
		p.leave(key)
		return nil, ctx.Err()
	}
}

// Users counts those that hold or wait for one of a key's slots.
func (p *PerKey[K]) Users(key K) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if own := p.keys[key]; own != nil {
		return own.users
	}
	return 0
}

func (p *PerKey[K]) join(key K, size int) *semaphore {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys == nil {
		p.keys = map[K]*semaphore{}
	}
	if p.keys[key] == nil {
		p.keys[key] = &semaphore{taken: make(chan struct{}, size)}
	}
	p.keys[key].users++
	return p.keys[key]
}

func (p *PerKey[K]) leave(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keys[key].users--
	if p.keys[key].users == 0 {
		delete(p.keys, key)
	}
}
