package accesscache

import "github.com/google/uuid"

// Watch signals when the account's access may have changed or can no longer be confirmed. Call it
// before the lookup whose answer it is to follow.
func (c *Cache) Watch(tenantID, accountID uuid.UUID) (changed <-chan struct{}, stop func()) {
	signal := make(chan struct{}, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watchers[accountID] == nil {
		c.watchers[accountID] = map[chan struct{}]uuid.UUID{}
	}
	c.watchers[accountID][signal] = tenantID
	return signal, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.watchers[accountID], signal); len(c.watchers[accountID]) == 0 {
			delete(c.watchers, accountID)
		}
	}
}

func (c *Cache) forgetAccount(accountID uuid.UUID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.era++
	c.drop(accountID)
	for signal := range c.watchers[accountID] {
		wake(signal)
	}
}

func (c *Cache) forgetWorkspaces(affected func(tenantID uuid.UUID) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.era++
	for accountID, entry := range c.accounts {
		if affected(entry.tenantID) {
			c.drop(accountID)
		}
	}
	for _, signals := range c.watchers {
		for signal, tenantID := range signals {
			if affected(tenantID) {
				wake(signal)
			}
		}
	}
}

func (c *Cache) forgetAll() { c.forgetWorkspaces(func(uuid.UUID) bool { return true }) }

func wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
