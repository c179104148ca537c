package kubetool

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// MaxEventsRead bounds a search for the newest events, which a cluster cannot sort by time.
const MaxEventsRead = 5000

var events = Resource{Version: "v1", Plural: "events", Namespaced: true}

// Event is something that happened to an object.
type Event struct {
	At                            time.Time
	Type, Reason, Object, Message string
	Count                         int32
}

// Events reads those of a namespace, newest first. ref may narrow them to a kind, a name or both.
// complete is false if there were more than MaxEventsRead.
func (c *Client) Events(ctx context.Context, ref Ref, warningsOnly bool) (found []Event, complete bool, err error) {
	about, name := fields.Set{}, strings.TrimSpace(ref.Name)
	if ref.namesKind() {
		var resource Resource
		resource, name, err = c.named(ctx, ref)
		if err != nil {
			return nil, false, err
		}
		about["involvedObject.kind"] = resource.Kind
	}
	if name != "" {
		about["involvedObject.name"] = name
	}
	if warningsOnly {
		about["type"] = corev1.EventTypeWarning
	}
	where, err := c.collection(events, ref.Namespace)
	if err != nil {
		return nil, false, err
	}
	return c.events(ctx, where, about)
}

func (c *Client) events(
	ctx context.Context, where objectPath, about fields.Set,
) (found []Event, complete bool, err error) {
	for next := ""; !complete && len(found) < MaxEventsRead; complete = next == "" {
		page, err := fetch[corev1.EventList](ctx, c, request{
			path: where.path(), query: url.Values{
				"fieldSelector": {about.AsSelector().String()}, "limit": {"1000"}, "continue": {next},
			},
		})
		if err != nil {
			return nil, false, err
		}
		for _, e := range page.Items {
			found = append(found, eventOf(e, where.namespace == ""))
		}
		next = page.Continue
	}
	slices.SortStableFunc(found, func(a, b Event) int { return b.At.Compare(a.At) })
	return found, complete, nil
}

// eventOf copes with both events APIs, which keep the time and the count in different fields.
func eventOf(e corev1.Event, acrossNamespaces bool) Event {
	event := Event{
		At: e.CreationTimestamp.Time, Type: e.Type, Reason: e.Reason, Message: e.Message, Count: max(e.Count, 1),
		Object: strings.ToLower(e.InvolvedObject.Kind) + "/" + e.InvolvedObject.Name,
	}
	switch {
	case e.Series != nil:
		event.At, event.Count = e.Series.LastObservedTime.Time, e.Series.Count
	case !e.LastTimestamp.IsZero():
		event.At = e.LastTimestamp.Time
	case !e.EventTime.IsZero():
		event.At = e.EventTime.Time
	}
	if acrossNamespaces {
		event.Object = path.Join(e.InvolvedObject.Namespace, event.Object)
	}
	return event
}
