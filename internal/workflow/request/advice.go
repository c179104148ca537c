package request

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// usualLength is what `curfew request` asks for unless it is told otherwise.
const usualLength = time.Hour

// Advice is the request that cures a refusal.
type Advice struct {
	Remedy
	Form   string // the link to the form, filled in
	Renews bool   // asking again for the grant that was lost cures it too

	atOnce, inEmergency time.Duration // the most that an ordinary rule and an emergency rule give of it
	toAgent             bool
	aggregate           string // in place of a request: what an admin must add to the cluster
}

// Query fills in a request's form.
func (a Advice) Query() string {
	return url.Values{"cluster": {a.Cluster}, "role": {a.Role}, "namespace": {a.Namespace}}.Encode()
}

// Waits reports whether the cure is an ordinary request, which waits for an approval.
func (a Advice) Waits() bool { return a.Form != "" && a.atOnce+a.inEmergency == 0 }

// Sentence is English, like all else that kubectl prints.
func (a Advice) Sentence() string {
	if a.aggregate != "" {
		return a.aggregate
	}
	who, flags, wait := "you", "", "it needs an approval"
	if a.toAgent {
		who = "the user"
	}
	switch {
	case a.atOnce > 0:
		wait = "a rule gives it to " + who + " at once for up to " + input.FormatDuration(a.atOnce)
		if a.atOnce < usualLength {
			flags = " -d " + input.FormatDuration(a.atOnce)
		}
	case a.inEmergency > 0:
		wait = "an emergency rule gives it to you at once for up to " + input.FormatDuration(a.inEmergency) +
			", of which every admin is told"
		flags = " --emergency"
	}
	how := "run `curfew request --last" + flags + " -r REASON`"
	if a.toAgent {
		how = "call request_access, which a person must approve"
	}
	return fmt.Sprintf("the role %s on %s would allow this, and %s; %s",
		a.Role, locales.English.Scope(a.Namespace), wait, how)
}

// Line is Sentence with the link to the form, if a request would help.
func (a Advice) Line() string {
	if a.Form == "" {
		return a.Sentence()
	}
	return a.Sentence() + ", or open " + a.Form
}

// isCustom holds for an API group that Kubernetes does not serve itself. A custom one has a dot.
func isCustom(group string) bool {
	own, reserved := strings.CutSuffix(group, ".k8s.io")
	return strings.Contains(group, ".") && (!reserved || own == "gateway.networking" || own == "snapshot.storage")
}

// aggregation says how to let the built-in roles at a custom resource, which is no reason to hand out cluster-admin.
func aggregation(call upstream.Request) string {
	target := binding.Edit
	if call.Reads {
		target = binding.View
	}
	return fmt.Sprintf("no role covers the custom resource %q; an admin can add a ClusterRole that allows it, with the "+
		"label rbac.authorization.k8s.io/aggregate-to-%s=true", input.Excerpt(call.Resource+"."+call.APIGroup), target)
}

// callsOf gives a refused call and those that its kubectl command would go on to make. Many begin with a read, and
// advice on that alone would lead to a second refusal.
func callsOf(command string, refused upstream.Request) []upstream.Request {
	calls := []upstream.Request{refused}
	if !refused.Reads {
		return calls
	}
	then := func(verb, group, resource, subresource string) {
		calls = append(calls, upstream.RequestFromReview(authorizationv1.ResourceAttributes{
			Verb: verb, Group: group, Resource: resource, Subresource: subresource, Namespace: refused.Namespace,
		}))
	}
	same := func(verb, subresource string) {
		then(verb, refused.APIGroup, refused.Resource, subresource)
		calls[len(calls)-1].Name = refused.Name
	}
	command = strings.TrimPrefix(command, "kubectl ")
	switch {
	case command == "exec", command == "cp":
		then("create", "", "pods", "exec")
	case command == "attach":
		then("create", "", "pods", "attach")
	case command == "port-forward":
		then("create", "", "pods", "portforward")
	case command == "logs":
		then("get", "", "pods", "log")
	case command == "debug" && refused.Is("pods"):
		then("create", "", "pods", "attach")
		same("patch", "ephemeralcontainers")
	case command == "drain":
		then("create", "", "pods", "eviction")
		same("patch", "")
	case command == "expose":
		then("create", "", "services", "")
	case command == "autoscale":
		then("create", "autoscaling", "horizontalpodautoscalers", "")
	case command == "scale":
		same("patch", "scale")
	case command == "delete":
		same("delete", "")
	case command == "replace":
		same("update", "")
	case command == "apply":
		same("create", "")
		same("patch", "")
	case slices.Contains(patching, command), strings.HasPrefix(command, "set "):
		same("patch", "")
	}
	return calls
}

// patching are the commands that read an object and then patch it.
var patching = []string{
	"annotate", "cordon", "diff", "edit", "label", "patch", "taint", "uncordon",
	"rollout pause", "rollout restart", "rollout resume", "rollout undo",
}
