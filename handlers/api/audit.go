package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/fault"
)

// AuditFilter is embedded in the inputs that read the audit.
type AuditFilter struct {
	Action    string    `query:"action"`
	AccountID uuid.UUID `query:"account_id" doc:"Events by this account, or about it"`
	Account   string    `query:"account" doc:"The same for every account that has had this address, with its invitations"`
	Cluster   string    `query:"cluster"`
	Since     time.Time `query:"since" doc:"Inclusive"`
	Until     time.Time `query:"until" doc:"Exclusive"`
	Namespace string    `query:"namespace"`
	Verb      string    `query:"verb" doc:"Matches operation, so a shell is exec or attach"`
	Resource  string    `query:"resource" doc:"Such as secrets, deployments.apps or pods/log"`
	Name      string    `query:"name"`
	GrantID   uuid.UUID `query:"grant_id" doc:"The grant's own changes, and the calls that could have come under it"`
	Outcome   string    `query:"outcome" doc:"allowed or refused"`
	Discovery bool      `query:"discovery" default:"true" doc:"false leaves out the calls with which clients learn the API"`
}

func (f AuditFilter) read(ctx context.Context, c call, accounts *account.Service) (audit.Filter, error) {
	filter := audit.Filter{
		Action: f.Action, Handle: f.Account, Cluster: f.Cluster, Since: f.Since, Until: f.Until, Namespace: f.Namespace,
		Verb: f.Verb, Resource: f.Resource, Name: f.Name, GrantID: f.GrantID, Outcome: f.Outcome, HideDiscovery: !f.Discovery,
	}
	var err error
	switch {
	case f.AccountID != uuid.Nil && f.Account != "":
		err = fault.Field("account", "audit.one_account")
	case f.Account != "":
		filter.AccountIDs, err = accounts.EverNamed(ctx, c.Actor, f.Account)
	case f.AccountID != uuid.Nil:
		filter.AccountIDs = []uuid.UUID{f.AccountID}
	}
	return filter, err
}

type auditQuery struct {
	AuditFilter
	Paged
}

type eventList struct {
	Events []audit.Event `json:"events"`
	More
}

type feedQuery struct {
	After string `query:"after" doc:"next of the answer before. Without it the feed starts at the oldest event, and with now at the end"`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"500"`
}

type feed struct {
	Events []seal.SealedEvent `json:"events"`
	Next   string             `json:"next"`
}

type oneVerification struct {
	Verification *seal.Verification `json:"verification"`
}

type oneSink struct {
	Sink *sink.Sink `json:"sink,omitempty" doc:"Absent when none is set"`
}

// Audit adds the workspace's audit, and the ways to take it elsewhere.
func (a *API) Audit(events *audit.Service, accounts *account.Service, seals *seal.Service, sinks *sink.Service) {
	route(a, op(http.MethodGet, workspace+"/audit", "List audit events, newest first"),
		func(ctx context.Context, c call, in *auditQuery) (*body[eventList], error) {
			filter, err := in.read(ctx, c, accounts)
			if err != nil {
				return nil, err
			}
			page, err := events.List(ctx, c.Actor, filter, in.request())
			return answer(eventList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodGet, workspace+"/audit/feed", "Follow the sealed events, oldest first"),
		func(ctx context.Context, c call, in *feedQuery) (*body[feed], error) {
			stretch, err := seals.Feed(ctx, c.Actor, in.After, in.Limit)
			return answer(feed{stretch.Events, strconv.FormatInt(stretch.End, 10)}, err)
		})
	route(a, op(http.MethodGet, workspace+"/audit/checkpoint", "Get the newest seal, to keep elsewhere"),
		func(ctx context.Context, c call, _ *none) (*servedFile, error) {
			text, err := seals.Checkpoint(ctx, c.Actor)
			return &servedFile{"text/plain; charset=utf-8", []byte(text)}, err
		})
	showVerification := func(ctx context.Context, c call, _ *none) (*body[oneVerification], error) {
		if err := c.MayReadAll(); err != nil {
			return nil, err
		}
		last, err := seal.LastVerification(ctx, a.db, c.Actor)
		return answer(oneVerification{last}, err)
	}
	const verification = workspace + "/audit/verification"
	route(a, op(http.MethodGet, verification, "Show the outcome of the last verification"), showVerification)
	route(a, op(http.MethodPost, verification, "Verify the log now, in the background"),
		func(ctx context.Context, c call, _ *none) (*body[oneVerification], error) {
			if err := seals.VerifySoon(ctx, c.Actor, c.Now); err != nil {
				return nil, err
			}
			return showVerification(ctx, c, nil)
		})
	showSink := func(ctx context.Context, c call, _ *none) (*body[oneSink], error) {
		found, err := sinks.Get(ctx, c.Actor)
		return answer(oneSink{found}, err)
	}
	route(a, op(http.MethodGet, workspace+"/audit/sink", "Show the sink's host, its lag and its last error"), showSink)
	route(a, op(http.MethodPut, workspace+"/audit/sink", "Set where events are posted"),
		func(ctx context.Context, c call, in *body[sink.Target]) (*body[oneSink], error) {
			if err := sinks.Set(ctx, c.Actor, c.Now, in.Body); err != nil {
				return nil, err
			}
			return showSink(ctx, c, nil)
		})
	route(a, op(http.MethodDelete, workspace+"/audit/sink", "Remove the sink"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, sinks.Delete(ctx, c.Actor, c.Now)
		})
}
