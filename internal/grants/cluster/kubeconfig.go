package cluster

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// kubeconfig is what Curfew takes from one. Only embedded data is taken: no plugin runs and no file is read.
type kubeconfig struct {
	credential   upstream.Credential
	context      string
	expiresAt    *time.Time
	ownNamespace string
}

// The parser's own message may quote the file, and so a secret. Only its line number is repeated.
var errorLine = regexp.MustCompile(`yaml: line (\d+)`)

func refuse(message string, args ...fault.Args) error {
	return fault.Field("kubeconfig", message, args...)
}

func parseKubeconfig(file string) (kubeconfig, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), []byte(file))
	if err != nil {
		return kubeconfig{}, refuse("cluster.kubeconfig.encoding")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return kubeconfig{}, refuse("input.required")
	}
	config, err := clientcmd.Load(text)
	if err != nil {
		if strings.Contains(err.Error(), "illegal base64 data") { // the parser's error keeps no type
			return kubeconfig{}, refuse("cluster.kubeconfig.cut")
		}
		if line := errorLine.FindStringSubmatch(err.Error()); line != nil {
			return kubeconfig{}, refuse("cluster.kubeconfig.syntax", fault.Args{Value: line[1]})
		}
		return kubeconfig{}, refuse("cluster.kubeconfig.malformed")
	}
	name, err := contextOf(config)
	if err != nil {
		return kubeconfig{}, err
	}
	about := fault.Args{Name: input.Excerpt(name)}
	server, user := config.Clusters[config.Contexts[name].Cluster], config.AuthInfos[config.Contexts[name].AuthInfo]
	if server == nil || user == nil {
		return kubeconfig{}, refuse("cluster.kubeconfig.incomplete", about)
	}
	token := strings.TrimSpace(user.Token)
	switch {
	case user.Exec != nil || user.AuthProvider != nil:
		return kubeconfig{}, refuse("cluster.kubeconfig.plugin", about)
	case server.CertificateAuthority != "" || user.ClientCertificate != "" || user.ClientKey != "" || user.TokenFile != "":
		return kubeconfig{}, refuse("cluster.kubeconfig.file", about)
	case user.Impersonate != "" || len(user.ImpersonateGroups) > 0:
		return kubeconfig{}, refuse("cluster.kubeconfig.impersonates", about)
	case bytes.Contains(text, []byte("DATA+OMITTED")) || token == "REDACTED":
		return kubeconfig{}, refuse("cluster.kubeconfig.redacted")
	case cutShort(server.CertificateAuthorityData), cutShort(user.ClientCertificateData), cutShort(user.ClientKeyData):
		return kubeconfig{}, refuse("cluster.kubeconfig.cut")
	case token == "" && len(user.ClientCertificateData) == 0, !httpguts.ValidHeaderFieldValue(token):
		return kubeconfig{}, refuse("cluster.kubeconfig.no_credential", about)
	}
	parsed := kubeconfig{context: input.Clip(name, 253), credential: upstream.Credential{
		Server: strings.TrimSpace(server.Server), TLSServerName: server.TLSServerName, ProxyURL: server.ProxyURL,
		CA: server.CertificateAuthorityData, UnverifiedTLS: server.InsecureSkipTLSVerify,
		Token: token, ClientCert: user.ClientCertificateData, ClientKey: user.ClientKeyData,
	}}
	parsed.inspect()
	return parsed, nil
}

// cutShort holds for PEM whose last block has no end, even where whole blocks come before it.
func cutShort(data []byte) bool {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(data) {
		data = rest
	}
	return bytes.Contains(data, []byte("-----BEGIN"))
}

func contextOf(config *clientcmdapi.Config) (string, error) {
	names := slices.Sorted(maps.Keys(config.Contexts))
	switch {
	case len(names) == 0:
		return "", refuse("cluster.kubeconfig.malformed")
	case len(names) == 1 && config.Contexts[cmp.Or(config.CurrentContext, names[0])] != nil:
		return names[0], nil
	case config.Contexts[config.CurrentContext] == nil:
		return "", refuse("cluster.kubeconfig.no_current", fault.Args{Value: input.Clip(strings.Join(names, ", "), 300)})
	}
	return config.CurrentContext, nil
}

// inspect reads what the credential says of itself. The cluster, not Curfew, verifies it.
func (k *kubeconfig) inspect() {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(k.credential.Token, &claims); err == nil {
		if claims.ExpiresAt != nil {
			k.expiresAt = new(claims.ExpiresAt.UTC())
		}
		if account, ok := strings.CutPrefix(claims.Subject, "system:serviceaccount:"); ok {
			k.ownNamespace, _, _ = strings.Cut(account, ":")
		}
	}
	// The API server tries a client certificate before a token, so its end is the one that matters.
	if block, _ := pem.Decode(k.credential.ClientCert); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			k.expiresAt = &certificate.NotAfter
		}
	}
}
