package gateway

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/kube/binding"
)

// writeBinding refuses a binding that would name one of Curfew's users or groups, and so give access that no grant
// does. A dry run shows the result, whatever the encoding or the kind of patch.
func (t *tracked) writeBinding() (*http.Response, *Refusal) {
	x := t.exchange
	if t.mediaType() == string(types.JSONPatchType) && couldBindCurfew(t.body) {
		return nil, &Refusal{Reason: BindsCurfew}
	}
	trial, result, refusal := t.dryRun(x.stateAtOpen.groups...)
	if refusal != nil || trial.StatusCode >= http.StatusMultipleChoices {
		return trial, refusal
	}
	proposed, err := cleanup.Classify(t.made.Resource, "", result)
	switch {
	case err != nil:
		return nil, &Refusal{Reason: StrayAnswer, Cause: err}
	case slices.ContainsFunc(proposed.Subjects, binding.IsCurfews):
		return nil, &Refusal{Reason: BindsCurfew}
	case !isTrackable(proposed.Name):
		return nil, &Refusal{Reason: BindingName}
	}
	t.made.Object = proposed
	if x.Request.dryRun {
		t.warnOfDryRun(trial)
		return trial, nil
	}
	if trial.StatusCode == http.StatusCreated {
		return t.create()
	}
	return t.changeBinding()
}

// isTrackable holds for a name that the audit and clean-up store as it is. RBAC takes any bytes and any length, and
// JSON shows invalid UTF-8 as U+FFFD.
func isTrackable(name string) bool {
	return clip(name) == name && !strings.ContainsRune(name, utf8.RuneError)
}

// changeBinding follows a binding that was made for a ServiceAccount and is now given to a person, or the other way.
// It is marked for clean-up before the call, and unmarked only once the call has succeeded.
func (t *tracked) changeBinding() (*http.Response, *Refusal) {
	x := t.exchange
	t.made.Label, t.made.Grants = t.made.Resource+"/"+t.made.Name, x.stateAtOpen.liveGrantIDs()
	var grants []uuid.UUID
	if t.made.Removable {
		var err error
		grants, err = cleanup.SetRemovable(x.ctx, t.gateway.trail.DB, t.made)
		if err != nil {
			return nil, &Refusal{Reason: NoDatabase, Cause: err}
		}
	}
	response, refusal := forward(t.conn, t.request(x.ctx), x.Request)
	if refusal != nil || response.StatusCode != http.StatusOK {
		return response, refusal
	}
	if !t.made.Removable {
		_, _ = cleanup.SetRemovable(x.ctx, t.gateway.trail.DB, t.made) // clean-up looks at the binding before it deletes
	} else if grants != nil {
		t.warn(response, grants)
	}
	return response, nil
}

// couldBindCurfew holds for a JSON patch that could leave one of Curfew's names among the subjects although its dry
// run does not, because the binding can be changed in between. The API server minds letter case in a patch's keys, as
// this decoder does.
func couldBindCurfew(patch []byte) bool {
	var operations []struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	if utiljson.Unmarshal(patch, &operations) != nil {
		return json.Valid(patch) // the cluster may read more of it than this does
	}
	for _, operation := range operations {
		if operation.Op == "test" || strings.HasPrefix(operation.Path, "/metadata/") {
			continue
		}
		if operation.Op == "copy" || operation.Op == "move" || holdsCurfewsName(operation.Value) {
			return true
		}
	}
	return false
}

func holdsCurfewsName(value json.RawMessage) bool {
	tokens := json.NewDecoder(bytes.NewReader(value))
	tokens.UseNumber()
	for {
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		if text, isText := token.(string); isText && binding.IsCurfews(rbacv1.Subject{Name: text}) {
			return true
		}
	}
}
