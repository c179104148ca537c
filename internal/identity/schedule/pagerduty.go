package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// onCalls is a page of PagerDuty's answer.
type onCalls struct {
	OnCalls []struct {
		Start, End *time.Time // null for someone whom a policy names directly
		User       struct{ Email, Summary string }
		Schedule   struct{ ID string }
	}
	More bool
}

// readPagerDuty fails as a whole, since a missing page would take people off.
func (s *Service) readPagerDuty(ctx context.Context, token string, ids []string, into *entries) error {
	header := http.Header{
		"Authorization": {"Token token=" + token}, "Accept": {"application/vnd.pagerduty+json;version=2"},
	}
	query := url.Values{
		"schedule_ids[]": ids, "include[]": {"users"}, "time_zone": {"UTC"}, "limit": {"100"},
		"since": {into.window.start.UTC().Format(time.RFC3339)}, "until": {into.window.end.UTC().Format(time.RFC3339)},
	}
	into.emptyIDs = slices.Clone(ids)
	for offset := 0; offset <= MaxShifts; {
		query.Set("offset", strconv.Itoa(offset))
		body, err := fetch(ctx, s.PagerDutyClient, s.PagerDutyURL+"oncalls?"+query.Encode(), header)
		if err != nil {
			return err
		}
		var page onCalls
		if json.Unmarshal(body, &page) != nil || page.OnCalls == nil || page.More && len(page.OnCalls) == 0 {
			return errNoCalendar
		}
		for _, shift := range page.OnCalls {
			if shift.Start == nil || shift.End == nil {
				continue
			}
			into.emptyIDs = slices.DeleteFunc(into.emptyIDs, func(id string) bool { return id == shift.Schedule.ID })
			if err := into.add(cmp.Or(shift.User.Email, shift.User.Summary), period{*shift.Start, *shift.End}); err != nil {
				return err
			}
		}
		if !page.More {
			return nil
		}
		offset += len(page.OnCalls)
	}
	return errTooManyShifts
}
