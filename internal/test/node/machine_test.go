//go:build node

package node

import (
	"crypto/rand"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

const (
	// The namespace's own address. The machine is 10.0.2.2.
	hostAddress = "10.0.2.1"
	// insideVariable names the working directory, for the test's second run inside the namespace.
	insideVariable = "CURFEW_NODE_TEST_DIR"
	patience       = 8 * time.Minute
)

var debianPackages = strings.Fields(`busybox-static containerd runc containernetworking-plugins iptables
	libc6 libseccomp2 libip4tc2 libip6tc2 libxtables12 libmnl0 libnftnl11 libnetfilter-conntrack3 libnfnetlink0`)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run gives what a program printed, and ends the test if it fails.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	began := time.Now()
	for ; !happened(); time.Sleep(2 * time.Second) {
		if time.Since(began) > patience {
			t.Fatalf("waited %s for %s", patience, what)
		}
	}
	t.Logf("waited %s for %s", time.Since(began).Round(time.Second), what)
}

// prepare installs and builds all that needs the network, and makes the machine's disk in dir.
func prepare(t *testing.T, dir string) {
	t.Setenv("CGO_ENABLED", "0")
	world.Must(tools.FindQEMU(t.Context()))
	world.Must(tools.FindHelm(t.Context()))
	programs := world.Must(tools.FindKubernetes(t.Context()))
	debian := world.Must(tools.UnpackDebian(t.Context(), debianPackages...))

	write := func(name string, content []byte) { must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600)) }
	certificate, key, err := cert.GenerateSelfSignedCertKey(hostAddress, []net.IP{net.IPv4(10, 96, 0, 1)}, nil)
	must(t, err)
	token := rand.Text()
	must(t, os.Mkdir(filepath.Join(dir, "node"), 0o700))
	write("cert.pem", certificate)
	write("key.pem", key)
	write("signer.pem", world.Must(keyutil.MakeEllipticPrivateKeyPEM()))
	write("tokens.csv", []byte(token+",admin,admin,system:masters\n"))
	kubeconfig := []byte(kubecluster.Kubeconfig("https://"+hostAddress+":6443", certificate, token))
	write("kubeconfig", kubeconfig)
	write("node/kubeconfig", kubeconfig)

	// The second image has a shell, and only sleeps. It is each pod's sandbox too.
	write("sleep", []byte("#!/usr/local/bin/sh\nexec sleep 86400\n"))
	busybox := filepath.Join(debian, "bin", "busybox")
	run(t, repository, "go", "build", "-ldflags", "-s -w", "-o", dir+"/", "./cmd/curfew")
	run(t, repository+"/deploy/image", "go", "build", "-o", dir+"/image", ".")
	run(t, dir, "./image", "--version=1", "--archive=node/1.tar", "--binary=amd64=curfew")
	run(t, dir, "./image", "--version=busybox", "--archive=node/busybox.tar", "--binary=amd64=sleep",
		"--file=sh="+busybox, "--file=tar="+busybox, "--file=test="+busybox)
	scripts := world.Must(filepath.Abs("testdata"))
	run(t, dir, "sh", scripts+"/build.sh", debian, filepath.Dir(programs.APIServer), scripts)
}

// boot starts the control plane and the machine. It must run inside the namespace.
func boot(t *testing.T, dir string) {
	if run(t, dir, "ip", "route") != "" {
		t.Fatal("this network already has a route")
	}
	run(t, dir, "sh", "-ec", `ip link set lo up; ip tuntap add node mode tap; ip link set node up
		ip address add `+hostAddress+`/24 dev node; ip route add 10.0.3.0/24 via 10.0.2.2
		ip route add 10.244.0.0/24 via 10.0.2.2`)
	programs := world.Must(tools.FindKubernetes(t.Context()))
	start := func(program, args string, more ...string) {
		command := exec.Command(program, append(strings.Fields(args), more...)...)
		log := world.Must(os.Create(filepath.Join(dir, filepath.Base(program)+".log")))
		command.Dir, command.Stdout, command.Stderr = dir, log, log
		process := world.Must(child.Start(command, syscall.SIGKILL))
		t.Cleanup(func() {
			_, _ = process.Stop(time.Second), log.Close()
			if text, _ := os.ReadFile(log.Name()); t.Failed() {
				t.Logf("%s said:\n%s", filepath.Base(program), text[max(0, len(text)-3000):])
			}
		})
	}
	// Five-level paging, the kernel's mitigations and any clock but the processor's are all very slow to emulate.
	start(world.Must(tools.FindQEMU(t.Context())), `-accel tcg -cpu max,la57=off -smp 2 -m 4096 -nographic -no-reboot
		-nodefaults -serial stdio -kernel vmlinuz -initrd initramfs
		-drive file=disk,format=raw,if=virtio,cache=unsafe
		-netdev tap,id=net,ifname=node,script=no,downscript=no -device virtio-net-pci,netdev=net,romfile=`,
		"-append", "console=ttyS0 mitigations=off tsc=reliable clocksource=tsc")
	start(programs.Etcd, "--data-dir=etcd --unsafe-no-fsync")
	start(programs.APIServer, `--etcd-servers=http://127.0.0.1:2379 --watch-cache=false --advertise-address=`+hostAddress+`
		--service-cluster-ip-range=10.96.0.0/24 --tls-cert-file=cert.pem --tls-private-key-file=key.pem
		--token-auth-file=tokens.csv --authorization-mode=RBAC --kubelet-preferred-address-types=InternalIP
		--service-account-issuer=https://kubernetes.default.svc --service-account-key-file=signer.pem
		--service-account-signing-key-file=signer.pem`)
	admin := kubectl{t, dir, filepath.Join(dir, "kubeconfig")}
	await(t, "the API server", func() bool { return admin.command("get", "--raw", "/readyz").Run() == nil })
	start(programs.ControllerManager, `--kubeconfig=kubeconfig --leader-elect=false --root-ca-file=cert.pem
		--service-account-private-key-file=signer.pem --node-monitor-grace-period=10m`)
	start(filepath.Join(filepath.Dir(programs.APIServer), "kube-scheduler"),
		"--kubeconfig=kubeconfig --leader-elect=false")
	await(t, "the node", func() bool {
		return admin.command("wait", "--for=condition=Ready", "node/node", "--timeout=1m").Run() == nil
	})
}

// kubectl runs the real one with a kubeconfig.
type kubectl struct {
	t               *testing.T
	dir, kubeconfig string
}

func (k kubectl) command(args ...string) *exec.Cmd {
	programs := world.Must(tools.FindKubernetes(k.t.Context()))
	command := exec.CommandContext(k.t.Context(), programs.Kubectl, args...)
	command.Dir, command.Env = k.dir, []string{"KUBECONFIG=" + k.kubeconfig, "HOME=" + k.dir}
	return command
}

// run gives kubectl's standard output, and ends the test if it fails.
func (k kubectl) run(args ...string) string {
	k.t.Helper()
	command, complaint := k.command(args...), &strings.Builder{}
	command.Stderr = complaint
	output, err := command.Output()
	if err != nil {
		k.t.Fatalf("kubectl %v: %v\n%s%s", args, err, output, complaint)
	}
	return string(output)
}

// session is a kubectl that is still running.
type session struct {
	input   io.WriteCloser
	output  *harness.Log // both streams
	process *os.Process
}

func (k kubectl) start(args ...string) session {
	command, output := k.command(args...), &harness.Log{}
	command.Stdout, command.Stderr = output, output
	input := world.Must(command.StdinPipe())
	must(k.t, command.Start())
	k.t.Cleanup(func() {
		_ = command.Wait() // the test's context has killed it
		if k.t.Failed() {
			k.t.Logf("kubectl %v said:\n%s", args, output)
		}
	})
	return session{input, output, command.Process}
}
