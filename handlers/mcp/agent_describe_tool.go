package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/input"
)

// How much of each list a description shows.
const (
	describedRevisions = 3
	describedPods      = 10
	describedEvents    = 30
)

// describe puts the object's own text last, so that a cut takes nothing of the diagnosis.
func (a *Agent) describe(ctx context.Context, c *call, in onObject) (string, error) {
	d, err := c.kube.Describe(ctx, in.ref())
	if err != nil {
		return "", err
	}
	lines := []string{d.Target + "\n"}
	if d.ManagedBy != nil {
		lines = append(lines, fmt.Sprintf("Managed by %s (%s).\n", d.ManagedBy.Tool, d.ManagedBy.Name))
	}
	lines = append(lines, rolloutLines(d.Rollout)...)
	section := func(title string, body []string) { lines = append(append(lines, "\n"+title+":\n"), body...) }
	if len(d.Revisions) > 0 {
		section("Latest revisions", revisionTable(d.Revisions[max(len(d.Revisions)-describedRevisions, 0):]))
	}
	if len(d.Pods) > 0 {
		section("Pods", podLines(d.Pods[:min(len(d.Pods), describedPods)]))
	}
	if len(d.Pods) > describedPods || d.MorePods {
		lines = append(lines, "[Cut: there are more pods. list_resources lists them.]\n")
	}
	if len(d.Events) > 0 {
		section("Events", eventTable(telling(d.Events)))
	} else if len(d.Gaps) == 0 {
		lines = append(lines, "\nNo events.\n")
	}
	if len(d.Events) > describedEvents || d.MoreEvents {
		lines = append(lines, "[Cut: there are more events. get_events lists them.]\n")
	}
	for _, gap := range d.Gaps {
		lines = append(lines, "\nNot read: "+a.explain(ctx, c, gap)+"\n")
	}
	section("Object", splitLines(d.YAML))
	return bounded(lines, "get_resource gives all of the object."), nil
}

// telling picks the newest warnings, and then the newest of the rest.
func telling(events []kubetool.Event) []kubetool.Event {
	slices.SortStableFunc(events, func(a, b kubetool.Event) int { return cmp.Compare(b.Type, a.Type) }) // Warning, Normal
	return events[:min(len(events), describedEvents)]
}

func podLines(pods []corev1.Pod) (lines []string) {
	for _, pod := range pods {
		lines = append(lines, oneLine(pod.Name+":", string(pod.Status.Phase), pod.Status.Reason, pod.Status.Message,
			prefixed("on ", pod.Spec.NodeName), prefixed("at ", pod.Status.PodIP)))
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				lines = append(lines, "  "+oneLine("not scheduled:", condition.Message))
			}
		}
		for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			readiness := "not ready"
			if s.Ready {
				readiness = "ready"
			}
			lines = append(lines,
				"  "+oneLine(fmt.Sprintf("%s (%s): %s, %d restarts,", s.Name, s.Image, readiness, s.RestartCount),
					containerState(s.State)))
			if s.LastTerminationState.Terminated != nil {
				lines = append(lines, "    "+oneLine("last", containerState(s.LastTerminationState)))
			}
		}
	}
	return lines
}

func containerState(s corev1.ContainerState) string {
	switch {
	case s.Running != nil:
		return "running since " + timestamp(s.Running.StartedAt.Time)
	case s.Terminated != nil:
		return fmt.Sprintf("terminated: %s, exit code %d, at %s%s", cmp.Or(s.Terminated.Reason, "no reason given"),
			s.Terminated.ExitCode, timestamp(s.Terminated.FinishedAt.Time), prefixed(": ", s.Terminated.Message))
	case s.Waiting != nil:
		return "waiting: " + s.Waiting.Reason + prefixed(": ", s.Waiting.Message)
	}
	return "waiting"
}

// prefixed is empty for an empty text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// oneLine joins words into one line, whatever a container wrote as it stopped.
func oneLine(words ...string) string {
	return input.Clip(strings.Join(strings.Fields(strings.Join(words, " ")), " "), maxCell) + "\n"
}
