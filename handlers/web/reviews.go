package web

import (
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/views/pages"
)

const reviewsPath = "/admin/reviews"

type reviewPages struct {
	Reviews  *review.Service
	Accounts *account.Service
}

// Reviews registers the pages of reviews, and a group's page for its owners.
func (s *Site) Reviews(reviews *review.Service, accounts *account.Service) {
	p := reviewPages{reviews, accounts}
	s.get(reviewsPath, p.list)
	s.post(reviewsPath, p.start)
	s.get(reviewsPath+"/:id", p.show)
	s.get("/reviews", p.mine)
	s.post("/reviews/keep", p.keepMany)
	s.post("/reviews/:id/items/:item", p.decide)
	s.get("/groups/:id", p.group)
	s.post("/admin/groups/:id/owners", p.setOwners)
}

func (p reviewPages) list(r *request) error {
	found, err := p.Reviews.List(r.ctx, r.Actor, r.paging())
	if err != nil {
		return err
	}
	return r.page("reviews.title", pages.Reviews(found))
}

func (p reviewPages) start(r *request) error {
	length, err := input.Duration("length", r.value("length"))
	if err != nil {
		return r.retry(err, p.list)
	}
	started, err := p.Reviews.Start(r.ctx, r.Actor, r.now, review.Terms{
		Name: r.value("name"), DueAt: r.now.Add(length), Unanswered: r.value("unanswered"),
	})
	return r.done(err, reviewsPath+"/"+started.ID.String(), "reviews.started", p.list)
}

func (p reviewPages) show(r *request) error {
	if r.value("format") != "" {
		return r.download(p.Reviews.CSV(r.ctx, r.Actor, r.id("id")))
	}
	found, err := p.Reviews.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	skip := max(r.number("skip"), 0)
	items, err := p.Reviews.Items(r.ctx, r.Actor, found.ID, skip, pages.ReportLength)
	if err != nil {
		return err
	}
	return r.pageOf(found.Name, pages.Review(found, items, skip))
}

// itemsOnAPage is how many of their items a reviewer sees at a time. The next appear as those are decided.
const itemsOnAPage = 100

func (p reviewPages) mine(r *request) error {
	items, err := p.Reviews.Mine(r.ctx, r.Actor, itemsOnAPage)
	if err != nil {
		return err
	}
	owned, err := p.Reviews.Groups.Owned(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	return r.page("reviews.mine", pages.MyReviews(items, owned))
}

func (p reviewPages) decide(r *request) error {
	item, err := p.Reviews.Decide(r.ctx, r.Actor, r.now, r.id("id"), r.id("item"),
		review.Answer{Decision: r.value("decision"), Note: r.value("note")})
	if err != nil {
		return r.retry(err, p.mine)
	}
	return r.redirect("/reviews", "reviews.done."+string(item.Outcome))
}

func (p reviewPages) keepMany(r *request) error {
	ids := idsIn(r.http.Request().PostForm["item"])
	kept, err := p.Reviews.KeepMany(r.ctx, r.Actor, r.now, ids)
	if err == nil && (kept == 0 || kept < len(ids)) {
		return r.redirect("/reviews", "reviews.kept_some")
	}
	return r.done(err, "/reviews", "reviews.kept_all", p.mine)
}

func (p reviewPages) group(r *request) error {
	owned, err := p.Reviews.Owned(r.ctx, r.Actor, r.now, r.id("id"), r.paging())
	if err != nil {
		return err
	}
	return r.pageOf(owned.Group.Name, pages.OwnedGroup(owned))
}

func (p reviewPages) setOwners(r *request) error {
	stored, err := p.Reviews.Groups.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	if conflict := r.reconcile(pages.OwnersForm(stored)); conflict != nil {
		return r.retry(conflict, p.group)
	}
	var ids []uuid.UUID
	for _, handle := range scope.Split(r.http.Request().PostForm.Get("owners")) {
		if at := slices.Index(stored.Owners, input.Fold(handle)); at >= 0 {
			ids = append(ids, stored.OwnerIDs[at]) // who may not have joined yet
			continue
		}
		owner, err := p.Accounts.Find(r.ctx, r.Actor, "owners", handle)
		if err != nil {
			return r.retry(err, p.group)
		}
		ids = append(ids, owner.ID)
	}
	err = p.Reviews.Groups.SetOwners(r.ctx, r.Actor, r.now, stored.ID, ids)
	return r.done(err, "/groups/"+stored.ID.String(), "ui.saved", p.group)
}
