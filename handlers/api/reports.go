package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/workflow/report"
)

type exportQuery struct {
	AuditFilter
	Format string `query:"format" default:"jsonl" doc:"jsonl or csv"`
}

// AccessQuestion is embedded in the inputs of the access report.
type AccessQuestion struct {
	Cluster string    `query:"cluster"`
	Since   time.Time `query:"since" required:"true" doc:"Inclusive"`
	Until   time.Time `query:"until" required:"true" doc:"Exclusive"`
}

type accessQuery struct {
	AccessQuestion
	Paged
}

type accessExportQuery struct {
	AccessQuestion
	CouldTake bool `query:"could_take" doc:"List who could have taken access under a rule instead"`
}

type accessList struct {
	Access []report.Access `json:"access"`
	report.Eligibility
	More
}

// Reports adds the audit's export and the access report.
func (a *API) Reports(reports *report.Service, accounts *account.Service) {
	route(a, op(http.MethodGet, workspace+"/audit/export", "Stream every audit event that matches"),
		func(ctx context.Context, c call, in *exportQuery) (*huma.StreamResponse, error) {
			filter, err := in.read(ctx, c, accounts)
			if err != nil {
				return nil, err
			}
			return a.download(reports.Export(ctx, c.Actor, filter, in.Format))
		})
	route(a, op(http.MethodGet, workspace+"/audit/access", "List who could do what in a period, who gave it and why"),
		func(ctx context.Context, c call, in *accessQuery) (*body[accessList], error) {
			page, err := reports.Access(ctx, c.Actor, report.Question(in.AccessQuestion), in.request())
			var eligible report.Eligibility
			if err == nil && in.Cursor == "" {
				eligible, err = reports.Eligibility(ctx, c.Actor, report.Question(in.AccessQuestion))
			}
			return answer(accessList{page.Items, eligible, More{page.Next}}, err)
		})
	route(a, op(http.MethodGet, workspace+"/audit/access/export", "The whole access report, as CSV"),
		func(ctx context.Context, c call, in *accessExportQuery) (*huma.StreamResponse, error) {
			if in.CouldTake {
				return a.download(reports.EligibleCSV(ctx, c.Actor, report.Question(in.AccessQuestion)))
			}
			return a.download(reports.AccessCSV(ctx, c.Actor, report.Question(in.AccessQuestion)))
		})
}

func (a *API) download(file report.File, err error) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", file.ContentType)
		ctx.SetHeader("Content-Disposition", "attachment; filename="+file.Name)
		if err := file.Write(ctx.BodyWriter()); err != nil {
			a.log.WarnContext(ctx.Context(), "download cut short", "error", err)
			panic(http.ErrAbortHandler) // so that half a file does not pass for a whole one
		}
	}}, err
}
