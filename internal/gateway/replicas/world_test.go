package replicas

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// world is a database and a network for replicas that run their real code on synctest's clock.
type world struct {
	running sync.WaitGroup

	mu      sync.Mutex // guards all below, and every process
	random  *rand.Rand
	rows    map[uuid.UUID]row
	revokes []time.Time // when each was acknowledged, by transaction; zero if it was not
	hosts   []*host
}

type row struct {
	entry
	seenAt time.Time
}

type host struct {
	address  string
	process  *process // nil while nothing runs there
	database bool     // it reaches the database
	side     int      // it reaches the hosts on the same side
}

// process is a replica with the least that stands for its view.
type process struct {
	*Replica
	world    *world
	host     *host
	cancel   context.CancelFunc
	killed   bool
	polledAt time.Time
	until    time.Time
	obeyed   map[int64]bool
}

var errLost = errors.New("no route")

func newWorld(seed uint64, hosts int) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), rows: map[uuid.UUID]row{}}
	for i := range hosts {
		w.hosts = append(w.hosts, &host{address: fmt.Sprint("host", i), database: true})
	}
	return w
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// start needs mu.
func (w *world) start(ctx context.Context, on *host, grace time.Duration) {
	p := &process{world: w, host: on, obeyed: map[int64]bool{}}
	p.Replica = newReplica(Config{Address: on.address, Grace: grace, View: p, Log: slog.New(slog.DiscardHandler)}, p)
	p.ask, on.process = p.send, p
	ctx, p.cancel = context.WithCancel(ctx)
	w.running.Go(func() { p.Run(ctx) })
	w.running.Go(func() {
		for sleep.For(ctx, 100*time.Millisecond) == nil {
			p.poll(ctx)
		}
	})
}

// stop needs mu.
func (h *host) stop(kill bool) {
	h.process.killed = kill
	h.process.cancel()
	h.process = nil
}

// travel takes a moment, or hangs if there is no way. arrive runs with mu.
func (p *process) travel(ctx context.Context, open func() bool, arrive func()) error {
	var delay time.Duration
	p.world.locked(func() { delay = time.Duration(p.world.random.IntN(40)) * time.Millisecond })
	arrived := false
	if sleep.For(ctx, delay) == nil {
		p.world.locked(func() {
			arrived = !p.killed && open()
			if arrived {
				arrive()
			}
		})
	}
	if !arrived {
		_ = sleep.For(ctx, 2*time.Second)
		return errLost
	}
	return nil
}

// query can take effect and still lose its answer.
func (p *process) query(ctx context.Context, run func()) error {
	open := func() bool { return p.host.database }
	if err := p.travel(ctx, open, run); err != nil {
		return err
	}
	return p.travel(ctx, open, func() {})
}

func (p *process) poll(ctx context.Context) {
	began, committed := time.Now(), 0
	if p.query(ctx, func() { committed = len(p.world.revokes) }) == nil {
		p.world.locked(func() {
			p.polledAt = began
			for transaction := range committed {
				p.obeyed[int64(transaction)] = true
			}
		})
	}
}

// revoke commits a change as the database's hook would.
func (p *process) revoke(ctx context.Context) {
	var held uuid.UUID
	changes := make([]accesscache.Change, 1)
	changes[0].Transaction = -1
	finished, err := p.allowCommit(ctx, changes, func(id uuid.UUID) (present bool, err error) {
		held = id
		err = p.query(ctx, func() { _, present = p.world.rows[id] })
		return present, err
	})
	if err != nil {
		return
	}
	defer finished()
	transaction := -1
	err = p.query(ctx, func() {
		if _, present := p.world.rows[held]; present { // which PostgreSQL's lock makes sure of
			transaction = len(p.world.revokes)
			p.world.revokes = append(p.world.revokes, time.Time{})
			p.mu.Lock()
			defer p.mu.Unlock()
			changes[0].Transaction = int64(transaction)
		}
	})
	p.world.locked(func() {
		if err == nil && transaction >= 0 && p.host.process == p {
			p.world.revokes[transaction] = time.Now()
		}
	})
}

// serving needs mu.
func (p *process) serving() bool {
	return time.Since(p.polledAt) < accesscache.TrustFor || time.Now().Before(p.until)
}

func (p *process) Position() (position accesscache.Position) {
	p.world.locked(func() { position.PolledAt = p.polledAt })
	position.Away = time.Since(position.PolledAt) > 1500*time.Millisecond
	return position
}

func (p *process) Extend(extension accesscache.Extension) {
	p.world.locked(func() {
		p.until = extension.Until
		for _, change := range extension.Changes {
			p.obeyed[change.Transaction] = true
		}
	})
}

func (p *process) send(ctx context.Context, address string, from introduction) (answer, error) {
	to := p.world.hosts[slices.IndexFunc(p.world.hosts, func(h *host) bool { return h.address == address })]
	open := func() bool { return to.side == p.host.side }
	var other *process
	if err := p.travel(ctx, open, func() { other = to.process }); err != nil {
		return answer{}, err
	}
	if other == nil {
		return answer{}, syscall.ECONNREFUSED
	}
	reply := other.answer(from)
	return reply, p.travel(ctx, open, func() {})
}

func (p *process) insert(ctx context.Context, own entry) error {
	return p.query(ctx, func() { p.world.rows[own.id] = row{own, time.Now()} })
}

func (p *process) renew(ctx context.Context, id uuid.UUID, knows []uuid.UUID) (present bool, err error) {
	err = p.query(ctx, func() {
		var own row
		own, present = p.world.rows[id]
		if present {
			own.knows, own.seenAt = knows, time.Now()
			p.world.rows[id] = own
		}
	})
	return present, err
}

func (p *process) list(ctx context.Context) (entries []entry, err error) {
	err = p.query(ctx, func() {
		for _, listed := range p.world.rows {
			listed.silent = time.Since(listed.seenAt)
			entries = append(entries, listed.entry)
		}
	})
	return entries, err
}

func (p *process) evict(ctx context.Context, silent time.Duration) error {
	return p.query(ctx, func() {
		maps.DeleteFunc(p.world.rows, func(_ uuid.UUID, r row) bool { return time.Since(r.seenAt) > silent })
	})
}

func (p *process) delete(ctx context.Context, id uuid.UUID) error {
	return p.query(ctx, func() { delete(p.world.rows, id) })
}
