package receipt

import (
	"net/http"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/audit"
)

// kind is which of a receipt's lists an event is on.
type kind string

const (
	unlisted kind = ""
	change   kind = "change"
	lasting  kind = "lasting" // a change that may outlive the grant
	secret   kind = "secret"
	shell    kind = "shell"
)

// Risk is a way in which something may outlive a grant. What to do about each is the message receipt.risk.<name>.
type Risk string

// The risks.
const (
	Token          Risk = "token"
	TokenSecret    Risk = "token_secret"
	Certificate    Risk = "certificate"
	Binding        Risk = "binding"
	ServiceAccount Risk = "service_account"
	SecretRead     Risk = "secret"
	Workload       Risk = "workload"
)

// failed holds for a call that did nothing for certain. One with no answer, or that ended in the server's error, may
// have done what it asked.
func failed(e audit.Event) bool {
	return e.Status >= http.StatusMultipleChoices && e.Status < audit.StatusAbandoned
}

// reads holds for a call that changes nothing. A review is a question, though it is sent as a create.
func reads(e audit.Event) bool {
	return slices.Contains([]string{"get", "list", "watch", "portforward"}, e.Operation) || e.DryRun || isReview(e)
}

func isReview(e audit.Event) bool {
	return e.APIGroup == "authorization.k8s.io" || e.APIGroup == "authentication.k8s.io"
}

// isCurfews holds for a call that neither the person nor their agent asked for.
func isCurfews(e audit.Event) bool {
	return e.Purpose == audit.Check || e.Purpose == audit.Housekeeping
}

// verbOf is what a call did. A server-side apply is sent as a patch, and a binding can be made by an update.
func verbOf(e audit.Event) string {
	if (e.Operation == "patch" || e.Operation == "update") && e.Status == http.StatusCreated {
		return "create"
	}
	return e.Operation
}

func kindOf(e audit.Event) kind {
	switch {
	case e.Action != audit.KubeRequest || failed(e) || isCurfews(e):
		return unlisted
	case e.Operation == "exec" || e.Operation == "attach":
		return shell
	case riskOf(e) == SecretRead && reads(e):
		return secret
	case reads(e):
		return unlisted
	case riskOf(e) != "":
		return lasting
	}
	return change
}

// riskOf is "" for a call that leaves no way in behind.
func riskOf(e audit.Event) Risk {
	writes := !reads(e) && slices.Contains([]string{"create", "update", "patch"}, e.Verb)
	makes := writes && (e.Verb == "create" || e.Status == http.StatusCreated)
	switch target := e.Target(); {
	case e.Purpose != "": // no value was shown, or it only put back what was there before
		return ""
	case e.TokenSecret && makes:
		return TokenSecret
	case target == "secrets" && reads(e) && e.Verb != "create": // even a dry run of a patch answers with the values
		return SecretRead
	case target == "secrets" && e.Verb == "patch" && e.Status == http.StatusOK && e.Agent == "": // an agent's are masked
		return SecretRead
	case target == "serviceaccounts/token" && writes:
		return Token
	case target == "certificatesigningrequests.certificates.k8s.io/approval" && writes:
		return Certificate
	case e.APIGroup == "rbac.authorization.k8s.io" && strings.HasSuffix(e.Resource, "rolebindings") && writes:
		return Binding
	case target == "serviceaccounts" && makes:
		return ServiceAccount
	case target == "pods/ephemeralcontainers" && writes, makes && slices.Contains([]string{
		"pods", "replicationcontrollers", "deployments.apps", "statefulsets.apps", "daemonsets.apps", "replicasets.apps",
		"jobs.batch", "cronjobs.batch",
	}, target):
		return Workload
	}
	return ""
}
