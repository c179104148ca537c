package kubetool

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/curfew/curfew/internal/platform/fault"
)

// MaxLinesSearched is how far back a search of a log goes.
const MaxLinesSearched = 200_000

const maxMatchBytes = 64 << 10

var pods = Resource{Version: "v1", Plural: "pods", Kind: "Pod", Namespaced: true}

// LogQuery asks for the end of a container's log. Ref is a pod, or anything with a selector of pods.
type LogQuery struct {
	Ref
	Container string
	Previous  bool
	Lines     int
	Since     time.Duration
	// Grep, if set, keeps only the lines that match, of the last MaxLinesSearched.
	Grep *regexp.Regexp
}

// Log is the end of a container's log.
type Log struct {
	Pod, Container  string
	OtherContainers []string
	Restarts        int32
	Lines           []string
	Cut             bool // there are earlier lines
	Searched        int  // how many lines a search read
}

// Logs reads a log. Of a workload's pods, and of a pod's containers, it takes the one most likely at fault.
func (c *Client) Logs(ctx context.Context, q LogQuery) (Log, error) {
	pod, err := c.podOf(checking(ctx), q.Ref)
	if err != nil {
		return Log{}, err
	}
	log := Log{Pod: pod.Name, Container: cmp.Or(strings.TrimSpace(q.Container), likeliestContainer(pod))}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name != log.Container {
			log.OtherContainers = append(log.OtherContainers, container.Name)
		}
	}
	for _, status := range statuses(pod) {
		if status.Name == log.Container {
			log.Restarts = status.RestartCount
		}
	}
	query := url.Values{
		"container": {log.Container}, "previous": {strconv.FormatBool(q.Previous)}, "tailLines": {strconv.Itoa(q.Lines + 1)},
	}
	if q.Grep != nil {
		query.Set("tailLines", strconv.Itoa(MaxLinesSearched))
	}
	if q.Since > 0 {
		query.Set("sinceSeconds", strconv.Itoa(int(q.Since.Seconds())))
	}
	body, err := c.open(ctx, request{path: objectPath{pods, pod.Namespace, pod.Name}.path() + "/log", query: query})
	if err != nil {
		return log, err
	}
	defer body.Close()
	if q.Grep != nil {
		if err := log.search(body, q); err != nil {
			return log, slowIfLate(ctx, err)
		}
		return log, nil
	}
	text, err := io.ReadAll(io.LimitReader(body, maxAnswer+1))
	if err != nil {
		return log, slowIfLate(ctx, errBroken)
	} else if len(text) > maxAnswer {
		return log, fault.New(fault.Upstream, "tool.answer_too_large")
	}
	log.Lines = slices.Collect(strings.Lines(strings.ToValidUTF8(string(text), "\uFFFD")))
	log.Cut = len(log.Lines) > q.Lines
	if log.Cut {
		log.Lines = log.Lines[len(log.Lines)-q.Lines:]
	}
	return log, nil
}

// search keeps the last matches as the log streams by. A line of over maxMatchBytes counts as several.
func (l *Log) search(body io.Reader, q LogQuery) error {
	for reader, held := bufio.NewReaderSize(body, maxMatchBytes), 0; ; l.Searched++ {
		line, _, err := reader.ReadLine()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errBroken
		case !q.Grep.Match(line):
			continue
		}
		match := strings.ToValidUTF8(string(line), "\uFFFD") + "\n"
		l.Lines, held = append(l.Lines, match), held+len(match)
		for len(l.Lines) > q.Lines || held > maxAnswer {
			l.Lines, held, l.Cut = l.Lines[1:], held-len(l.Lines[0]), true
		}
	}
}

func (c *Client) podOf(ctx context.Context, ref Ref) (pod corev1.Pod, err error) {
	if !ref.namesKind() {
		ref.Resource = pods.Plural
	}
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return pod, err
	} else if where.is("", pods.Kind) {
		return pod, runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &pod)
	}
	noPods := fault.New(fault.NotFound, "tool.no_pods", fault.Args{Name: where.Kind + " " + where.name})
	selected, _, err := c.podsOf(ctx, where, live)
	if err != nil {
		return pod, err
	} else if len(selected) == 0 {
		return pod, noPods
	}
	return selected[0], nil
}

// podsOf lists the pods that an object selects, the likeliest at fault first. more says that it has still others.
func (c *Client) podsOf(ctx context.Context, where objectPath, o *object) (_ []corev1.Pod, more bool, _ error) {
	selector := podSelector(o)
	if selector == "" || !where.Namespaced {
		return nil, false, nil
	}
	return c.listPods(ctx, where.namespace, url.Values{"labelSelector": {selector}})
}

func (c *Client) listPods(
	ctx context.Context, namespace string, query url.Values,
) (_ []corev1.Pod, more bool, _ error) {
	query.Set("limit", "250")
	list, err := fetch[corev1.PodList](ctx, c, request{
		path: objectPath{Resource: pods, namespace: namespace}.path(), query: query,
	})
	slices.SortStableFunc(list.Items, func(a, b corev1.Pod) int {
		return cmp.Or(cmp.Compare(len(failing(b)), len(failing(a))), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
	return list.Items, list.Continue != "", err
}

// podSelector reads a workload's label selector, or a Service's plain one.
func podSelector(o *object) string {
	fields := entries(o, "spec", "selector")
	if fields["matchLabels"] == nil && fields["matchExpressions"] == nil {
		fields = map[string]any{"matchLabels": fields}
	}
	var written metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &written) != nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return ""
	}
	return selector.String()
}

func statuses(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// failing lists the containers that have run, are not ready and did not simply finish.
func failing(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.DeleteFunc(statuses(pod), func(s corev1.ContainerStatus) bool {
		neverRan := s.State.Waiting != nil && s.RestartCount == 0 && s.LastTerminationState.Terminated == nil
		return s.Ready || neverRan || s.State.Terminated != nil && s.State.Terminated.ExitCode == 0
	})
}

func likeliestContainer(pod corev1.Pod) string {
	if broken := failing(pod); len(broken) > 0 {
		return broken[0].Name
	}
	if chosen := pod.Annotations["kubectl.kubernetes.io/default-container"]; chosen != "" ||
		len(pod.Spec.Containers) == 0 {
		return chosen
	}
	return pod.Spec.Containers[0].Name
}
