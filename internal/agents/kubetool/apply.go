package kubetool

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const maxObjectErrors = 10

// PlanApply checks a server-side apply of every object in a manifest, and reports all that would fail.
// namespace is for the objects that name none. Only force takes fields from another manager.
func (c *Client) PlanApply(ctx context.Context, manifest, namespace string, force bool) (*Plan, error) {
	documents, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	plan, made, faults := &Plan{client: c}, prerequisites{}, []error(nil)
	for _, d := range prerequisitesFirst(documents) {
		s, err := c.planObject(ctx, d.object, namespace, force, made)
		if err == nil && slices.ContainsFunc(plan.steps, func(other step) bool {
			return other.Target() == s.Target() && other.where.Group == s.where.Group
		}) {
			err = fault.New(fault.Invalid, "tool.object_twice")
		}
		if err == nil {
			plan.steps = append(plan.steps, s)
			made.note(d.object, s.Action)
			continue
		}
		faults = append(faults, &ObjectError{Target: input.Excerpt(d.GetKind() + " " + d.GetName()), Line: d.line, Err: err})
		if len(faults) == maxObjectErrors || ctx.Err() != nil {
			break
		}
	}
	return plan, errors.Join(faults...)
}

func (c *Client) planObject(
	ctx context.Context, written *object, namespace string, force bool, made prerequisites,
) (planned step, err error) {
	sent := asWritten(written)
	dropLastApplied(sent)
	resource, isNew := made.defines(sent)
	if !isNew {
		resource, err = c.lookUp(ctx, func(all []Resource) (Resource, error) { return served(all, sent) })
		if err != nil {
			return planned, err
		}
	}
	if own := sent.GetNamespace(); resource.Namespaced && own != "" && namespace != "" && own != input.Fold(namespace) {
		return planned, fault.New(fault.Invalid, "tool.two_namespaces", fault.Args{
			Name: input.Excerpt(own), Value: input.Excerpt(namespace),
		})
	}
	planned.where, err = c.object(resource, cmp.Or(sent.GetNamespace(), namespace), sent.GetName())
	if err != nil {
		return planned, err
	}
	sent.SetNamespace(planned.where.namespace)
	planned.live, err = c.current(ctx, planned.where)
	if err != nil {
		return planned, err
	}
	if isSecret(sent) {
		if err := vetSecret(sent, planned.live); err != nil {
			return planned, err
		}
		// Which fields are contested depends on the values, so asking the cluster would confirm a guess.
		others := c.otherManagers(planned.live, ".data")
		planned.Takeovers = c.stillHeld(others)
		if len(planned.Takeovers) > 0 && !force {
			return planned, conflict(planned.Takeovers)
		}
		force = force || len(others) > 0
	}
	planned.sent = sent
	planned.send = func(ctx context.Context, live *object) (*object, error) {
		return c.apply(ctx, planned.where, withResourceVersion(sent, live), force, false)
	}
	var after *object
	warnedBefore := c.cleanupWarnings
	if !isNew || planned.live != nil {
		after, err = c.apply(ctx, planned.where, sent, force && isSecret(sent), true)
		if contested := takeovers(err); len(contested) > 0 {
			planned.Takeovers = c.stillHeld(contested)
			if len(planned.Takeovers) > 0 && !force {
				return planned, conflict(planned.Takeovers)
			}
			force = true
			after, err = c.apply(ctx, planned.where, sent, true, true)
		}
	}
	switch {
	case isNew && err != nil && force:
		// The old schema refuses it, so the cluster does not say which fields.
		planned.Takeovers = c.otherManagers(planned.live, ".*")
	case isNew:
	case slices.Contains(made.namespaces, planned.where.namespace) && apierrors.IsNotFound(err):
		// The cluster has checked its fields, and got as far as missing the namespace.
	case err != nil:
		return planned, err
	default:
		err = planned.show(planned.live, after, sent)
		planned.Cleanup = c.cleanupWarnings > warnedBefore
		return planned, err
	}
	err = planned.show(nil, sent, sent)
	planned.NotDryRun = true
	if planned.live != nil {
		planned.Action, planned.ManagedBy = Update, deployerOf(planned.live)
	}
	return planned, err
}

func (s *step) show(before, after, sent *object) (err error) {
	taken := s.Takeovers
	s.Change, err = compare(s.where, before, after, sent)
	s.Takeovers = taken
	return err
}

func (c *Client) stillHeld(fields []Takeover) []Takeover {
	return slices.DeleteFunc(fields, func(t Takeover) bool { return c.Departed != nil && c.Departed(t.Owner) })
}

func served(all []Resource, o *object) (Resource, error) {
	var versions []string
	for _, r := range all {
		if r.Kind == o.GetKind() && r.APIVersion() == o.GetAPIVersion() {
			return r, nil
		} else if strings.EqualFold(r.Kind, o.GetKind()) {
			versions = append(versions, r.APIVersion()+" "+r.Kind)
		}
	}
	return Resource{}, fault.New(fault.Invalid, "tool.unknown_kind",
		fault.Args{Name: input.Excerpt(o.GetAPIVersion() + " " + o.GetKind()), Value: strings.Join(versions, ", ")})
}

// withResourceVersion makes an apply conditional. Creating ignores the version, so one that no object has turns the
// apply into a conflict if someone else has made the object meanwhile.
func withResourceVersion(sent, live *object) *object {
	conditional := sent.DeepCopy()
	conditional.SetResourceVersion("1")
	if live != nil {
		conditional.SetResourceVersion(live.GetResourceVersion())
		conditional.SetUID(live.GetUID())
	}
	return conditional
}

func (c *Client) apply(ctx context.Context, where objectPath, o *object, force, dryRun bool) (*object, error) {
	body, err := o.MarshalJSON()
	if err != nil {
		return nil, err
	}
	query := c.writeOptions(dryRun)
	query.Set("force", strconv.FormatBool(force))
	return fetch[*object](ctx, c, request{
		method: http.MethodPatch, path: where.path(), query: query, contentType: string(types.ApplyPatchType), body: body,
	})
}

func (c *Client) writeOptions(dryRun bool) url.Values {
	query := url.Values{"fieldManager": {c.Manager}, "fieldValidation": {metav1.FieldValidationStrict}}
	if dryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	return query
}

// takeovers reads the causes of a refused apply, which say: conflict with "helm" using apps/v1.
func takeovers(err error) (found []Takeover) {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || refusal.ErrStatus.Details == nil {
		return nil
	}
	for _, cause := range refusal.ErrStatus.Details.Causes {
		if cause.Type == metav1.CauseTypeFieldManagerConflict {
			_, owner, _ := strings.Cut(cause.Message, `"`)
			owner, _, _ = strings.Cut(owner, `"`)
			found = append(found, Takeover{Owner: owner, Field: cause.Field})
		}
	}
	return found
}

// otherManagers names all who may own a field, for when the cluster cannot be asked.
func (c *Client) otherManagers(live *object, field string) (owners []Takeover) {
	if live == nil {
		return nil
	} else if len(live.GetManagedFields()) == 0 {
		return []Takeover{{Owner: "before-first-apply", Field: field}} // as the API server names it
	}
	for _, entry := range live.GetManagedFields() {
		if owner := (Takeover{Owner: entry.Manager, Field: field}); entry.Manager != c.Manager &&
			!slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	return owners
}

func conflict(fields []Takeover) error {
	owned := make([]string, len(fields))
	for i, f := range fields {
		owned[i] = f.Field + " (" + f.Owner + ")"
	}
	return fault.New(fault.Conflict, "tool.owned", fault.Args{Value: input.Clip(strings.Join(owned, ", "), 2000)})
}
