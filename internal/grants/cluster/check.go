package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Problem is the check that a cluster failed. Its message, cluster.problem.<name>, says how to mend it.
type Problem string

// The checks, in the order that they run.
const (
	Unreachable       Problem = "connect"
	Untrusted         Problem = "certificate"
	CredentialRefused Problem = "credential"
	CannotImpersonate Problem = "impersonate"
	IdentityLost      Problem = "identity"
	OtherCluster      Problem = "other_cluster"
	CannotBind        Problem = "bindings"
)

const checkTimeout = 10 * time.Second

type health struct {
	problem     Problem
	detail      string
	version     string
	fingerprint string
	namespaces  []string
}

// check takes the fingerprint that the cluster should have, or "" for any.
func check(ctx context.Context, conn *upstream.Conn, id uuid.UUID, expected string) health {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	info, err := upstream.Get[version.Info](ctx, conn, "/version")
	if err != nil {
		return failing(Unreachable, err)
	}
	if err := binding.CanImpersonate(ctx, conn, id); err != nil {
		return failing(CannotImpersonate, err)
	}
	fingerprint, err := binding.Fingerprint(ctx, conn)
	if err == nil && expected != "" && fingerprint != expected {
		return health{problem: OtherCluster}
	}
	if err := cmp.Or(binding.CanManage(ctx, conn), err); err != nil {
		return failing(CannotBind, err)
	}
	// The namespaces only fill a pick list, so a credential that may not list them is still good.
	seen, _ := upstream.Get[metav1.PartialObjectMetadataList](ctx, conn, "/api/v1/namespaces?limit=500")
	return health{
		version: input.Excerpt(info.GitVersion), fingerprint: fingerprint,
		namespaces: paging.Map(seen.Items, func(n metav1.PartialObjectMetadata) string { return input.Excerpt(n.Name) }),
	}
}

func failing(problem Problem, err error) health {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		problem = Untrusted
	} else if apierrors.IsUnauthorized(err) {
		problem = CredentialRefused
	} else if errors.Is(err, binding.ErrIdentityLost) {
		problem = IdentityLost
	} else if errors.Is(err, context.DeadlineExceeded) {
		problem = Unreachable
	}
	return health{problem: problem, detail: input.Clip(err.Error(), 400)}
}

// withholds says whether the gateway must now forward nothing. Most failures prove nothing either way.
func (h health) withholds(before bool) bool {
	return h.problem == IdentityLost || h.problem == OtherCluster || before && h.problem != ""
}
