package kubetool

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/platform/fault"
)

// FieldManager is the name under which agents own fields.
const FieldManager = "curfew-agent"

const (
	maxAttempts = 20
	retryPause  = 250 * time.Millisecond
)

// Plan is a write that has been checked and not yet made.
type Plan struct {
	client *Client
	steps  []step
	// Unseen says that nobody has approved the objects as they were, so it may run even if one has changed.
	Unseen bool
}

// step writes one object. live is that object as it was checked, or nil if there was none.
type step struct {
	Change
	where place
	live  *object
	// send makes the write on condition that the object is still the version given.
	send func(ctx context.Context, live *object) error
	// outcome, if set, describes the write as it was made. The cluster assigns some values anew, such as a clusterIP.
	outcome func() (Change, error)
}

// ObjectError says which object of a write an error is about.
type ObjectError struct {
	Target string
	Line   int // in the manifest, or 0
	Err    error
}

func (e *ObjectError) Error() string { return e.Target + ": " + e.Err.Error() }
func (e *ObjectError) Unwrap() error { return e.Err }

// Changes lists what Run will do, in its order, and afterwards what it did.
func (p *Plan) Changes() []Change {
	changes := make([]Change, len(p.steps))
	for i, s := range p.steps {
		changes[i] = s.Change
	}
	return changes
}

// Idle reports that Run would send nothing.
func (p *Plan) Idle() bool {
	return !slices.ContainsFunc(p.steps, func(s step) bool { return s.Action != Keep })
}

// State sums up the objects that the plan was made against, and what it does to each.
func (p *Plan) State() []byte {
	sum := sha256.New()
	for _, s := range p.steps {
		digest := content(s.live)
		sum.Write([]byte(s.where.path() + "\x00" + string(s.Action)))
		sum.Write(digest[:])
	}
	return sum.Sum(nil)
}

// content covers the uid and all else but what changes by itself, so that a crash-looping Deployment
// stays the same.
func content(o *object) (digest [sha256.Size]byte) {
	if o == nil {
		return digest
	}
	text, _ := json.Marshal(without(o, "resourceVersion", "managedFields").Object) // it was JSON a moment ago
	return sha256.Sum256(text)
}

// Run makes the changes in order, and says how many it got through.
func (p *Plan) Run(ctx context.Context) (done int, err error) {
	for i, s := range p.steps {
		if s.Action == Keep {
			continue
		}
		if err := s.run(ctx, p); err != nil {
			return i, &ObjectError{Target: s.Target(), Err: err}
		}
		if s.outcome != nil {
			made, err := s.outcome()
			if err != nil {
				return i + 1, err
			}
			p.steps[i].Diff, p.steps[i].NotDryRun = made.Diff, false
		}
	}
	return len(p.steps), nil
}

// run tries again when only the object's version has moved, and while a new CRD is not served yet.
func (s step) run(ctx context.Context, p *Plan) error {
	live, checked := s.live, content(s.live)
	for attempt := 1; ; attempt++ {
		err := s.send(ctx, live)
		switch {
		case attempt == maxAttempts:
			return err
		case s.NotDryRun && apierrors.IsNotFound(err):
			time.Sleep(retryPause)
		case apierrors.IsConflict(err) && len(takeovers(err)) == 0:
			if live, err = p.client.current(ctx, s.where); err != nil {
				return err
			} else if content(live) != checked && (!p.Unseen || live == nil) {
				return fault.New(fault.Conflict, "tool.changed_meanwhile")
			}
		default:
			return err
		}
	}
}
