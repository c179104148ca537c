package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestPagesSayWhereAWideGrantWorksAndWhereItDoesNot(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	config.Roles = "view"
	connector := harness.Connect(t, config)
	prod := s.clusterPath()
	other := s.admin.AddCluster("other", sharedCluster(t).Kubeconfig())
	for _, path := range []string{prod, "/tenants/me/clusters/" + other.ID.String()} {
		s.admin.Do(http.MethodPatch, path, `{"labels":{"env":"prod"}}`).Want(http.StatusOK)
	}
	s.admin.Do(http.MethodPatch, "/me", `{"time_zone":"Asia/Tokyo"}`).Want(http.StatusOK)
	access := `"cluster_selector":"env=prod","role":"developer",` +
		`"namespaces":["` + s.namespace + `*","nowhere"],"duration":"8h"`
	start := s.curfew.Clock.Now().Add(48 * time.Hour)
	s.ana.Create("/me/requests", `{`+access+`,"reason":"a move","starts_at":"`+start.Format(time.RFC3339)+`"}`)
	b := newTab(t, s.curfew).signIn(s.admin.Account.Email).open("/requests").press("main td a", ".")
	b.sees("main", "What it reaches now", "Above this cluster's ceiling", "No namespace nowhere", "JST")

	s.admin.Create("/tenants/me/grants", `{"account_id":"`+s.admin.Account.ID.String()+`",`+access+`}`)
	harness.Eventually(t, "the binding", func() bool {
		return strings.Contains(s.admin.Page("/admin/grants").Body, "In place on 1 of 2 clusters")
	})
	s.admin.Page("/").Without("cannot reach")
	connector.Stop()
	harness.Eventually(t, "the card's warning", func() bool {
		return strings.Contains(s.admin.Page("/").Body, "Curfew cannot reach prod now")
	})
}
