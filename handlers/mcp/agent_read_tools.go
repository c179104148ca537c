package mcp

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	defaultRows = 100
	maxRows     = 500
)

func (a *Agent) addReadTools() {
	addClusterTool(a, reads("list_api_resources", "List kinds of object",
		"Lists the kinds of object that a cluster serves, custom ones included, like kubectl api-resources."),
		listAPIResources)
	addClusterTool(a, reads("list_resources", "List objects",
		"Lists objects of any kind as a table, like kubectl get. With a grant on the whole cluster, "+
			"namespace * lists all namespaces."), listResources)
	addClusterTool(a, reads("get_resource", "Read an object",
		"Gives one object of any kind as YAML. A Secret's values are hidden."), getResource)
	addClusterTool(a, reads("describe", "Describe an object",
		"Like kubectl describe, and the first call to make about something that is failing. For a workload it adds its "+
			"revisions, its pods, why their containers last stopped, and their events."), a.describe)
	addClusterTool(a, reads("rollout_history", "List revisions",
		"Lists the revisions of a Deployment, StatefulSet or DaemonSet, like kubectl rollout history."), rolloutHistory)
	addClusterTool(a, reads("get_logs", "Read logs",
		"Gives the end of a container's log. For a workload, it picks the pod and the container most likely at fault."),
		getLogs)
	addClusterTool(a,
		reads("get_events", "List events", "Lists the events of a namespace or of one object, newest first."), getEvents)
	addClusterTool(a, reads("rollout_status", "Check a rollout",
		"Says how far the rollout of a Deployment, StatefulSet, DaemonSet or similar kind has come. It does not wait."),
		rolloutStatus)
	addClusterTool(a, reads("read_secret", "Read a Secret's values",
		"Gives a Secret's decoded values. It works only if the user allowed it when they consented. Ask "+
			"for one key when that is enough."), readSecret)
}

type apiResourcesArguments struct {
	onCluster
	Filter string `json:"filter,omitempty" jsonschema:"Part of a name, a kind or a group, such as cert-manager"`
}

func listAPIResources(ctx context.Context, c *call, in apiResourcesArguments) (string, error) {
	all, err := c.kube.Resources(ctx)
	if err != nil {
		return "", err
	}
	var rows [][]string
	for _, r := range all {
		if strings.Contains(strings.Join(append([]string{r.Name(), strings.ToLower(r.Kind)}, r.ShortNames...), "\n"),
			input.Fold(in.Filter)) {
			rows = append(rows, []string{
				r.Name(), strings.Join(r.ShortNames, ","), r.APIVersion(), r.Kind, strconv.FormatBool(r.Namespaced),
			})
		}
	}
	if len(rows) == 0 {
		return "None found.", nil
	}
	return bounded(table([]string{"RESOURCE", "SHORT", "APIVERSION", "KIND", "NAMESPACED"}, rows), "Give a filter."), nil
}

type listArguments struct {
	onResource
	LabelSelector string `json:"label_selector,omitempty" jsonschema:"Such as app=web"`
	FieldSelector string `json:"field_selector,omitempty" jsonschema:"Such as status.phase!=Running"`
	Wide          bool   `json:"wide,omitempty" jsonschema:"More columns"`
	Limit         int    `json:"limit,omitempty" jsonschema:"Rows in a page: 100 by default, 500 at most"`
	Cursor        string `json:"cursor,omitempty" jsonschema:"From the page before"`
}

func listResources(ctx context.Context, c *call, in listArguments) (string, error) {
	limit := cmp.Or(in.Limit, defaultRows)
	if err := input.Between("limit", limit, 1, maxRows); err != nil {
		return "", err
	}
	page, err := c.kube.List(ctx, kubetool.Listing{
		Resource: in.Resource, Namespace: in.Namespace, LabelSelector: in.LabelSelector, FieldSelector: in.FieldSelector,
		Cursor: strings.TrimSpace(in.Cursor), Limit: limit, Wide: in.Wide,
	})
	if err != nil {
		return "", err
	} else if len(page.Rows) == 0 && page.Next == "" {
		return "None found.", nil
	}
	lines := table(page.Columns, page.Rows)
	shown := len(fit(lines))
	if shown == len(lines) && page.Next != "" { // after a cut, the cursor would skip the rows that were left out
		return strings.Join(fit(lines), "") + "[There are more. Repeat the call with cursor: " + page.Next + " ]", nil
	}
	return bounded(lines, fmt.Sprintf("Repeat the call with limit %d.", max(shown-1, 1))), nil
}

type getArguments struct {
	onObject
	FromLine int `json:"from_line,omitempty" jsonschema:"To read on after an answer that was cut"`
}

func getResource(ctx context.Context, c *call, in getArguments) (string, error) {
	text, err := c.kube.Get(ctx, in.ref())
	if err != nil {
		return "", err
	}
	lines, from := splitLines(text), cmp.Or(in.FromLine, 1)
	if err := input.Between("from_line", from, 1, len(lines)); err != nil {
		return "", err
	}
	rest := lines[from-1:]
	return bounded(rest, fmt.Sprintf("It has %d lines; read on with from_line %d.", len(lines), from+len(fit(rest)))), nil
}

type eventsArguments struct {
	inNamespace
	Resource     string `json:"resource,omitempty" jsonschema:"Only those about this kind of object, or about one: deploy/web"`
	Name         string `json:"name,omitempty" jsonschema:"Only those about objects of this name"`
	WarningsOnly bool   `json:"warnings_only,omitempty" jsonschema:"Leave out those of type Normal"`
	Limit        int    `json:"limit,omitempty" jsonschema:"100 by default, 500 at most"`
}

func (a eventsArguments) ref() kubetool.Ref {
	return kubetool.Ref{Resource: a.Resource, Namespace: a.Namespace, Name: a.Name}
}

func getEvents(ctx context.Context, c *call, in eventsArguments) (string, error) {
	limit := cmp.Or(in.Limit, defaultRows)
	if err := input.Between("limit", limit, 1, maxRows); err != nil {
		return "", err
	}
	events, complete, err := c.kube.Events(ctx, in.ref(), in.WarningsOnly)
	if err != nil {
		return "", err
	} else if len(events) == 0 {
		return "No events. A cluster usually keeps them for an hour.", nil
	}
	const narrow = "Narrow them with resource, name or warnings_only."
	text := bounded(eventTable(events[:min(len(events), limit)]), narrow)
	if !complete {
		text += fmt.Sprintf("[Cut: only %d events were read, so newer ones may be missing. %s]",
			kubetool.MaxEventsRead, narrow)
	} else if len(events) > limit {
		text += fmt.Sprintf("[Cut: the newest %d of %d. %s]", limit, len(events), narrow)
	}
	return text, nil
}

func eventTable(events []kubetool.Event) []string {
	var rows [][]string
	for _, e := range events {
		rows = append(rows, []string{timestamp(e.At), e.Type, e.Reason, e.Object, strconv.Itoa(int(e.Count)), e.Message})
	}
	return table([]string{"LAST SEEN", "TYPE", "REASON", "OBJECT", "COUNT", "MESSAGE"}, rows)
}

type secretArguments struct {
	inNamespace
	Name string `json:"name" jsonschema:"The Secret's name"`
	Key  string `json:"key,omitempty" jsonschema:"Only this value"`
}

func (a secretArguments) ref() kubetool.Ref {
	return kubetool.Ref{Resource: "secrets", Namespace: a.Namespace, Name: a.Name}
}

func readSecret(ctx context.Context, c *call, in secretArguments) (string, error) {
	if !c.session.Secrets {
		return "", fault.New(fault.Forbidden, "agent.no_secrets")
	}
	values, err := c.kube.ReadSecret(ctx, in.Namespace, in.Name, in.Key)
	if err != nil {
		return "", err
	} else if len(values) == 0 {
		return "The Secret has no values.", nil
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if value := values[key]; utf8.Valid(value) {
			lines = append(lines, fmt.Sprintf("%s: %q\n", key, value))
		} else {
			lines = append(lines, key+" (binary, in base64): "+base64.StdEncoding.EncodeToString(value)+"\n")
		}
	}
	return bounded(lines, "Ask for one key."), nil
}
