package kubetool

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/platform/fault"
)

// UnfinishedError says that the agent's object may have been deleted, and that the earlier one is not made yet. A
// Reversal that is Resumed goes on from there.
type UnfinishedError struct{ Cause error }

func (e *UnfinishedError) Error() string { return "finish replacing an object: " + e.Cause.Error() }

// replace is for an object that the agent deleted and made again with another immutable field, as most of a pod's
// are. Two objects cannot share a name, so the deletion cannot come last. It comes once all else has been checked.
func (r *Reverter) replace(ctx context.Context, w Reversal, live *object) (*object, error) {
	if len(live.GetFinalizers()) > 0 { // the name might never be free
		return nil, fault.New(fault.Conflict, "undo.not_replaceable")
	}
	if _, err := r.create(ctx, w.Write, true); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	if r.DryRun {
		return w.Before, r.remove(ctx, w.place(), live)
	}
	if err := w.Replacing(ctx); err != nil {
		return nil, err
	}
	err := r.remove(ctx, w.place(), live)
	switch {
	case isRefusal(err), fault.Is(err, fault.Conflict):
		return nil, err
	case err != nil:
		return nil, &UnfinishedError{err}
	}
	return r.finishReplacing(ctx, w.Write)
}

// displaced reports the state that replace leaves between its two writes.
func (w Write) displaced(live *object) bool {
	return w.Before != nil && w.After != nil && w.Before.GetUID() != w.After.GetUID() && gone(w.After, live)
}

// finishReplacing waits for the agent's object to go, which takes a pod its grace period, and makes the earlier one.
func (r *Reverter) finishReplacing(ctx context.Context, w Write) (*object, error) {
	if r.DryRun {
		return w.Before, nil
	}
	giveUp := time.Now().Add(r.DeleteTimeout)
	for pause := retryPause; ; pause = min(2*pause, 2*time.Second) {
		live, err := r.Client.current(ctx, w.place())
		switch {
		case err != nil:
			return nil, &UnfinishedError{err}
		case live == nil:
			restored, err := r.create(r.writing(ctx), w, false)
			if err == nil {
				return restored, nil
			}
			if !apierrors.IsAlreadyExists(err) {
				return nil, &UnfinishedError{err}
			}
		case w.reverted(live): // by another try
			return live, nil
		case !gone(w.After, live):
			return nil, fault.New(fault.Conflict, "undo.remade")
		}
		if time.Now().After(giveUp) {
			return nil, &UnfinishedError{errTerminating}
		}
		time.Sleep(pause)
	}
}
