package accesscache

import "github.com/google/uuid"

// watcher follows one account.
type watcher struct {
	tenantID uuid.UUID
	changed  func()
}

// Watch calls changed, which must not wait, when the account's access may have changed or can no longer be confirmed.
// Call it before the lookup whose answer it is to follow.
func (c *Cache) Watch(tenantID, accountID uuid.UUID, changed func()) (stop func()) {
	w := &watcher{tenantID, changed}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watchers[accountID] == nil {
		c.watchers[accountID] = map[*watcher]bool{}
	}
	c.watchers[accountID][w] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watchers[accountID], w)
		if len(c.watchers[accountID]) == 0 {
			delete(c.watchers, accountID)
		}
	}
}

func (c *Cache) forgetAccount(accountID uuid.UUID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation++
	c.drop(accountID)
	for w := range c.watchers[accountID] {
		w.changed()
	}
}

func (c *Cache) forgetWorkspaces(affected func(tenantID uuid.UUID) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation++
	for accountID, entry := range c.accounts {
		if affected(entry.tenantID) {
			c.drop(accountID)
		}
	}
	for _, watchers := range c.watchers {
		for w := range watchers {
			if affected(w.tenantID) {
				w.changed()
			}
		}
	}
}

func (c *Cache) forgetAll() { c.forgetWorkspaces(func(uuid.UUID) bool { return true }) }

// Wake leaves a signal in a channel that has room for one, unless one is there.
func Wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
