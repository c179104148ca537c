package cluster

import (
	"encoding/base64"
	"encoding/pem"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/kube/upstream"
)

const sample = `apiVersion: v1
kind: Config
current-context: prod
contexts:
- {name: laptop, context: {cluster: staging, user: plugin}}
- {name: prod, context: {cluster: prod, user: curfew}}
clusters:
- {name: staging, cluster: {server: "https://staging.example"}}
- name: prod
  cluster:
    server: https://prod.example:6443
    tls-server-name: kubernetes
    proxy-url: socks5://proxy.example:1080
users:
- {name: plugin, user: {exec: {command: aws}}}
- name: curfew
  user:
    token: s3cret
`

func TestAKubeconfigReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := kubeconfig{context: "prod", credential: upstream.Credential{
		Server: "https://prod.example:6443", TLSServerName: "kubernetes",
		ProxyURL: "socks5://proxy.example:1080", Token: "s3cret",
	}}
	rapid.Check(t, func(t *rapid.T) {
		file := sample
		if rapid.Bool().Draw(t, "JSON") {
			json, _ := yaml.YAMLToJSON([]byte(file))
			file = strings.ReplaceAll(string(json), `,"`, ",\n\t\"") + "\n"
		} else {
			file = rapid.SampledFrom([]string{"", "# Production\n", "---\n"}).Draw(t, "top") + file
		}
		file = "\n" + file + rapid.SampledFrom([]string{"", "\n\n", "  "}).Draw(t, "end")
		file = strings.ReplaceAll(file, "\n", rapid.SampledFrom([]string{"\n", "\r\n", " \n"}).Draw(t, "line end"))
		switch rapid.IntRange(0, 2).Draw(t, "encoding") {
		case 1:
			file = "\ufeff" + file
		case 2:
			file, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		}
		if got, err := parseKubeconfig(file); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestAKubeconfigThatCannotBeUsedSaysWhatToDoAndNoSecret(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"current-context: prod", "current-context: laptop", "Curfew runs no programs. Make Curfew's ServiceAccount"},
		{"token: s3cret", "auth-provider: {name: oidc}", "exec plugin or auth provider"},
		{"token: s3cret", "tokenFile: token.txt", "kubectl config view --minify --flatten"},
		{"token: s3cret", "client-key: key.pem", "points at a file"},
		{"tls-server-name: kubernetes", "certificate-authority: ca.pem", "points at a file"},
		{"token: s3cret", "token: s3cret\n    as: root", "impersonates"},
		{"token: s3cret", "token: REDACTED", "left the secrets out"},
		{"token: s3cret", `token: "s3cret\nX-Evil: 1"`, "a token on one line"},
		{"token: s3cret", "username: ana", "needs a token"},
		{"current-context: prod", "", "Set it to one of: laptop, prod."},
		{"user: curfew}", "user: nobody}", "not in the file"},
		{"apiVersion", "My cluster\napiVersion", "near line 2"},
		{"token: s3cret", "token: [s3cret]", "not a whole kubeconfig"},
		{"kind: Config", "kind: Config # espa\xf1ol", "Save it as UTF-8"},
	} {
		_, err := parseKubeconfig(strings.Replace(sample, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("with %q: %v", c.new, err)
		}
	}
}

func TestAServiceAccountTokenTellsItsEndAndNamespace(t *testing.T) {
	end := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Subject: "system:serviceaccount:tools:curfew", ExpiresAt: jwt.NewNumericDate(end),
	}).SignedString([]byte("key"))
	got, err := parseKubeconfig(strings.Replace(sample, "s3cret", token, 1))
	if err != nil || !got.expiresAt.Equal(end) || got.ownNamespace != "tools" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzKubeconfig(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, file string) {
		if got, err := parseKubeconfig(file); err == nil && got.credential.Token == "" &&
			len(got.credential.ClientCert) == 0 {
			t.Fatalf("accepted with no credential: %q", file)
		}
	})
}

func TestACertificateThatWasCutInCopyingIsNamedAsTheCause(t *testing.T) {
	block := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: make([]byte, 300)})
	chain := base64.StdEncoding.EncodeToString(append(block, block...))
	for _, kept := range []int{101, 102, 103, 104, len(chain) - 200, len(chain) - 201} {
		_, err := parseKubeconfig("contexts: [{name: c, context: {cluster: c, user: u}}]\n" +
			"users: [{name: u, user: {token: t}}]\n" +
			"clusters: [{name: c, cluster: {server: 'https://h', certificate-authority-data: " + chain[:kept] + "}}]")
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("with %d characters: %v", kept, err)
		}
	}
}
