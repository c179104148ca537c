package kubetool

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/platform/fault"
)

// Precondition is what a plan takes for granted of one object: that it is unchanged, and may be written. Its digest
// would confirm a guess at a Secret, so it is secret too.
type Precondition struct {
	Path   string       `json:"path"`
	Digest []byte       `json:"digest"`
	Write  reviewedCall `json:"write"`
}

// reviewedCall is the resourceAttributes of a SelfSubjectAccessReview.
type reviewedCall struct {
	Verb        string `json:"verb"`
	Group       string `json:"group"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource"`
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
}

// Preconditions lists those of the plan.
func (p *Plan) Preconditions() []Precondition {
	preconditions := make([]Precondition, len(p.steps))
	for i, s := range p.steps {
		digest := content(s.live)
		preconditions[i] = Precondition{Path: s.where.path(), Digest: digest[:], Write: reviewedCall{
			Verb: "patch", Group: s.where.Group, Resource: s.where.Plural, Subresource: s.subresource,
			Namespace: s.where.namespace, Name: s.where.name,
		}}
		if s.Action == Delete {
			preconditions[i].Write.Verb = "delete"
		}
	}
	return preconditions
}

// PreconditionFails reports that one is known to be false by now. A cluster that does not answer refutes none.
func (c *Client) PreconditionFails(ctx context.Context, preconditions []Precondition) bool {
	for _, precondition := range preconditions {
		holds, err := c.holds(housekeeping(ctx), precondition)
		if err != nil {
			return apierrors.IsForbidden(err) || fault.Is(err, fault.Forbidden)
		}
		if !holds {
			return true
		}
	}
	return false
}

func (c *Client) holds(ctx context.Context, precondition Precondition) (bool, error) {
	live, err := fetch[*object](ctx, c, request{path: precondition.Path})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, err
	}
	if digest := content(live); !bytes.Equal(digest[:], precondition.Digest) {
		return false, nil
	}
	attributes, err := json.Marshal(precondition.Write)
	if err != nil {
		return false, err
	}
	review, err := fetch[struct {
		Status struct {
			Allowed bool `json:"allowed"`
		} `json:"status"`
	}](ctx, c, request{
		method: http.MethodPost, path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", contentType: jsonType,
		body: []byte(`{"spec":{"resourceAttributes":` + string(attributes) + `}}`),
	})
	return review.Status.Allowed, err
}
