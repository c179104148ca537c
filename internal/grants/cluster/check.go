package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Problem is the check that a cluster failed. Its message, cluster.problem.<name>, says how to mend it.
type Problem string

// The checks, in the order that they run.
const (
	ConnectorAway     Problem = "connector"
	Unreachable       Problem = "connect"
	Untrusted         Problem = "certificate"
	CredentialRefused Problem = "credential"
	CannotImpersonate Problem = "impersonate"
	IdentityLost      Problem = "identity"
	OtherCluster      Problem = "other_cluster"
	CannotBind        Problem = "bindings"
)

// Fault says how to mend the problem. context is the kubeconfig's, for a direct cluster.
func (p Problem) Fault(via Connection, context, detail string) *fault.Error {
	message := "cluster.problem." + string(p)
	if via == ViaConnector && p != IdentityLost {
		message = "connector.problem." + string(p)
	}
	return fault.Field("kubeconfig", message, fault.Args{Name: context, Detail: detail})
}

const checkTimeout = 10 * time.Second

type health struct {
	problem     Problem
	detail      string
	version     string
	fingerprint string
	namespaces  []string
	awayFor     time.Duration // how long ago the last connector left
}

// check takes the fingerprint that the cluster should have, or "" for any.
func check(ctx context.Context, conn *upstream.Conn, id uuid.UUID, expected string, limit ceiling.Ceiling) health {
	found := identify(ctx, conn, id, expected)
	if found.problem != "" {
		return found
	}
	return found.withRights(ctx, conn, id, limit)
}

// identify makes sure that it is safe to forward: the cluster sees who calls, and is the one that is meant.
func identify(ctx context.Context, conn *upstream.Conn, id uuid.UUID, expected string) health {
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
	if err != nil {
		if lacks := binding.CanManage(ctx, conn, id, ceiling.Ceiling{}); lacks != nil {
			return failing(CannotBind, lacks)
		}
		return failing(CannotBind, err)
	} else if expected != "" && fingerprint != expected {
		return health{problem: OtherCluster}
	}
	return health{version: input.Excerpt(info.GitVersion), fingerprint: fingerprint}
}

// withRights goes on to check that bindings can be kept, and reads the namespaces.
func (h health) withRights(ctx context.Context, conn *upstream.Conn, id uuid.UUID, limit ceiling.Ceiling) health {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err := binding.CanManage(ctx, conn, id, limit); err != nil {
		return failing(CannotBind, err)
	}
	// The namespaces only fill a pick list, so a credential that may not list them is still good.
	seen, _ := upstream.List[metav1.PartialObjectMetadata](ctx, conn, "/api/v1/namespaces")
	h.namespaces = slices.DeleteFunc(
		paging.Map(seen, func(n metav1.PartialObjectMetadata) string { return input.Excerpt(n.Name) }), limit.Denies)
	return h
}

func failing(problem Problem, err error) health {
	if away, ok := errors.AsType[*tunnel.NoConnectorError](err); ok {
		return health{problem: ConnectorAway, awayFor: time.Since(cmp.Or(away.Since, time.Now()))}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		problem = Untrusted
	case apierrors.IsUnauthorized(err):
		problem = CredentialRefused
	case errors.Is(err, binding.ErrIdentityLost):
		problem = IdentityLost
	case errors.Is(err, context.DeadlineExceeded):
		problem = Unreachable
	}
	return health{problem: problem, detail: input.Clip(err.Error(), 400)}
}

// withholds says whether the gateway must now forward nothing. Most failures prove nothing either way.
func (h health) withholds(before bool) bool {
	return h.problem == IdentityLost || h.problem == OtherCluster || before && h.problem != ""
}
