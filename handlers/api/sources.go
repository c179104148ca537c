package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/locales"
)

// source is a knowledge.Source with its failures in words.
type source struct {
	knowledge.Source
	Error string       `json:"error,omitempty" doc:"Why the last sync failed"`
	Files []failedFile `json:"failed_files" doc:"Those that the last sync could not read"`
}

type failedFile struct {
	Path  string `json:"path"`
	Error string `json:"error"`
	Kept  string `json:"kept,omitempty" doc:"The path under which its earlier version is served, if it was renamed"`
}

type oneSource struct {
	Source source `json:"source"`
}

type sourceList struct {
	Sources []source `json:"sources"`
}

func wordSource(found knowledge.Source) source {
	worded := source{Source: found, Files: paging.Map(found.FailedFiles, func(f knowledge.FailedFile) failedFile {
		return failedFile{f.Path, f.Fault().Error(), f.Kept}
	})}
	if found.Failure != "" {
		worded.Error = locales.English.T(found.Failure)
	}
	return worded
}

// Sources adds the git sources.
func (a *API) Sources(documents *knowledge.Service) {
	one := func(found knowledge.Source, err error) (*body[oneSource], error) {
		return answer(oneSource{wordSource(found)}, err)
	}
	route(a, op(http.MethodGet, workspace+"/sources", "List git sources"),
		func(ctx context.Context, c call, _ *none) (*body[sourceList], error) {
			all, err := documents.Sources(ctx, c.Actor)
			return answer(sourceList{paging.Map(all, wordSource)}, err)
		})
	route(a, op(http.MethodGet, workspace+"/sources/{id}", "Show a source and how its last sync went"),
		func(ctx context.Context, c call, in *byID) (*body[oneSource], error) {
			return one(documents.Source(ctx, c.Actor, in.ID))
		})
	route(a, creates(workspace+"/sources", "Add a git source and start its first sync; name and git_url are required"),
		func(ctx context.Context, c call, in *body[knowledge.SourceInput]) (*body[oneSource], error) {
			return one(documents.CreateSource(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodPatch, workspace+"/sources/{id}", "Change a source and sync it"),
		func(ctx context.Context, c call, in *bodyByID[knowledge.SourceInput]) (*body[oneSource], error) {
			return one(documents.UpdateSource(ctx, c.Actor, c.Now, in.ID, in.Body))
		})
	syncNow := op(http.MethodPost, workspace+"/sources/{id}/sync", "Start a sync")
	syncNow.DefaultStatus = http.StatusAccepted
	route(a, syncNow, func(ctx context.Context, c call, in *byID) (*body[oneSource], error) {
		return one(documents.SyncNow(ctx, c.Actor, c.Now, in.ID))
	})
	route(a, op(http.MethodDelete, workspace+"/sources/{id}", "Delete a source and its documents"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, documents.DeleteSource(ctx, c.Actor, c.Now, in.ID)
		})
}
