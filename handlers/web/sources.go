package web

import (
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/views/pages"
)

const sourcesPath = "/admin/sources"

// Sources adds Admin → Git sources.
func (s *Site) Sources(documents *knowledge.Service) {
	blank := func(r *request) error {
		return r.page("source.add", pages.SourceEditor(sourceForm(r, documents, knowledge.Source{})))
	}
	edit := func(r *request) error {
		source, err := documents.Source(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		return r.page("source.edit", pages.SourceEditor(sourceForm(r, documents, source)))
	}
	s.get(sourcesPath, func(r *request) error {
		all, err := documents.Sources(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		return r.page("nav.sources", pages.Sources(all))
	})
	s.get(sourcesPath+"/new", blank)
	s.get(sourcesPath+"/:id/edit", edit)
	s.get(sourcesPath+"/:id", func(r *request) error {
		source, err := documents.Source(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		return r.pageOf(source.Name, pages.Source(source))
	})
	s.post(sourcesPath, func(r *request) error {
		in, err := typedSource(r, documents)
		if err != nil {
			return r.retry(err, blank)
		}
		source, err := documents.CreateSource(r.ctx, r.Actor, r.now, in)
		return r.done(err, sourcesPath+"/"+source.ID.String(), "", blank)
	})
	s.post(sourcesPath+"/:id", func(r *request) error {
		stored, err := documents.Source(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		current := pages.SourceForm{Name: stored.Name, GitURL: stored.GitURL, Branch: stored.Branch, Path: stored.Path}
		if err := r.reconcile(current.Values()); err != nil {
			return r.retry(err, edit)
		}
		in, err := typedSource(r, documents)
		if err != nil {
			return r.retry(err, edit)
		}
		source, err := documents.UpdateSource(r.ctx, r.Actor, r.now, r.id("id"), in)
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

func typedSource(r *request, documents *knowledge.Service) (knowledge.SourceInput, error) {
	in := knowledge.SourceInput{
		Name: new(r.value("name")), GitURL: new(r.value("git_url")),
		Branch: new(r.value("branch")), Path: new(r.value("path")),
	}
	token, err := typedToken(r, documents)
	if token != "" || r.value("forget_token") != "" {
		in.Token = &token
	}
	return in, err
}

// typedToken is the token in the form's field, or else the one that the form has carried since it was refused.
func typedToken(r *request, documents *knowledge.Service) (string, error) {
	typed := r.http.Request().PostFormValue
	token, held := strings.TrimSpace(typed("token")), typed("held_token")
	if token != "" || held == "" || typed("forget_token") != "" {
		return token, nil
	}
	return documents.HeldToken(r.Actor, held)
}

// sourceForm gives back what was typed. A token is carried sealed, and one typed into the address is taken out.
func sourceForm(r *request, documents *knowledge.Service, stored knowledge.Source) pages.SourceForm {
	form := pages.SourceForm{
		ID: stored.ID, HasToken: stored.HasToken, GitURL: r.typedOr("git_url", stored.GitURL),
		Name: r.typedOr("name", stored.Name), Branch: r.typedOr("branch", stored.Branch),
		Path: r.typedOr("path", stored.Path), ForgetToken: r.value("forget_token") != "",
	}
	token, err := typedToken(r, documents)
	if err == nil && token != "" {
		form.HeldToken = documents.HoldToken(r.Actor, token)
	}
	if parsed, err := url.Parse(form.GitURL); err == nil && parsed.User != nil {
		_, hasPassword := parsed.User.Password()
		if hasPassword || parsed.User.Username() == token || token == "" && !stored.HasToken {
			parsed.User = nil
			form.GitURL = parsed.String()
		}
	}
	return form
}
