package web

import (
	"math"
	"strings"
	"time"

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
		page, err := recordings.List(r.ctx, r.Actor, recording.Filter{AccountIDs: []uuid.UUID{r.ID}}, r.paging())
		if err != nil {
			return err
		}
		return r.page("recording.many", pages.OwnRecordings(page))
	})
	s.get("/recordings/:id", p.show)
}

func (p recordingPages) list(r *request) (err error) {
	d := pages.RecordingsData{Account: strings.TrimSpace(r.value("account")), Cluster: r.value("cluster")}
	if d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor); err != nil {
		return err
	}
	filter := recording.Filter{Cluster: d.Cluster}
	if d.Account != "" {
		filter.AccountIDs, err = p.Accounts.EverNamed(r.ctx, r.Actor, d.Account)
	}
	if err == nil && (d.Account == "" || len(filter.AccountIDs) > 0) {
		d.Page, err = p.Recordings.List(r.ctx, r.Actor, filter, r.paging())
	}
	if err != nil {
		return err
	}
	return r.page("recording.many", pages.Recordings(d))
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
	if d.Lines, d.More, err = tape.Transcript(r.ctx, d.From); err != nil {
		return err
	}
	return r.page("recording.one", pages.Recording(d))
}
