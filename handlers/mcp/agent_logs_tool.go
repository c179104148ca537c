package mcp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	defaultLogLines = 200
	maxLogLines     = 2000
)

type logsArguments struct {
	inNamespace
	Resource  string `json:"resource,omitempty" jsonschema:"pods by default, or anything that selects pods: deploy, sts, ds, job, svc"`
	Name      string `json:"name,omitempty" jsonschema:"The pod's name, or a workload as kubectl takes it: deploy/web"`
	Container string `json:"container,omitempty" jsonschema:"By default one that is failing, or else the pod's main one"`
	Previous  bool   `json:"previous,omitempty" jsonschema:"The run before the last restart, which is where a crash is"`
	TailLines int    `json:"tail_lines,omitempty" jsonschema:"200 by default, 2000 at most"`
	Since     string `json:"since,omitempty" jsonschema:"Only lines newer than this, such as 10m"`
	Grep      string `json:"grep,omitempty" jsonschema:"Only lines that match this regular expression, in any case, such as error|panic. It searches far back"`
}

func (a logsArguments) ref() kubetool.Ref {
	return kubetool.Ref{Resource: a.Resource, Namespace: a.Namespace, Name: a.Name}
}

func getLogs(ctx context.Context, c *call, in logsArguments) (_ string, err error) {
	q := kubetool.LogQuery{
		Ref: in.ref(), Container: in.Container, Previous: in.Previous, Lines: cmp.Or(in.TailLines, defaultLogLines),
	}
	if err := input.Between("tail_lines", q.Lines, 1, maxLogLines); err != nil {
		return "", err
	}
	if strings.TrimSpace(in.Since) != "" {
		q.Since, err = input.Duration("since", in.Since)
		if err != nil {
			return "", err
		}
	}
	if in.Grep != "" {
		q.Grep, err = regexp.Compile("(?i)" + in.Grep)
		if err != nil {
			return "", fault.Field("grep", "tool.bad_grep", fault.Args{Detail: input.Clip(err.Error(), 200)})
		}
	}
	log, err := c.kube.Logs(ctx, q)
	if log.Pod == "" {
		return "", err
	}
	text := fmt.Sprintf("Pod %s, container %s.", log.Pod, input.Excerpt(log.Container))
	if len(log.OtherContainers) > 0 {
		text += " Its other containers: " + strings.Join(log.OtherContainers, ", ") + "."
	}
	if log.Restarts > 0 && !in.Previous {
		text += fmt.Sprintf(" Restarts: %d; previous gives the run before the last one.", log.Restarts)
	}
	switch {
	case err != nil:
		return text, err
	case len(log.Lines)+log.Searched == 0:
		return text + "\nThe log is empty.", nil
	case len(log.Lines) == 0:
		return text + fmt.Sprintf("\nNone of the last %d lines matches.", log.Searched), nil
	case q.Grep != nil:
		text += fmt.Sprintf(" Matches among the last %d lines:", log.Searched)
	}
	slices.Reverse(log.Lines) // what does not fit is the oldest
	kept := fit(log.Lines)
	slices.Reverse(kept)
	if log.Cut || len(kept) < len(log.Lines) {
		text += fmt.Sprintf("\n[Cut: these are the last %d lines.]", len(kept))
	}
	return text + "\n" + strings.Join(kept, ""), nil
}
