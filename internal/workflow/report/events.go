package report

import (
	"context"
	"encoding/json"
	"io"
	"strconv"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Export gives admins and auditors every event that matches, newest first, as csv or jsonl. It holds
// one page in memory at a time, and no transaction while the client reads.
func (s *Service) Export(ctx context.Context, by actor.Actor, filter audit.Filter, format string) (File, error) {
	page, err := s.Events.List(ctx, by, filter, paging.Request{Limit: paging.MaxLimit})
	if err != nil {
		return File{}, err
	}
	each := func(write func(audit.Event) error) (err error) {
		for {
			for _, e := range page.Items {
				if err := write(e); err != nil {
					return err
				}
			}
			if page.Next == "" {
				return nil
			}
			if page, err = s.Events.List(ctx, by, filter, paging.Request{
				Limit: paging.MaxLimit, Cursor: page.Next,
			}); err != nil {
				return err
			}
		}
	}
	if format, err = input.Choice("format", format, "csv", "jsonl"); format == "jsonl" {
		return File{"audit.jsonl", "application/jsonl", func(w io.Writer) error {
			lines := json.NewEncoder(w)
			return each(func(e audit.Event) error { return lines.Encode(e) })
		}}, nil
	}
	return csvFile("audit", func(write func(...string) error) error {
		if err := write("at", "action", "actor", "address", "account", "group", "cluster", "role", "namespace",
			"verb", "resource", "name", "status", "value", "reason", "event"); err != nil {
			return err
		}
		return each(func(e audit.Event) error {
			whole, err := json.Marshal(e)
			if err != nil {
				return err
			}
			status := ""
			if e.Status != 0 {
				status = strconv.Itoa(e.Status)
			}
			return write(stamp(&e.At), string(e.Action), e.Actor, e.Address, e.Account, e.Group, e.Cluster, e.Role, e.Namespace,
				e.Verb, e.Target(), e.Name, status, e.Value, e.Reason, string(whole))
		})
	}), err
}
