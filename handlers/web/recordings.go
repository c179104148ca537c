package web

import (
	"math"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/workflow/report"
	"github.com/curfew/curfew/views/pages"
)

// playedAhead is how many screens the player fetches at a time.
const playedAhead = 120

type recordingPages struct {
	Recordings *recording.Service
	Accounts   *account.Service
	Clusters   *cluster.Service
}

// Recordings adds the lists of recordings, and the page of each.
func (s *Site) Recordings(recordings *recording.Service, accounts *account.Service, clusters *cluster.Service) {
	p := recordingPages{recordings, accounts, clusters}
	s.get("/admin/audit/recordings", p.list)
	s.get("/account/recordings", func(r *request) error {
		return p.search(r, pages.RecordingsData{}, recording.Filter{AccountIDs: []uuid.UUID{r.ID}}, pages.OwnRecordings)
	})
	s.get("/recordings/:id", p.show)
}

func (p recordingPages) list(r *request) (err error) {
	d := pages.RecordingsData{Account: strings.TrimSpace(r.value("account")), Cluster: r.value("cluster")}
	d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	filter := recording.Filter{Cluster: d.Cluster}
	if d.Account != "" {
		filter.AccountIDs, err = p.Accounts.EverNamed(r.ctx, r.Actor, d.Account)
		if err != nil {
			return err
		}
		filter.AccountIDs = append(filter.AccountIDs, uuid.Nil) // so that an unknown name matches nobody, not everybody
	}
	return p.search(r, d, filter, pages.Recordings)
}

func (p recordingPages) search(
	r *request, d pages.RecordingsData, filter recording.Filter, draw func(pages.RecordingsData) templ.Component,
) (err error) {
	d.Words = strings.TrimSpace(r.value("q"))
	show := func(r *request) error { return r.page("recording.many", draw(d)) }
	d.Page, err = p.Recordings.Search(r.ctx, r.Actor, r.now, filter, d.Words, r.paging())
	if err != nil {
		return r.retry(err, show)
	}
	return show(r)
}

func (p recordingPages) show(r *request) error {
	download := r.value("format") != ""
	tape, err := p.Recordings.Open(r.ctx, r.Actor, r.now, r.id("id"), download)
	if err != nil {
		return err
	} else if download {
		return r.download(report.Cast(r.ctx, tape, false), nil)
	}
	at := tape.Length
	if ms := r.number("at"); ms >= 0 {
		at = min(at, time.Duration(min(ms, math.MaxInt32))*time.Millisecond)
	}
	if r.value("play") != "" {
		screens, more, err := tape.Screens(r.ctx, at, playedAhead)
		if err != nil {
			return err
		}
		return r.draw(pages.Screens(screens, more))
	}
	d := pages.RecordingData{Recording: tape.Recording, From: max(r.number("line"), 0)}
	screens, _, err := tape.Screens(r.ctx, at, 0)
	if err != nil {
		return err
	}
	d.Screen = screens[0]
	d.Lines, d.More, err = tape.Transcript(r.ctx, d.From)
	if err != nil {
		return err
	}
	show := func(r *request) error { return r.page("recording.one", pages.Recording(d)) }
	d.Words = strings.TrimSpace(r.value("q"))
	if d.Words != "" {
		d.Found, d.MoreFound, err = tape.Find(r.ctx, d.Words)
		if err != nil {
			return r.retry(err, show)
		}
	}
	return show(r)
}
