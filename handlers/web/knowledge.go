package web

import (
	"strings"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/pages"
)

const (
	knowledgePath = "/knowledge"
	resultsShown  = 20
)

// Knowledge adds the search page, the documents and their upload.
func (s *Site) Knowledge(documents *knowledge.Service) {
	s.get(knowledgePath, func(r *request) error {
		if query := strings.TrimSpace(r.value("q")); query != "" {
			results, err := documents.Search(r.ctx, r.now, r.TenantID, query, resultsShown)
			show := func(r *request) error { return r.page("nav.knowledge", pages.SearchResults(query, results)) }
			if err != nil {
				return r.retry(err, show)
			}
			return show(r)
		}
		page, err := documents.List(r.ctx, r.Actor, knowledge.Filter{Name: r.value("name")}, r.paging())
		if err != nil {
			return err
		}
		total, err := documents.Count(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		return r.page("nav.knowledge", pages.Knowledge(page, r.value("name"), total))
	})
	s.get(knowledgePath+"/document", func(r *request) error {
		marked, from := r.number("passage"), r.number("from")
		if anchor := r.value("section"); anchor != "" {
			var err error
			from, err = documents.Section(r.ctx, r.Actor, r.value("path"), anchor)
			if err != nil {
				return err
			}
		}
		reading, err := documents.Read(r.ctx, r.Actor, r.value("path"), max(marked, from))
		if err != nil {
			return err
		}
		return r.pageOf(reading.Path, pages.Document(reading, marked, input.Clip(r.value("q"), knowledge.MaxQuery)))
	})
	s.deletions(documents)
	s.uploads(documents)
}

func (s *Site) deletions(documents *knowledge.Service) {
	s.get(knowledgePath+"/delete", func(r *request) error {
		if err := r.MayManage(); err != nil {
			return err
		}
		name := strings.TrimSpace(r.value("name"))
		if name == "" {
			return r.page("knowledge.delete_many", pages.DeleteDocuments(r.http.QueryParams()["path"], false))
		}
		matching, err := documents.List(r.ctx, r.Actor, knowledge.Filter{Name: name, Uploaded: true},
			paging.Request{Limit: knowledge.MaxDeleted})
		if err != nil {
			return err
		}
		paths := paging.Map(matching.Items, func(d knowledge.Document) string { return d.Path })
		return r.page("knowledge.delete_many", pages.DeleteDocuments(paths, matching.Next != ""))
	})
	s.post(knowledgePath+"/document/delete", func(r *request) error {
		form, err := r.http.FormParams()
		if err != nil {
			return fault.New(fault.Invalid, "fault.unreadable")
		}
		if err := documents.Delete(r.ctx, r.Actor, r.now, form["path"]...); err != nil {
			return err
		}
		if len(form["path"]) > 1 {
			return r.redirect(knowledgePath, "knowledge.deleted_many")
		}
		return r.redirect(knowledgePath, "knowledge.deleted")
	})
}
