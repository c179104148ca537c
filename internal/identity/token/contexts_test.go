package token_test

import (
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestAKubeconfigBeginsWhereThereIsAGrantOrElseARule(t *testing.T) {
	s := newScene(t)
	world.AddCluster(t, s.DB, s.ana.TenantID, "dev")
	world.AddCluster(t, s.DB, s.ana.TenantID, "staging")
	begins := func() string {
		config := world.Must(clientcmd.Load(world.Must(s.tokens.Kubeconfig(s.Ctx, s.ana, s.Now, token.Terms{}))))
		return config.CurrentContext + " " + config.Contexts[config.CurrentContext].Namespace
	}
	world.Equal(t, "with nothing", begins(), "dev default")
	world.Must((&rule.Service{DB: s.DB}).Create(s.Ctx, s.Admin, s.Now, rule.Draft{
		GroupID: s.Group("pay", s.ana), Cluster: "staging", Role: "viewer", AtOnce: "1h", PerDay: "1h",
		Namespaces: []string{"a-*", "!a-pci", "shared"},
	}))
	world.Equal(t, "with a rule", begins(), "staging shared")
	granted := s.Grant(s.ana, "1h")
	world.Equal(t, "with a grant", begins(), "prod "+granted.Namespace)
}
