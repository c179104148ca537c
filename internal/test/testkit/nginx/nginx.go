// Package nginx runs a real nginx as deploy/nginx-gateway.conf has it.
package nginx

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

const config = `user root root; daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_requests 1000000;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  upstream curfew_gateway { server %s; keepalive 64; keepalive_requests 1000000; }
  server { listen %s ssl http2; ssl_certificate cert.pem; ssl_certificate_key key.pem; include gateway.conf; }
}`

// Proxy is a running nginx, with a certificate from an authority of its own.
type Proxy struct{ URL, CAFile string }

// Start ends TLS in front of upstream, a host and port that speaks HTTPS, until the test ends. It adds
// the headers, each a name, a space and a value, to every request.
func Start(t testing.TB, upstream string, headers ...string) Proxy {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	program, err := tools.FindNginx(t.Context())
	must(err)
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(err)
	dir, address := t.TempDir(), harness.FreeAddress(t)
	_, here, _, _ := runtime.Caller(0)
	must(os.WriteFile(filepath.Join(dir, "cert.pem"), chain, 0o600))
	must(os.WriteFile(filepath.Join(dir, "key.pem"), key, 0o600))
	gateway, err := os.ReadFile(filepath.Join(here, "../../../../../deploy/nginx-gateway.conf"))
	must(err)
	for _, header := range headers {
		gateway = bytes.Replace(gateway, []byte("{"), []byte("{ proxy_set_header "+header+";"), 1)
	}
	must(os.WriteFile(filepath.Join(dir, "gateway.conf"), gateway, 0o600))
	must(os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, config, upstream, address), 0o600))

	said := &harness.Log{}
	command := exec.Command(program, "-p", dir, "-e", "stderr", "-c", filepath.Join(dir, "nginx.conf"))
	command.Stderr = said
	process, err := child.Start(command, syscall.SIGTERM)
	must(err)
	t.Cleanup(func() {
		_ = process.Stop(time.Second)
		if t.Failed() {
			t.Log("nginx said:\n" + said.String())
		}
	})
	harness.Eventually(t, "nginx to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return Proxy{"https://" + address, filepath.Join(dir, "cert.pem")}
}
