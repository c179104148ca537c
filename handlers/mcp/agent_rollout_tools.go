package mcp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/agents/kubetool"
)

func rolloutStatus(ctx context.Context, c *call, in onObject) (string, error) {
	r, err := c.kube.Rollout(ctx, in.ref())
	if err != nil {
		return "", err
	}
	lines := rolloutLines(r)
	if r.Phase == kubetool.Uncounted {
		lines = slices.Insert(lines, 0, "This object reports no count of updated replicas.\n")
	}
	return bounded(lines, "Use get_resource."), nil
}

func rolloutLines(r kubetool.Rollout) (lines []string) {
	if r.Phase != kubetool.Uncounted {
		lines = append(lines, fmt.Sprintf("Rollout %s: %d desired, %d updated, %d available, %d old.\n",
			r.Phase, r.Desired, r.Updated, r.Available, r.Old))
	}
	var rows [][]string
	for _, condition := range r.Conditions {
		rows = append(rows, []string{condition.Type, condition.Status, condition.Reason, condition.Message})
	}
	if len(rows) > 0 {
		lines = append(lines, table([]string{"CONDITION", "STATUS", "REASON", "MESSAGE"}, rows)...)
	}
	return lines
}

type historyArguments struct {
	onObject
	Revision int `json:"revision,omitempty" jsonschema:"Give this revision's pod template in place of the list"`
}

func rolloutHistory(ctx context.Context, c *call, in historyArguments) (string, error) {
	all, err := c.kube.History(ctx, in.ref())
	switch {
	case err != nil:
		return "", err
	case in.Revision != 0:
		revision, err := kubetool.FindRevision(all, int64(in.Revision))
		if err != nil {
			return "", err
		}
		template, err := revision.Template()
		return bounded(splitLines(template), "Read "+revision.Name+" with get_resource."), err
	case len(all) == 0:
		return "It has no revisions yet.", nil
	}
	return bounded(revisionTable(all), "The oldest are left out."), nil
}

// revisionTable puts the newest first.
func revisionTable(all []kubetool.Revision) []string {
	var rows [][]string
	for _, r := range slices.Backward(all) {
		number := strconv.FormatInt(r.Number, 10)
		if r.Current {
			number += " (current)"
		}
		rows = append(rows, []string{number, timestamp(r.CreatedAt), r.Ready, strings.Join(r.Images, ","), r.Cause})
	}
	return table([]string{"REVISION", "CREATED", "READY", "IMAGES", "CHANGE-CAUSE"}, rows)
}
