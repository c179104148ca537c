package report

import (
	"context"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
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
			page, err = s.Events.List(ctx, by, filter, paging.Request{
				Limit: paging.MaxLimit, Cursor: page.Next,
			})
			if err != nil {
				return err
			}
		}
	}
	format, err = input.Choice("format", format, "csv", "jsonl")
	if format == "jsonl" {
		return File{exportName(filter) + ".jsonl", "application/jsonl", func(w io.Writer) error {
			lines := json.NewEncoder(w)
			return each(func(e audit.Event) error { return lines.Encode(e) })
		}}, nil
	}
	return CSV(exportName(filter), func(write func(...string) error) error {
		if err := write("at", "action", "actor", "address", "account", "group", "cluster", "role", "namespace",
			"verb", "resource", "name", "status", "value", "reason", "event", "operation"); err != nil {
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
			return write(Stamp(&e.At), string(e.Action), e.Actor, e.Address, e.Account, e.Group, e.Cluster, e.Role, e.Namespace,
				e.Verb, e.Target(), e.Name, status, e.Value, e.Reason, string(whole), e.Operation)
		})
	}), err
}

var notInFileName = regexp.MustCompile(`[^a-z0-9.]+`)

// exportName tells the files of different filters apart.
func exportName(f audit.Filter) string {
	parts := []string{"audit"}
	add := func(label, value string) {
		value = strings.Trim(notInFileName.ReplaceAllString(input.Fold(value), "-"), "-.")
		if value != "" {
			parts = append(parts, label+value[:min(len(value), 40)])
		}
	}
	add("", f.Handle)
	if f.Handle == "" && len(f.AccountIDs) > 0 {
		add("account-", f.AccountIDs[0].String())
	}
	for _, value := range []string{f.Action, f.Cluster, f.Namespace, f.Verb, f.Resource, f.Name, f.Outcome} {
		add("", value)
	}
	if f.GrantID != uuid.Nil {
		add("grant-", f.GrantID.String())
	}
	for i, t := range []time.Time{f.Since, f.Until} {
		if !t.IsZero() {
			add([]string{"since-", "until-"}[i], t.Format("2006-01-02-1504"))
		}
	}
	if f.HideDiscovery {
		add("", "no-discovery")
	}
	name := strings.Join(parts, "_")
	return name[:min(len(name), 200)]
}
