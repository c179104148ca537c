package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/input"
)

type applyArguments struct {
	inNamespace
	Manifest string `json:"manifest" jsonschema:"YAML or JSON, of up to 100 objects"`
	Force    bool   `json:"force,omitempty" jsonschema:"Take over fields that another manager, such as helm or kubectl, owns"`
}

type scaleArguments struct {
	onObject
	Replicas int `json:"replicas" jsonschema:"How many there are to be"`
}

type patchArguments struct {
	onObject
	Patch string `json:"patch" jsonschema:"JSON or YAML, as kubectl patch takes it"`
	Type  string `json:"type,omitempty" jsonschema:"strategic, merge or json. By default strategic, or merge for a custom resource"`
}

type rollbackArguments struct {
	onObject
	ToRevision int `json:"to_revision,omitempty" jsonschema:"From rollout_history. By default the one before the present"`
}

func writes(name, title, description string, idempotent bool) *sdk.Tool {
	return &sdk.Tool{
		Name: name, Title: title,
		Description: description + " In ask mode the first call changes nothing and gives a link; repeat the same call " +
			"once the user has approved it there.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: idempotent, OpenWorldHint: new(false)},
	}
}

func (a *Agent) addWriteTools() {
	addWriteTool(a, writes("apply", "Apply a manifest", "Creates or changes objects with a server-side apply. "+
		"Send the fields that you want to set, and those that you set in an earlier apply of this session, which are "+
		"otherwise removed. All objects are checked before any is written.", true),
		func(ctx context.Context, kube *kubetool.Client, in applyArguments, _ time.Time) (*kubetool.Plan, error) {
			return kube.PlanApply(ctx, in.Manifest, strings.TrimSpace(in.Namespace), in.Force)
		})
	addWriteTool(a, writes("patch", "Patch an object", "Changes some fields of one object, like kubectl patch.", false),
		func(ctx context.Context, kube *kubetool.Client, in patchArguments, _ time.Time) (*kubetool.Plan, error) {
			return kube.PlanPatch(ctx, in.ref(), in.Patch, in.Type)
		})
	addWriteTool(a, writes("rollout_undo", "Roll a workload back",
		"Puts back an earlier revision of a Deployment, StatefulSet or DaemonSet, like kubectl rollout undo.", false),
		func(ctx context.Context, kube *kubetool.Client, in rollbackArguments, _ time.Time) (*kubetool.Plan, error) {
			return kube.PlanRollback(ctx, in.ref(), int64(in.ToRevision))
		})
	addWriteTool(a, writes("delete_resource", "Delete an object", "Deletes one object, and what it owns.", true),
		func(ctx context.Context, kube *kubetool.Client, in onObject, _ time.Time) (*kubetool.Plan, error) {
			return kube.PlanDelete(ctx, in.ref())
		})
	addWriteTool(a, writes("scale", "Scale a workload", "Sets the replicas of anything that can be scaled.", true),
		func(ctx context.Context, kube *kubetool.Client, in scaleArguments, _ time.Time) (*kubetool.Plan, error) {
			if err := input.Between("replicas", in.Replicas, 0, math.MaxInt32); err != nil {
				return nil, err
			}
			return kube.PlanScale(ctx, in.ref(), int64(in.Replicas))
		})
	addWriteTool(a,
		writes("rollout_restart", "Restart a workload", "Replaces a workload's pods, like kubectl rollout restart.", false),
		func(ctx context.Context, kube *kubetool.Client, in onObject, stamp time.Time) (*kubetool.Plan, error) {
			return kube.PlanRestart(ctx, in.ref(), stamp)
		})
}

// addWriteTool registers a tool that only plans: whether the plan runs is for the session's mode to say.
func addWriteTool[A clusterArguments](
	a *Agent, tool *sdk.Tool, plan func(context.Context, *kubetool.Client, A, time.Time) (*kubetool.Plan, error),
) {
	addClusterTool(a, tool, func(ctx context.Context, c *call, in A) (string, error) {
		arguments, err := json.Marshal(in)
		if err != nil {
			return "", err
		}
		cleared, err := a.Sessions.AuthoriseWrite(ctx, c.session, c.At, agent.Proposal{
			Reach: c.reach, Tool: c.Tool, Arguments: arguments,
			Plan: func(stamp time.Time) (*kubetool.Plan, error) {
				return plan(audit.WithPurpose(ctx, audit.Check), c.kube, in, stamp)
			},
		})
		if errors.Is(err, agent.ErrDenied) {
			c.Outcome = agent.Refused
		}
		if err != nil {
			return "Nothing was changed.", err
		}
		changes := cleared.Plan.Changes()
		if cleared.Plan.Idle() {
			return "Nothing to change: the cluster is already as asked.", nil
		}
		c.Target = kubetool.Targets(changes)
		if cleared.Approval != nil {
			c.Outcome = agent.Waiting
			return awaiting(cleared), nil
		}
		done, err := cleared.Plan.Run(ctx, a.Undo.Journal(c.session, c.reach, c.At))
		var mishaps string
		for _, mishap := range cleared.Plan.Mishaps {
			mishaps += a.explain(ctx, c, mishap) + "\n"
		}
		changes = cleared.Plan.Changes()
		if err != nil {
			return fmt.Sprintf("Stopped after %d of %d objects. Read the one that failed before you try again.\n%s",
				done, len(changes), mishaps+diffs(changes[:done])), err
		}
		return "Done. The user can review and undo this session's changes at " + a.Sessions.PageURL(c.session) + "\n" +
			mishaps + diffs(changes), nil
	})
}

func awaiting(cleared agent.WriteDecision) string {
	text := "Nothing was changed: this write needs the user's approval."
	if cleared.Renewed {
		text += " An object or a grant has changed since the earlier approval was asked for, so that one no longer counts."
	}
	return fmt.Sprintf("%s\nGive them this link: %s\nOnce they have approved it, repeat this call with the same "+
		"arguments. No answer by %s is a no.\n\n%s",
		text, cleared.Approval.URL, timestamp(cleared.Approval.ExpiresAt), diffs(cleared.Approval.Changes))
}

// diffs names every object before any diff, so that a cut hides none.
func diffs(changes []kubetool.Change) string {
	var summary, details []string
	for _, change := range changes {
		line := string(change.Action) + ": " + change.Target()
		if change.Action == kubetool.Keep {
			line = "unchanged: " + change.Target()
		} else {
			details = append(append(details, "\n# "+change.Target()+"\n"), splitLines(change.Diff)...)
		}
		if change.NotDryRun {
			line += " (not dry-run: it needs a Namespace or a CRD from this manifest)"
		}
		for _, taken := range change.Takeovers {
			line += fmt.Sprintf(" (takes %s from %s)", taken.Field, taken.Owner)
		}
		summary = append(summary, line+"\n")
		for _, warning := range change.Warnings() {
			summary = append(summary, "  "+warning.Error()+"\n")
		}
	}
	return bounded(append(summary, details...), "The rest of the diff is left out.")
}
