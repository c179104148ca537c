package connector

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"text/template"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Where the manifest puts the connector. Its Deployment, Secret, ServiceAccount and ClusterRole share the name.
const (
	Namespace = ceiling.OwnNamespace
	Name      = "curfew-connector"
)

//go:embed manifest.yaml
var manifest string

// Ticket is what a connector needs to dial in. It is shown once.
type Ticket struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	CA    string `json:"ca" doc:"PEM; empty for a public authority"`
}

// Install is a connector as it is put in a cluster.
type Install struct {
	Ticket
	Image   string
	Ceiling ceiling.Ceiling
}

var imageName = regexp.MustCompile(`^[a-z0-9][A-Za-z0-9._:/@-]*$`)

// ImageName checks a container image's name as someone typed it.
func ImageName(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if len(typed) > 401 || !imageName.MatchString(typed) {
		return "", fault.Field("image", "connector.bad_image")
	}
	return typed, nil
}

// Manifest is the objects that run the connector, as YAML.
func (i Install) Manifest() (string, error) {
	owner, err := tunnel.OwnerOf(i.Token)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	// JSON is YAML too, and keeps each value on one line whatever it holds.
	quote := template.FuncMap{"quote": asJSON[string], "list": asJSON[[]string]}
	if err := template.Must(template.New("").Funcs(quote).Parse(manifest)).Execute(&text, struct {
		Install
		ClusterID, TokenDigest string
		BindsAny               bool
	}{
		i, owner.ClusterID.String(), fmt.Sprintf("%.8x", secret.Hash(i.Token+i.CA)), i.Ceiling.Bindable() == nil,
	}); err != nil {
		return "", fmt.Errorf("write the connector's manifest: %w", err)
	}
	return text.String() + binding.RolesManifest, nil
}

// Command installs the connector with kubectl alone.
func (i Install) Command() (string, error) {
	text, err := i.Manifest()
	return "kubectl apply --server-side --force-conflicts --field-manager=curfew -f - <<'EOF'\n" + text + "EOF\n", err
}

// Rotation gives an installed connector this ticket's token, and changes nothing else. The token stays out of
// kubectl's arguments, which other users of the machine can see.
func (t Ticket) Rotation() string {
	kubectl := "kubectl -n " + Namespace
	return kubectl + " patch secret " + Name + " --patch-file /dev/stdin <<'EOF' &&\nstringData: {token: " + t.Token +
		"}\nEOF\n" + kubectl + " rollout restart deployment " + Name + "\n"
}

func asJSON[T any](value T) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// OnLoopback reports whether the gateway's address is one that no pod can reach.
func (t Ticket) OnLoopback() bool {
	address, err := url.Parse(t.URL)
	return err == nil && netguard.IsLoopback(address.Hostname())
}
