package kubetool

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/fault"
)

// Reverter takes writes back, the latest first. An object that it leaves alone is a Conflict that says why.
type Reverter struct {
	Client *Client
	DryRun bool
	// DeleteTimeout is how long to wait for an object that is being replaced to go.
	DeleteTimeout time.Duration

	// removed are the objects that it has deleted, which a dry run or a finalizer leaves in the cluster.
	removed map[types.UID]bool
}

// Reversal is a write to take back.
type Reversal struct {
	Write
	// Resumed says that an earlier try may have changed the object, so that what it left is not someone else's doing.
	Resumed bool
	// OnlyFinish takes up what an earlier try left half done, and begins nothing.
	OnlyFinish bool
	// Begin is called before each try that may change the object. If it fails, nothing is sent.
	Begin func(context.Context) error
	// Replacing is called before an object is deleted to make way for its earlier self. If it fails, nothing is.
	Replacing func(context.Context) error
}

// Reverted is a write that was taken back, or in a dry run would be.
type Reverted struct {
	Change
	// OwnersErr says why the fields could not be given back to their earlier managers.
	OwnersErr error
}

var (
	errAsItWas     = fault.New(fault.Conflict, "undo.as_it_was")
	errTerminating = fault.New(fault.Conflict, "undo.terminating")
	errNotBegun    = fault.New(fault.Conflict, "undo.not_begun")
)

// Revert puts an object back as it was before a write, provided that it is still as the write left it.
func (r *Reverter) Revert(ctx context.Context, w Reversal) (done Reverted, err error) {
	if w.Loss != "" {
		return done, w.Loss.fault()
	}
	ctx, cancel := context.WithTimeout(checking(ctx), writeTime+r.DeleteTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		done.Change, err = r.attempt(ctx, w)
		if raced := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err); !raced || attempt == maxAttempts {
			break
		}
	}
	if err == nil && !r.DryRun && w.Before != nil {
		done.OwnersErr = r.Client.reassign(ctx, w.place(), func(*object) ([]metav1.ManagedFieldsEntry, error) {
			return w.Before.GetManagedFields(), nil
		})
	}
	return done, err
}

// writing marks the request that undoes a write. In a dry run it is only a check.
func (r *Reverter) writing(ctx context.Context) context.Context {
	if r.DryRun {
		return ctx
	}
	return audit.WithPurpose(ctx, audit.Undo)
}

func (r *Reverter) attempt(ctx context.Context, w Reversal) (Change, error) {
	live, err := r.Client.current(ctx, w.place())
	if err != nil {
		return Change{}, err
	}
	var restored *object
	switch obstacle := w.obstacle(live); {
	case w.Resumed && w.displaced(live):
		restored, err = r.finishReplacing(ctx, w.Write)
	case w.Resumed && w.reverted(live):
		live, restored = w.After, w.Before
	case obstacle != nil:
		err = obstacle
	case w.OnlyFinish:
		err = errNotBegun
	default:
		restored, err = r.reverse(ctx, w, live)
	}
	if err != nil {
		return Change{}, err
	}
	change, err := compareStates(w.place(), live, restored)
	if change.Action == Keep { // all that differs is hidden
		change.Action = Update
	}
	change.Loss = ""
	return change, err
}

func (r *Reverter) reverse(ctx context.Context, w Reversal, live *object) (*object, error) {
	if err := w.Begin(ctx); err != nil {
		return nil, err
	}
	switch {
	case w.Before == nil:
		return nil, r.remove(ctx, w.place(), live)
	case live == nil:
		return r.create(r.writing(ctx), w.Write, r.DryRun)
	}
	return r.restore(ctx, w, live)
}

// reverted reports that a write which changed something has been taken back.
func (w Write) reverted(live *object) bool {
	if w.Before == nil {
		return w.After != nil && gone(w.After, live)
	}
	return errors.Is(w.obstacle(live), errAsItWas)
}

// gone reports that an object has been deleted, and that nothing else has taken its name.
func gone(o, live *object) bool {
	return live == nil || live.GetUID() == o.GetUID() && live.GetDeletionTimestamp() != nil
}

// obstacle says why the object, as it is now, must be left alone.
func (w Write) obstacle(live *object) error {
	skip := func(message string) error { return fault.New(fault.Conflict, message) }
	switch {
	case live == nil && w.Before == nil:
		return errAsItWas
	case live != nil && live.GetDeletionTimestamp() != nil:
		return errTerminating
	case w.Confirmed && fingerprint(live) == w.To && content(w.covered(live)) == content(w.covered(w.After)):
		return nil
	case content(w.covered(live)) == content(w.covered(w.Before)):
		return errAsItWas
	case !w.Confirmed:
		return skip("undo.unconfirmed")
	case live == nil:
		return skip("undo.deleted_since")
	case w.After == nil || live.GetUID() != w.After.GetUID():
		return skip("undo.remade")
	}
	return skip("undo.changed_since")
}

// covered is the part of an object that undoing w may put back.
func (w Write) covered(o *object) *object {
	bare := intended(o)
	if o != nil && w.SetFinalizers {
		bare.SetFinalizers(o.GetFinalizers())
	}
	return bare
}

func (r *Reverter) remove(ctx context.Context, where objectPath, live *object) error {
	if where.holdsData() && (textAt(live, "status", "phase") == "Bound" || entries(live, "status")["readyToUse"] == true) {
		return fault.New(fault.Conflict, "undo.holds_data")
	}
	if err := r.checkEmpty(ctx, live); err != nil {
		return err
	}
	if err := r.Client.remove(r.writing(ctx), where, live, r.DryRun); apierrors.IsNotFound(err) {
		return errAsItWas
	} else if err != nil {
		return err
	}
	if r.removed == nil {
		r.removed = map[types.UID]bool{}
	}
	r.removed[live.GetUID()] = true
	return nil
}

func (r *Reverter) create(ctx context.Context, w Write, dryRun bool) (*object, error) {
	body, err := asWritten(withoutBookkeeping(w.Before)).MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fetch[*object](ctx, r.Client, request{
		method: http.MethodPost, path: objectPath{Resource: w.Resource, namespace: w.Namespace}.path(),
		query: r.Client.writeOptions(dryRun), contentType: jsonType, body: body,
	})
}

// restore takes back only the fields that w changed, so what controllers have noted since then stays.
func (r *Reverter) restore(ctx context.Context, w Reversal, live *object) (*object, error) {
	states := func(o *object) map[string]any {
		bare := w.covered(o)
		if entries(bare, "metadata", "annotations") == nil { // or the patch would remove the controllers' too
			entries(bare, "metadata")["annotations"] = map[string]any{}
		}
		return bare.Object
	}
	remade := live.GetUID() != w.Before.GetUID()
	if remade && w.Resource.is("", "Service") { // its address differs, and cannot be patched
		return r.replace(ctx, w, live)
	}
	fields, on := mergePatch(states(w.After), states(w.Before)), live
	if len(fields) == 0 {
		return nil, errAsItWas
	} else if r.DryRun {
		on = nil
	}
	patch := &object{Object: fields}
	// A custom kind may keep its replicas elsewhere than a Scale does, and is then patched like any other.
	if w.Scaled && entries(patch, "spec")["replicas"] != nil {
		_, err := r.Client.patch(r.writing(ctx), w.place().scalePath(), merging(patch), on)
		return w.Before, err
	}
	restored, err := r.Client.patch(r.writing(ctx), w.place().path(), merging(patch), on)
	if remade && apierrors.IsInvalid(err) {
		return r.replace(ctx, w, live)
	}
	return restored, err
}

// mergePatch is the JSON merge patch that turns from into to.
func mergePatch(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for key := range from {
		if _, kept := to[key]; !kept {
			patch[key] = nil
		}
	}
	for key, wanted := range to {
		if reflect.DeepEqual(from[key], wanted) {
			continue
		}
		was, wasMap := from[key].(map[string]any)
		if is, isMap := wanted.(map[string]any); wasMap && isMap {
			wanted = mergePatch(was, is)
		}
		patch[key] = wanted
	}
	return patch
}
