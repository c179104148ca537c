package kubeconfig

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/identity/token"
)

func TestAnEmptyNameInKUBECONFIGIsPassedOver(t *testing.T) {
	const separator = string(filepath.ListSeparator)
	for _, around := range [][2]string{{separator, ""}, {"", separator}, {separator, separator + separator}} {
		name := filepath.Join(t.TempDir(), "config")
		t.Setenv("KUBECONFIG", around[0]+name+around[1])
		f, err := Edit()
		if err != nil {
			t.Fatal(err)
		}
		f.Merge(apiclient.Address{
			URL: "https://h", Tenant: "acme",
		}, "/bin/curfew", []token.Context{{Cluster: "prod", Server: "https://h/prod"}})
		if err := f.Save(); err != nil {
			t.Fatalf("%q: %v", around, err)
		}
		if saved, err := clientcmd.LoadFromFile(name); err != nil || saved.Contexts["prod"] == nil {
			t.Errorf("%q: %+v, %v", around, saved, err)
		}
	}
}
