package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/workflow/report"
)

type recordingQuery struct {
	AccountID uuid.UUID `query:"account_id"`
	Cluster   string    `query:"cluster"`
	GrantID   uuid.UUID `query:"grant_id" doc:"A grant that was live when the shell opened"`
	Words     string    `query:"q" doc:"Words that it showed. Searching is audited"`
	Paged
}

type recordingList struct {
	Recordings []recording.Recording `json:"recordings"`
	More
}

type castQuery struct {
	ID  uuid.UUID `path:"id"`
	Raw bool      `query:"raw" doc:"Keeps titles, clipboard writes, links and all else that could drive your terminal"`
}

// Recordings adds the workspace's recordings, and one's own.
func (a *API) Recordings(recordings *recording.Service) {
	for _, prefix := range []string{workspace, "/me"} {
		route(a, op(http.MethodGet, prefix+"/recordings", "List recordings of shells, newest first"),
			func(ctx context.Context, c call, in *recordingQuery) (*body[recordingList], error) {
				filter := recording.Filter{Cluster: in.Cluster, GrantID: in.GrantID}
				if prefix != workspace {
					filter.AccountIDs = []uuid.UUID{c.ID}
				} else if in.AccountID != uuid.Nil {
					filter.AccountIDs = []uuid.UUID{in.AccountID}
				}
				page, err := recordings.Search(ctx, c.Actor, c.Now, filter, in.Words, in.request())
				return answer(recordingList{page.Items, More{page.Next}}, err)
			})
		route(a, op(http.MethodGet, prefix+"/recordings/{id}/cast", "Download a recording as asciicast v2"),
			func(ctx context.Context, c call, in *castQuery) (*huma.StreamResponse, error) {
				tape, err := recordings.Open(ctx, c.Actor, c.Now, in.ID, true)
				if err != nil {
					return nil, err
				}
				return a.download(report.Cast(ctx, tape, in.Raw), nil)
			})
	}
}
