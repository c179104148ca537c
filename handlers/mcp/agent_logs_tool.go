package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/kube/kubetool"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	defaultLogLines = 200
	maxLogLines     = 2000
)

type logsArguments struct {
	inNamespace
	Resource  string `json:"resource,omitempty" jsonschema:"pods by default, or anything that selects pods: deploy, sts, ds, job, svc"`
	Name      string `json:"name" jsonschema:"The pod's name, or the workload's"`
	Container string `json:"container,omitempty" jsonschema:"By default one that is failing, or else the pod's main one"`
	Previous  bool   `json:"previous,omitempty" jsonschema:"The run before the last restart, which is where a crash is"`
	TailLines int    `json:"tail_lines,omitempty" jsonschema:"200 by default, 2000 at most"`
	Since     string `json:"since,omitempty" jsonschema:"Only lines newer than this, such as 10m"`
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
		if q.Since, err = input.Duration("since", in.Since); err != nil {
			return "", err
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
	if err != nil {
		return text, err
	} else if len(log.Lines) == 0 {
		return text + "\nThe log is empty.", nil
	}
	slices.Reverse(log.Lines) // what does not fit is the oldest
	kept := fit(log.Lines)
	slices.Reverse(kept)
	if log.Cut || len(kept) < len(log.Lines) {
		text += fmt.Sprintf("\n[Cut: these are the last %d lines.]", len(kept))
	}
	return text + "\n" + strings.Join(kept, ""), nil
}
