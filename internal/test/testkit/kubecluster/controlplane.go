package kubecluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"github.com/curfew/curfew/internal/platform/child"
)

var errEnded = errors.New("ended while starting")

func (c *Cluster) startControlPlane(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcd, peer := "https://127.0.0.1:"+ports[0], "https://127.0.0.1:"+ports[1]
	c.URL = "https://127.0.0.1:" + ports[2]
	for name, content := range map[string]string{
		"cert.pem":   string(c.identity.certPEM),
		"key.pem":    string(c.identity.keyPEM),
		"signer.pem": string(c.identity.tokenKeyPEM),
		"tokens.csv": c.Token + ",admin,admin,system:masters\n" + c.controllersToken() +
			",controllers,controllers,system:masters\n",
		"audit.yaml": auditPolicy,
	} {
		if err := os.WriteFile(c.file(name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	c.Admin, err = c.NewShell(c.Kubeconfig())
	if err != nil {
		return err
	}
	c.client, err = rest.HTTPClientFor(c.Config())
	if err != nil {
		return err
	}
	if err := c.spawn(c.programs.Etcd, "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--client-cert-auth", "--cert-file=cert.pem", "--key-file=key.pem", "--trusted-ca-file=cert.pem",
		"--peer-client-cert-auth", "--peer-cert-file=cert.pem", "--peer-key-file=key.pem", "--peer-trusted-ca-file=cert.pem",
	); err != nil {
		return err
	}
	if err := c.spawn(c.programs.APIServer, "--bind-address=127.0.0.1", "--secure-port="+ports[2],
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--etcd-servers="+etcd, "--etcd-cafile=cert.pem", "--etcd-certfile=cert.pem", "--etcd-keyfile=key.pem",
		"--watch-cache=false", // before etcd 3.4.31, the cache of a quiet resource lags and new watches time out
		"--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount",
		"--service-account-issuer="+c.URL, "--service-account-jwks-uri="+c.URL+"/openid/v1/jwks",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=signer.pem", "--service-account-signing-key-file=signer.pem",
		"--kubelet-client-certificate=cert.pem", "--kubelet-client-key=key.pem",
		"--kubelet-certificate-authority=cert.pem", "--kubelet-preferred-address-types=InternalIP",
		"--audit-policy-file=audit.yaml", "--audit-log-path=audit.log", "--audit-log-maxsize=1000",
	); err != nil {
		return err
	}
	return c.await(ctx, func(ctx context.Context) error { return c.Do(ctx, http.MethodGet, "/readyz", nil, nil) })
}

func (c *Cluster) controllersToken() string { return c.Token + "-controllers" }

func (c *Cluster) spawn(program string, args ...string) error {
	log, err := os.Create(c.file(filepath.Base(program) + ".out"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, []string{}, log, log
	// There is nothing to save, and a graceful API server waits a minute for its watches.
	process, err := child.Start(cmd, syscall.SIGKILL)
	if err == nil {
		c.processes = append(c.processes, process)
	}
	return err
}

// await repeats check until it passes, ctx is done or one of the cluster's programs ends.
func (c *Cluster) await(ctx context.Context, check func(context.Context) error) error {
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		for _, process := range c.processes {
			select {
			case <-process.Done():
				return fmt.Errorf("a program %w:%s", errEnded, c.outputTails())
			default:
			}
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (c *Cluster) outputTails() (tails string) {
	files, _ := filepath.Glob(c.file("*.out"))
	for _, file := range files {
		out, _ := os.ReadFile(file)
		tails += fmt.Sprintf("\n%s: %s", filepath.Base(file), out[max(0, len(out)-600):])
	}
	return tails
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(portOf(listener)))
	}
	return ports, nil
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }
