package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/views/pages"
)

const sourcesPath = "/admin/sources"

// Sources adds Admin → Git sources.
func (s *Site) Sources(documents *knowledge.Service) {
	blank := func(r *request) error {
		return r.page("source.add", pages.SourceEditor(sourceForm(r, knowledge.Source{})))
	}
	edit := func(r *request) error {
		source, err := documents.Source(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		return r.page("source.edit", pages.SourceEditor(sourceForm(r, source)))
	}
	s.get(sourcesPath, func(r *request) error {
		all, err := documents.Sources(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		refreshWhileSyncing(r, all...)
		return r.page("nav.sources", pages.Sources(all))
	})
	s.get(sourcesPath+"/new", blank)
	s.get(sourcesPath+"/:id/edit", edit)
	s.get(sourcesPath+"/:id", func(r *request) error {
		source, err := documents.Source(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		refreshWhileSyncing(r, source)
		return r.pageOf(source.Name, pages.Source(source))
	})
	s.post(sourcesPath, func(r *request) error {
		source, err := documents.CreateSource(r.ctx, r.Actor, r.now, typedSource(r))
		return r.done(err, sourcesPath+"/"+source.ID.String(), "", blank)
	})
	s.post(sourcesPath+"/:id", func(r *request) error {
		source, err := documents.UpdateSource(r.ctx, r.Actor, r.now, r.id("id"), typedSource(r))
		return r.done(err, sourcesPath+"/"+source.ID.String(), "ui.saved", edit)
	})
	s.post(sourcesPath+"/:id/sync", func(r *request) error {
		source, err := documents.SyncNow(r.ctx, r.Actor, r.now, r.id("id"))
		return r.done(err, sourcesPath+"/"+source.ID.String(), "", edit)
	})
	s.post(sourcesPath+"/:id/delete", func(r *request) error {
		return r.done(documents.DeleteSource(r.ctx, r.Actor, r.now, r.id("id")), sourcesPath, "source.deleted", edit)
	})
}

func refreshWhileSyncing(r *request, sources ...knowledge.Source) {
	if slices.ContainsFunc(sources, func(s knowledge.Source) bool { return s.Status == knowledge.Syncing }) {
		r.http.Response().Header().Set("Refresh", "2")
	}
}

func typedSource(r *request) knowledge.SourceInput {
	in := knowledge.SourceInput{Name: new(
		r.value("name"),
	), GitURL: new(r.value("git_url")), Branch: new(r.value("branch")), Path: new(r.value("path"))}
	if token := strings.TrimSpace(r.value("token")); token != "" || r.value("forget_token") != "" {
		in.Token = &token
	}
	return in
}

// sourceForm gives back what was typed, but for a token, even one typed into the address.
func sourceForm(r *request, stored knowledge.Source) pages.SourceForm {
	address := r.typedOr("git_url", stored.GitURL)
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		parsed.User = nil
		address = parsed.String()
	}
	return pages.SourceForm{
		ID: stored.ID, HasToken: stored.HasToken, GitURL: address,
		Name: r.typedOr("name", stored.Name), Branch: r.typedOr("branch", stored.Branch),
		Path: r.typedOr("path", stored.Path),
	}
}
