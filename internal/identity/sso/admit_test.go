package sso

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// scene is a workspace whose provider lets in everyone at acme.example.
type scene struct {
	*world.World
	signOn *Service
}

func newScene(t *testing.T) scene {
	t.Parallel()
	w := world.New(t)
	s := scene{w, &Service{DB: w.DB, SignIns: w.SignIns()}}
	w.Do(s.signOn.Save(w.Ctx, w.Admin, w.Now, Draft{
		Settings:     Settings{Issuer: "https://id.acme.example", ClientID: "curfew", Domains: []string{"acme.example"}},
		ClientSecret: "secret",
	}))
	return s
}

// vouch is the end of a trip to the provider, from which someone comes back with an address.
func (s scene) vouch(email string) (CallbackResult, error) {
	provider := world.Must(ssosql.New(s.DB).Provider(s.Ctx, s.Admin.TenantID))
	claims := Claims{Subject: email, Email: email, Verified: true}
	result, err := s.signOn.admit(s.Ctx, s.Now, signin.Client{}, provider, claims, "")
	return result, audited(s.Ctx, s.DB, actor.Stranger(s.Admin.TenantID, ""), s.Now, err)
}

func TestSomeoneWhoIsDisabledBeforeJoiningIsRefusedAndAudited(t *testing.T) {
	s := newScene(t)
	accounts := &account.Service{DB: s.DB}
	id := world.Must(accounts.CreatePending(s.Ctx, s.Admin, s.Now, "bo@acme.example"))
	s.Do(accounts.SetJoinBlocked(s.Ctx, s.Admin, s.Now, id, true))
	_, err := s.vouch("bo@acme.example")
	s.Refused(err, fault.Unauthenticated)
	if events := s.Events(audit.SSORefuse); len(events) != 1 || events[0].Value != string(disabled) {
		t.Errorf("audited as %+v", events)
	}

	s.Do(accounts.SetJoinBlocked(s.Ctx, s.Admin, s.Now, id, false))
	world.Equal(t, "the account once enabled", world.Must(s.vouch("bo@acme.example")).Caller.ID, id)
}

func TestSomeoneWhomADirectoryAddedIsWelcomedOnce(t *testing.T) {
	s := newScene(t)
	s.Do(s.DB.Tx(s.Ctx, func(tx pgx.Tx) error {
		withoutPassword := account.Person{Name: "Bo", TimeZone: "UTC"}
		_, err := account.AddPerson(s.Ctx, tx, s.Admin.TenantID, s.Now, "bo@acme.example", actor.Member, withoutPassword)
		return err
	}))
	first := world.Must(s.vouch("bo@acme.example"))
	world.Equal(t, "welcomed the first time", first.Newcomer, true)
	s.Do(s.signOn.Unlink(s.Ctx, s.Admin, s.Now, first.Caller.ID))
	world.Equal(t, "welcomed when linked again", world.Must(s.vouch("bo@acme.example")).Newcomer, false)
	ana := s.Person("ana", actor.Member)
	world.Equal(t, "welcomed with a password", world.Must(s.vouch(ana.Handle)).Newcomer, false)
}
