package kubeconfig

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/wire"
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
		}, "/bin/curfew", []wire.KubeContext{{Cluster: "prod", Server: "https://h/prod"}})
		if err := f.Save(); err != nil {
			t.Fatalf("%q: %v", around, err)
		}
		if saved, err := clientcmd.LoadFromFile(name); err != nil || saved.Contexts["prod"] == nil {
			t.Errorf("%q: %+v, %v", around, saved, err)
		}
	}
}

func TestSavingReplacesTheFileWholeAndKeepsItsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "dotfiles"), filepath.Join(dir, "config")
	const own = "contexts: [{name: mine, context: {cluster: mine}}]\n"
	if err := errors.Join(os.WriteFile(target, []byte(own), 0o640), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", link)
	reader, openErr := os.Open(link)
	f, err := Edit()
	if err := errors.Join(openErr, err); err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	f.Merge(apiclient.Address{URL: "https://h", Tenant: "acme"}, "/bin/curfew",
		[]wire.KubeContext{{Cluster: "prod", Server: "https://h/prod"}})
	if err := f.Save(); err != nil {
		t.Fatal(err)
	}
	if seen, _ := io.ReadAll(reader); string(seen) != own {
		t.Errorf("the file changed under a reader that had it open:\n%s", seen)
	}
	if saved, err := clientcmd.LoadFromFile(target); err != nil || len(saved.Contexts) != 2 {
		t.Errorf("the link's target holds %+v, %v", saved, err)
	}
	left, _ := os.ReadDir(dir)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || len(left) != 2 {
		t.Errorf("got %v, %v, and the files %v", info, err, left)
	}
}
