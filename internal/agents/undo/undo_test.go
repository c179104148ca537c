package undo

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type scene struct {
	*world.World
	*Service
	ana     actor.Actor
	session agent.Session
	reach   agent.Reach
}

func newScene(t *testing.T) scene {
	w := world.New(t)
	s := scene{World: w, Service: &Service{DB: w.DB, Keys: w.Keys}, ana: w.Person("ana", actor.Member)}
	s.session = world.Must((&agent.Service{DB: w.DB, Keys: w.Keys}).Create(w.Ctx, s.ana, w.Now, agent.Draft{
		Name: "Helper",
	})).Session
	s.reach = agent.Reach{ClusterID: uuid.New(), Cluster: "prod"}
	return s
}

// change is a write that took a ConfigMap from one level to another.
func change(name, from, to string) kubetool.Write {
	state := func(level string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"level": level},
		}}
	}
	return kubetool.Write{Before: state(from), After: state(to), Trace: kubetool.Trace{
		Resource: kubetool.Resource{Version: "v1", Plural: "configmaps", Kind: "ConfigMap"}, Namespace: "shop", Name: name,
		From: from, To: to, Confirmed: true,
	}}
}

func (s scene) begins(w kubetool.Write) (func(context.Context, *kubetool.Write) error, error) {
	w.After, w.To, w.Confirmed = nil, "", false
	return s.Journal(s.session, s.reach, s.Now)(s.Ctx, w)
}

func (s scene) writes(w kubetool.Write) { s.Do(world.Must(s.begins(w))(s.Ctx, &w)) }

func (s scene) listed(page paging.Request) paging.Page[Change] {
	return world.Must(s.Changes(s.Ctx, s.ana, s.Now, &s.ana.ID, s.session.ID, page))
}

func (s scene) stored() (text string) {
	s.Do(s.World.DB.QueryRow(s.Ctx,
		`SELECT coalesce(string_agg(encode(trace || earlier || later, 'escape'), ''), '') FROM agent_writes`).Scan(&text))
	return text
}

func TestWritesInARowAreOneChangeUnlessSomethingCameBetween(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.writes(change("a", "one", "two"))
	s.writes(change("b", "one", "two"))
	s.Do(world.Must(s.begins(change("a", "two", "refused")))(s.Ctx, nil))
	s.writes(change("a", "two", "three"))
	s.writes(change("b", "bobs", "four"))
	world.Must(s.begins(change("c", "one", "unanswered")))

	var told []string
	for page := s.listed(paging.Request{Limit: 3}); ; page = s.listed(paging.Request{Limit: 3, Cursor: page.Next}) {
		for _, c := range page.Items {
			levels := regexp.MustCompile(`level: (\w+)`).FindAllStringSubmatch(c.Diff, -1)
			told = append(told, fmt.Sprint(c.Name, paging.Map(levels, func(match []string) string { return match[1] })))
		}
		if page.Next == "" {
			break
		}
	}
	world.Equal(t, "the changes", strings.Join(told, " "), "c[] b[bobs four] b[one two] a[one three]")
}

func TestEarlierStatesAreSealedSurviveANewKeyAndGoAfterSevenDays(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	old, next := secret.NewKey(), secret.NewKey()
	s.Service.Keys = world.Must(secret.ParseKey(old))
	s.writes(change("app", "hunter2", "swordfish"))
	if stored := s.stored(); stored == "" || regexp.MustCompile("hunter2|swordfish|ConfigMap").MatchString(stored) {
		t.Errorf("stored as %q", stored)
	}
	world.Must(install.Reencrypt(s.Ctx, s.World.DB, world.Must(secret.ParseKey(next+","+old))))
	s.Service.Keys = world.Must(secret.ParseKey(next))

	s.Pass(Kept - time.Minute)
	s.Do(Purge(s.Ctx, s.World.DB, s.Now))
	world.Equal(t, "readable on the last day", strings.Contains(s.listed(paging.Request{}).Items[0].Diff, "hunter2"), true)
	s.Pass(time.Minute)
	world.Equal(t, "listed afterwards", len(s.listed(paging.Request{}).Items), 0)
	s.Do(Purge(s.Ctx, s.World.DB, s.Now))
	world.Equal(t, "stored afterwards", s.stored(), "")
}

func TestAFullJournalRefusesTheNextWrite(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	world.Must(s.World.DB.Exec(s.Ctx,
		`INSERT INTO agent_writes (id, session_id, cluster_id, cluster, at, trace, earlier, later)
		SELECT gen_random_uuid(), $1, $1, 'prod', $2, '', '', '' FROM generate_series(2, $3)`,
		s.session.ID, s.Now, maxWrites))
	s.writes(change("app", "one", "two"))
	_, err := s.begins(change("app", "two", "three"))
	s.Refused(err, fault.TooLarge)
}
