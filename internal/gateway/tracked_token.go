package gateway

import (
	"encoding/json"
	"net/http"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/kube/codec"
)

// mintToken binds a token that is made under a grant that cleans up to an empty Secret, and clean-up deletes that.
func (t *tracked) mintToken() (*http.Response, *Refusal) {
	x := t.exchange
	t.findAllowingGrants()
	if !t.made.Cleanup || t.made.Grants == nil {
		return t.mintLastingToken()
	}
	var wanted authenticationv1.TokenRequest
	if _, err := codec.Decode(t.structured(), &wanted); err != nil || wanted.Spec.BoundObjectRef != nil {
		return nil, &Refusal{Reason: BoundToken}
	}
	anchor := t.anchor()
	response, refusal := anchor.create()
	if refusal != nil || response.StatusCode != http.StatusCreated {
		return response, refusal
	}
	wanted.TypeMeta = metav1.TypeMeta{APIVersion: authenticationv1.SchemeGroupVersion.String(), Kind: "TokenRequest"}
	wanted.Spec.BoundObjectRef = &authenticationv1.BoundObjectReference{
		APIVersion: "v1", Kind: "Secret", Name: anchor.made.Name, UID: anchor.made.UID,
	}
	t.body, _ = json.Marshal(wanted) // it was just decoded
	t.out.Header.Set("Content-Type", codec.JSON)
	minted, refusal := forward(t.conn, t.request(x.ctx), x.Request)
	if refusal == nil && minted.StatusCode == http.StatusCreated {
		anchor.warn(minted, anchor.made.Grants)
	}
	return minted, refusal
}

// anchor is the call that makes the Secret, as the caller.
func (t *tracked) anchor() *tracked {
	q, anchor := t.exchange.Request, *t
	secret := corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, Type: cleanup.AnchorType,
		ObjectMeta: metav1.ObjectMeta{Name: "curfew-token-" + t.made.ID.String()},
	}
	anchor.body, _ = json.Marshal(secret) // strings always encode
	anchor.made.Resource, anchor.made.Label = "secrets", "serviceaccounts/"+clip(q.Name)+"/token"
	anchor.made.Object = cleanup.Object{ObjectMeta: secret.ObjectMeta, Removable: true}
	anchor.out = t.out.Clone(t.exchange.ctx)
	anchor.out.URL = t.conn.URL.JoinPath("api/v1/namespaces", q.Namespace, "secrets")
	anchor.out.URL.Path = "/" + strings.TrimPrefix(anchor.out.URL.Path, "/")
	anchor.out.Header.Set("Content-Type", codec.JSON)
	anchor.out.Header.Del("Audit-Id")
	return &anchor
}

// mintLastingToken notes when the token expires, so that the receipt can say when it is gone.
func (t *tracked) mintLastingToken() (*http.Response, *Refusal) {
	x, db := t.exchange, t.gateway.trail.DB
	response, answer, refusal := t.sendBuffered(t.request(x.ctx))
	var minted authenticationv1.TokenRequest
	if refusal != nil || response.StatusCode != http.StatusCreated || t.made.Grants == nil ||
		json.Unmarshal(answer, &minted) != nil {
		return response, refusal
	}
	t.made.Name, t.made.ExpiresAt = clip(x.Request.Name), &minted.Status.ExpirationTimestamp.Time
	if cleanup.RecordPending(x.ctx, db, t.made) == nil {
		_ = cleanup.Confirm(x.ctx, db, t.made) // without it the token reads as present while its ServiceAccount is
	}
	return response, nil
}
