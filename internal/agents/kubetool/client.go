// Package kubetool is what an agent's tools do in a cluster, for built-in resources and CRDs alike. It speaks
// JSON over the transport that it is given, and decides nothing about access. No Secret's value leaves it,
// except through ReadSecret.
//
// It uses none of client-go's clients: their schemes would be registered at every start of the binary,
// which kubectl runs for each command.
package kubetool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/platform/fault"
)

const (
	maxAnswer   = 16 << 20
	maxWarnings = 10
	jsonType    = "application/json"
)

// Client is one tool call's way to a cluster. A refusal by the cluster is an *apierrors.StatusError.
type Client struct {
	Transport http.RoundTripper
	Catalogs  *Catalogs
	ClusterID uuid.UUID
	// Manager is the name under which its writes own fields.
	Manager string
	// Departed, if set, reports a manager that will never write again, whose fields an apply takes without force.
	Departed func(manager string) bool
	// Scopes are those of the caller's grants. They supply the namespace when a call names none.
	Scopes []string
	// Warnings gathers the cluster's own, such as of a deprecated API.
	Warnings []string

	cleanupWarnings int // how many answers said that clean-up will delete their object
}

type request struct {
	method, path        string
	query               url.Values
	accept, contentType string
	body                []byte
	reveals             bool // the caller is given a Secret's values
}

var secretsPath = regexp.MustCompile(`^/api/v1/(namespaces/[^/]+/)?secrets(/|$)`)

func (r request) concealsSecrets() bool {
	return r.method == "" && !r.reveals && secretsPath.MatchString(r.path)
}

// checking and housekeeping keep a request from counting as something that the caller did.
func checking(ctx context.Context) context.Context { return audit.WithPurpose(ctx, audit.Check) }

func housekeeping(ctx context.Context) context.Context {
	return audit.WithPurpose(ctx, audit.Housekeeping)
}

func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	if audit.PurposeOf(ctx) == "" && r.concealsSecrets() {
		ctx = audit.WithPurpose(ctx, audit.Concealed)
	}
	address := url.URL{Scheme: "https", Host: "cluster", Path: r.path, RawQuery: r.query.Encode()}
	out, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("User-Agent", AgentManager)
	out.Header.Set("Accept", r.accept+jsonType)
	if r.contentType != "" {
		out.Header.Set("Content-Type", r.contentType)
	}
	response, err := c.Transport.RoundTrip(out)
	if err != nil {
		return nil, slowIfLate(ctx, err)
	}
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"]) // a malformed one is no reason to fail
	for _, warning := range warnings {
		if len(c.Warnings) < maxWarnings && !slices.Contains(c.Warnings, warning.Text) {
			c.Warnings = append(c.Warnings, warning.Text)
		}
	}
	if response.Header.Get(cleanup.WarningHeader) != "" {
		c.cleanupWarnings++
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	var status metav1.Status
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&status) != nil || status.Kind != "Status" {
		status = metav1.Status{Code: int32(response.StatusCode), Message: response.Status}
	}
	return nil, &apierrors.StatusError{ErrStatus: status}
}

func fetch[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxAnswer+1))
	switch {
	case err != nil:
		return answer, slowIfLate(ctx, errBroken)
	case len(data) > maxAnswer:
		return answer, fault.New(fault.Upstream, "tool.answer_too_large")
	case utiljson.Unmarshal(data, &answer) != nil:
		return answer, errBroken
	}
	return answer, nil
}

var errBroken = fault.New(fault.Upstream, "tool.answer_broken")

// slowIfLate keeps a deadline from reading as the database's, as it would in any other part of Curfew.
func slowIfLate(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fault.New(fault.Upstream, "tool.slow")
	}
	return err
}
