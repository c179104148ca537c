package scim

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/scim/scimsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// GroupSchema is the schema of a Group.
const GroupSchema = "urn:ietf:params:scim:schemas:core:2.0:Group"

// Group is one that the directory made. It sees no other.
type Group struct {
	Schemas     []string `json:"schemas"`
	ID          string   `json:"id"`
	ExternalID  string   `json:"externalId,omitempty"`
	DisplayName string   `json:"displayName"`
	Members     []Member `json:"members,omitzero"`
	Meta        *Meta    `json:"meta,omitempty"`
}

// Member is a User in a Group.
type Member struct {
	Value   string `json:"value"`
	Display string `json:"display,omitempty"`
}

// Group gives one.
func (d Directory) Group(ctx context.Context, id uuid.UUID, withoutMembers bool) (Group, error) {
	list, err := d.ListGroups(ctx, Query{fmt.Sprintf("id eq %q", id), 1, 1, withoutMembers})
	if err != nil {
		return Group{}, err
	} else if len(list.Resources) == 0 {
		return Group{}, fault.ErrNotFound
	}
	return list.Resources[0], nil
}

// ListGroups lists them, oldest first.
func (d Directory) ListGroups(ctx context.Context, query Query) (list List[Group], err error) {
	conditions, err := readFilter(query.Filter)
	if err != nil {
		return list, err
	}
	q, params := scimsql.New(d.DB), scimsql.GroupsParams{TenantID: d.by.TenantID}
	for _, c := range conditions {
		switch c.attribute {
		case "id":
			params.ID = new(ID(c.value))
		case "displayname":
			params.Name = &c.value
		case "externalid":
			params.ExternalID = &c.value
		case "members":
			params.MemberID = new(ID(c.value))
		default:
			return list, ErrFilter
		}
	}
	rows, total, err := page(query, func(skip, most int32) ([]scimsql.GroupsRow, error) {
		params.Skip, params.Most = skip, most
		return q.Groups(ctx, params)
	}, func(row scimsql.GroupsRow) int64 { return row.Total })
	groups := make([]Group, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		groups[i] = Group{[]string{GroupSchema}, row.ID.String(), row.ExternalID, row.Name, nil, nil}
		groups[i].Meta = d.meta("Group", row.ID, row.CreatedAt)
		if query.WithoutMembers {
			continue
		}
		var members []scimsql.MembersRow
		members, err = q.Members(ctx, row.ID)
		groups[i].Members = append([]Member{}, paging.Map(members, func(m scimsql.MembersRow) Member {
			return Member{m.AccountID.String(), m.Email}
		})...)
	}
	return ListOf(groups, query.StartIndex, total), err
}

// CreateGroup makes a group. A name in use is a Conflict, so the directory never takes over one that has access.
func (d Directory) CreateGroup(ctx context.Context, wanted Group) (made Group, err error) {
	err = d.DB.InOneTx(ctx, func(ctx context.Context) error {
		created, err := d.Groups.Create(ctx, d.by, d.now, wanted.DisplayName)
		if err != nil {
			return err
		}
		if err := d.setExternalID(ctx, created.ID, wanted.ExternalID); err != nil {
			return err
		}
		made, err = d.ReplaceGroup(ctx, created.ID, wanted)
		return err
	})
	return made, err
}

func (d Directory) setExternalID(ctx context.Context, id uuid.UUID, typed string) error {
	externalID, err := input.Text("externalId", typed, maxName)
	if err != nil {
		return err
	}
	return scimsql.New(d.DB).SaveGroup(ctx, id, d.by.TenantID, externalID)
}

// ReplaceGroup is a PUT. Without a list of members it leaves them alone.
func (d Directory) ReplaceGroup(ctx context.Context, id uuid.UUID, wanted Group) (Group, error) {
	if err := d.changeGroup(ctx, id, func(ctx context.Context) error {
		if err := d.Groups.Rename(ctx, d.by, d.now, id, wanted.DisplayName); err != nil {
			return err
		}
		if err := d.setExternalID(ctx, id, wanted.ExternalID); err != nil || wanted.Members == nil {
			return err
		}
		return d.replaceMembers(ctx, id, wanted.Members)
	}); err != nil {
		return Group{}, err
	}
	return d.Group(ctx, id, false)
}

// PatchGroup is a PATCH. It reads only the memberships that it changes.
func (d Directory) PatchGroup(ctx context.Context, id uuid.UUID, patch Patch) error {
	steps, err := patch.steps()
	if err != nil {
		return err
	}
	return d.changeGroup(ctx, id, func(ctx context.Context) error {
		for _, step := range steps {
			if err := d.applyToGroup(ctx, id, step); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteGroup deletes one, which revokes its grants.
func (d Directory) DeleteGroup(ctx context.Context, id uuid.UUID) error {
	return d.changeGroup(ctx, id, func(ctx context.Context) error { return d.Groups.Delete(ctx, d.by, d.now, id) })
}

// changeGroup runs one change to a group at a time, and all of it or none.
func (d Directory) changeGroup(ctx context.Context, id uuid.UUID, change func(context.Context) error) error {
	return d.DB.InOneTx(ctx, func(ctx context.Context) error {
		if _, err := scimsql.New(d.DB).LockGroup(ctx, d.by.TenantID, id); err != nil {
			return fault.Missing(err)
		}
		return change(ctx)
	})
}

func (d Directory) applyToGroup(ctx context.Context, id uuid.UUID, step Operation) error {
	var text string
	switch {
	case step.Path == "displayname":
		if err := set(step, &text); err != nil {
			return err
		}
		return d.Groups.Rename(ctx, d.by, d.now, id, text)
	case step.Path == "externalid":
		if err := set(step, &text); err != nil {
			return err
		}
		return d.setExternalID(ctx, id, text)
	case step.Path == "members":
		return d.applyToMembers(ctx, id, step)
	case !strings.HasPrefix(step.Path, "members"):
		return nil
	}
	// A removal that cannot be read must fail, or the directory would take access for gone.
	filtered := valueFilter.FindStringSubmatch(step.Path)
	if step.Op != remove || filtered == nil || filtered[0] != step.Path {
		return step.unreadable()
	}
	return d.removeMember(ctx, id, ID(strings.Trim(filtered[1], `"`)))
}

func (d Directory) applyToMembers(ctx context.Context, id uuid.UUID, step Operation) error {
	var members []Member
	if step.Value != nil && json.Unmarshal(step.Value, &members) != nil {
		members = []Member{{}}
		if json.Unmarshal(step.Value, &members[0]) != nil {
			return step.unreadable()
		}
	}
	// Entra ID removes by listing whom, so only a removal with no value means everyone.
	if step.Op == replace || step.Op == remove && members == nil {
		return d.replaceMembers(ctx, id, members)
	}
	for _, member := range members {
		var err error
		if step.Op == add {
			err = d.addMember(ctx, id, member)
		} else {
			err = d.removeMember(ctx, id, ID(member.Value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d Directory) replaceMembers(ctx context.Context, id uuid.UUID, members []Member) error {
	present, err := scimsql.New(d.DB).Members(ctx, id)
	if err != nil {
		return err
	}
	leaving := map[uuid.UUID]bool{}
	for _, m := range present {
		leaving[m.AccountID] = true
	}
	for _, member := range members {
		if leaving[ID(member.Value)] {
			delete(leaving, ID(member.Value))
		} else if err := d.addMember(ctx, id, member); err != nil {
			return err
		}
	}
	for _, m := range present {
		if !leaving[m.AccountID] {
			continue
		}
		if err := d.removeMember(ctx, id, m.AccountID); err != nil {
			return err
		}
	}
	return nil
}

// addMember passes by someone who was deleted. The directory may go on listing them, and refusing its list would keep
// everyone else in the group.
func (d Directory) addMember(ctx context.Context, id uuid.UUID, member Member) error {
	person, err := account.LoadEvenDeleted(ctx, d.DB, d.by.TenantID, ID(member.Value))
	if fault.Is(err, fault.NotFound) || err == nil && (person.Kind != actor.Person || person.Pending) {
		return fault.Field("members", "scim.unknown_member", fault.Args{Value: input.Excerpt(member.Value)})
	} else if err != nil {
		return err
	}
	return d.DB.Tx(ctx, func(tx pgx.Tx) error {
		err := group.AddInTx(ctx, tx, d.by, d.now, group.BySCIM, id, person.ID)
		if person.Disabled && fault.Is(err, fault.NotFound) {
			return nil
		}
		return err
	})
}

// removeMember passes by someone who is not a member, or whom another source keeps.
func (d Directory) removeMember(ctx context.Context, id, accountID uuid.UUID) error {
	return d.DB.Tx(ctx, func(tx pgx.Tx) error {
		err := group.RemoveInTx(ctx, tx, d.by, d.now, group.BySCIM, id, accountID)
		if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Conflict) {
			return nil
		}
		return err
	})
}
