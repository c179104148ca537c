package configfile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Export gives admins and auditors the file that the workspace matches. It leaves out what is meant to pass: grants
// that were requested, and memberships that have a term or that another system keeps.
func (s *Service) Export(ctx context.Context, by actor.Actor, now time.Time) ([]byte, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	var stored state
	if err := s.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		stored, err = s.load(ctx, by, now)
		return err
	}); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(stored.asFile(now, s.Trusts.PublicURL)); err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	return text.Bytes(), nil
}

func (stored state) asFile(now time.Time, publicURL string) (file File) {
	names := map[uuid.UUID]string{}
	for it, id := range stored.managed {
		names[id] = it.name
	}
	named := func(id uuid.UUID, holder, role string) Entry {
		return Entry{Name: cmp.Or(names[id], exportedName(id, holder, role))}
	}
	for _, c := range stored.fleet {
		file.Clusters = append(file.Clusters, Cluster{Entry{Name: c.Name}, c.Labels, c.Protected})
	}
	for _, r := range stored.roles {
		if !r.BuiltIn {
			file.Roles = append(file.Roles, Role{Entry{Name: r.Name}, r.ClusterRole})
		}
	}
	for _, a := range stored.accounts {
		if actor.Kind(a.Kind) == actor.Bot {
			file.Bots = append(file.Bots, Bot{Entry{Name: a.Name}, strings.TrimPrefix(a.Role, string(actor.Member))})
		} else if person, listed := stored.personOf(a, names[a.ID] != ""); listed {
			file.People = append(file.People, person)
		}
	}
	slices.SortFunc(file.People, func(a, b Person) int { return strings.Compare(a.Email, b.Email) })
	file.Settings = &tenant.Settings{}
	for _, setting := range tenant.All {
		setting.Type(file.Settings, setting.Value(stored.workspace))
	}
	file.Settings.Name = nil // so that the file suits another workspace too
	for _, link := range stored.mapping {
		file.SignOnGroups = append(file.SignOnGroups, SignOnGroup{Value: link.Value, Group: link.Group})
	}
	slices.SortFunc(file.Bots, func(a, b Bot) int { return strings.Compare(a.Name, b.Name) })
	for _, t := range stored.trusts {
		entry := stored.trustOf(t)
		entry.Entry = named(t.ID, entry.Bot, string(KindTrust))
		if t.Audience == publicURL {
			entry.Audience = "" // so that the file suits another install too
		}
		file.Trusts = append(file.Trusts, entry)
	}
	slices.SortFunc(file.Trusts, func(a, b Trust) int { return strings.Compare(a.Name, b.Name) })
	members := map[uuid.UUID][]string{}
	for _, m := range stored.memberships {
		if m.Standing {
			members[m.GroupID] = append(members[m.GroupID], m.Handle)
		}
	}
	for _, g := range stored.groups {
		// Declared, a group that the directory renames or deletes would be made again, empty.
		if !g.Provisioned || len(members[g.ID])+len(stored.owners[g.ID]) > 0 {
			file.Groups = append(file.Groups, Group{Entry{Name: g.Name}, members[g.ID], stored.owners[g.ID]})
		}
	}
	for _, row := range stored.rules {
		r := ruleOf(row)
		r.Entry = named(row.ID, r.Group, r.Role)
		file.Rules = append(file.Rules, r)
	}
	for _, row := range stored.grants {
		if g := grantOf(row, now); !row.Requested || names[row.ID] != "" {
			g.Entry = named(row.ID, g.Group+g.Account, g.Role)
			file.Grants = append(file.Grants, g)
		}
	}
	return file
}

// exportedName is for something that no file has named. It ends in the start of the id, by which it is found again.
func exportedName(id uuid.UUID, holder, role string) string {
	holder, _, _ = strings.Cut(strings.TrimPrefix(holder, actor.BotPrefix), "@")
	return input.Fold(holder + "-" + role + idSuffix(id))
}

func idSuffix(id uuid.UUID) string { return "-" + id.String()[:8] }

// suffixOf gives the part of a name that is an idSuffix, if the name is an exported one.
func suffixOf(name string) string { return name[max(0, len(name)-len(idSuffix(uuid.Nil))):] }

// personOf leaves out, unless a file names them, the members whom SCIM keeps and those who have not joined.
func (stored state) personOf(a configfilesql.AccountsRow, named bool) (person Person, listed bool) {
	role := a.Role
	if a.Pending {
		role = stored.invitations[a.Handle].Role
	}
	person = Person{Email: a.Handle, Role: strings.TrimPrefix(role, string(actor.Member))}
	if a.Disabled {
		person.Disabled = new(true)
	}
	if a.Pending {
		return person, named && (role != "" || a.Disabled)
	}
	return person, named || !a.Provisioned || person.Role != ""
}
