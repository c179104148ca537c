package configfile

import (
	"context"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// settings changes those that the file gives.
func (p *planner) settings() {
	if p.file.Settings == nil || p.file.settingsAt.misread {
		return
	}
	after, err := p.workspace.With(*p.file.Settings)
	if !p.ok(p.file.settingsAt, err) {
		return
	}
	for _, setting := range tenant.All {
		was, is := setting.Value(p.workspace), setting.Value(after)
		if was == is {
			continue
		}
		var change tenant.Settings
		setting.Type(&change, is)
		p.add(p.file.settingsAt, Update, ref{KindSettings, setting.Key}, difference(was, is),
			func(ctx context.Context) error {
				_, err := p.Tenants.Configure(ctx, p.by, p.now, change)
				return err
			})
	}
}

// signOnGroups replaces the whole mapping, if the file has one.
func (p *planner) signOnGroups() {
	if p.file.mappingAt == nil {
		for _, link := range p.mapping {
			p.find(Entry{}, "group", KindGroup, link.Group) // so that it is not pruned
		}
		return
	}
	var wanted []sso.GroupLink
	for _, e := range p.file.SignOnGroups {
		if !e.at.misread && p.ok(e.at, required("value", e.Value), required("group", e.Group)) &&
			p.find(e.at, "group", KindGroup, e.Group) != nil {
			wanted = append(wanted, sso.GroupLink{Value: strings.TrimSpace(e.Value), Group: e.Group})
		}
	}
	inWords := func(links []sso.GroupLink) string {
		lines := paging.Map(links, func(link sso.GroupLink) string { return link.Value + " = " + input.Fold(link.Group) })
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), ", ")
	}
	was, is := inWords(p.mapping), inWords(wanted)
	if was == is {
		return
	} else if !p.mapsGroups {
		p.wrong.at(*p.file.mappingAt, "sign_on_groups", fault.New(fault.Invalid, "config.no_provider"))
	}
	p.add(*p.file.mappingAt, Update, ref{KindSignOn, "mapping"}, difference(was, is), func(ctx context.Context) error {
		return p.SignOn.SetMapping(ctx, p.by, p.now, wanted)
	})
}
