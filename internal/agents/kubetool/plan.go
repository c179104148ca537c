package kubetool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/platform/fault"
)

const (
	maxAttempts = 20
	retryPause  = 250 * time.Millisecond
	// writeTime bounds the write of one object, which goes on when its caller has left.
	writeTime = 30 * time.Second
)

// Plan is a write that has been checked and not yet made.
type Plan struct {
	client *Client
	steps  []step
	// Unseen says that nobody has approved the objects as they were, so it may run even if one has changed.
	Unseen bool
	// Mishaps are what went wrong around the writes that Run did make.
	Mishaps []error
}

// step writes one object. live is that object as it was checked, or nil if there was none.
type step struct {
	Change
	where       objectPath
	subresource string
	live        *object
	// sent is the manifest or the patch, if the agent wrote one.
	sent *object
	// derived is what the write takes from other objects, which an approval must cover too.
	derived []byte
	// send makes the write on condition that the object is still the version given, and gives what it left.
	send func(ctx context.Context, live *object) (*object, error)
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
		sum.Write(s.derived)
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

// Run makes the changes in order, each only once the journal has its earlier state, and says how many it got through.
func (p *Plan) Run(ctx context.Context, journal Journal) (done int, err error) {
	for i := range p.steps {
		if s := &p.steps[i]; s.Action != Keep {
			if err := p.run(ctx, s, journal); err != nil {
				return i, &ObjectError{Target: s.Target(), Err: err}
			}
		}
	}
	return len(p.steps), nil
}

// run tries again when only the object's version has moved, and while a new CRD is not served yet.
func (p *Plan) run(ctx context.Context, s *step, journal Journal) error {
	live, checked := s.live, content(s.live)
	for attempt := 1; ; attempt++ {
		err := p.write(ctx, s, live, journal)
		switch {
		case attempt == maxAttempts:
			return err
		case s.NotDryRun && apierrors.IsNotFound(err):
			time.Sleep(retryPause)
		case apierrors.IsConflict(err) && len(takeovers(err)) == 0:
			live, err = p.client.current(checking(ctx), s.where)
			if err != nil {
				return err
			} else if content(live) != checked && (!p.Unseen || live == nil) {
				return fault.New(fault.Conflict, "tool.changed_meanwhile")
			}
		default:
			return err
		}
	}
}

func (p *Plan) write(ctx context.Context, s *step, live *object, journal Journal) error {
	conclude, err := journal(ctx, begun(s.where, live))
	if err != nil {
		return err
	}
	// A client that hangs up must not leave a write whose outcome nobody knows, or its fields not handed back.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTime)
	defer cancel()
	mishap := func(message string, cause error) {
		if cause != nil {
			p.Mishaps = append(p.Mishaps, fault.New(fault.Upstream, message, fault.Args{Name: s.Target()}), cause)
		}
	}
	stored, err := s.send(ctx, live)
	switch {
	case errors.Is(err, errUnobserved):
		mishap("tool.not_undoable", err)
	case isRefusal(err):
		_ = conclude(ctx, nil) // if the entry stays, undo finds its object as it was
		return err
	case err != nil:
		return err
	default:
		written := made(s.where, live, stored)
		written.Scaled = s.subresource == scaleSubresource
		mishap("tool.not_undoable", conclude(ctx, &written))
		// The cluster assigns some values anew, such as a clusterIP, so the dry run's diff may be out of date.
		if change, err := compare(s.where, live, stored, s.sent); err == nil {
			s.Diff, s.NotDryRun = change.Diff, false
		}
	}
	if s.Action != Delete && s.ManagedBy != nil {
		mishap("tool.not_handed_back", p.client.handBack(ctx, s.where, cmp.Or(live, &object{})))
	}
	return nil
}

// isRefusal reports that a write was certainly not made. After any other error it may have been: the gateway also
// refuses one that is already on its way, when its grant ends.
func isRefusal(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Code < http.StatusInternalServerError
}
