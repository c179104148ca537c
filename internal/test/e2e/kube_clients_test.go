package e2e

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestKubectlStreamsOverBothProtocols(t *testing.T) {
	t.Parallel()
	for _, protocol := range streamProtocols {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			front := newFront(t)
			u := front.over(t, protocol)
			front.grant("developer", "8h")

			o := finish(u.command("exec", "web", "--", "sh", "-c", "echo out; echo err >&2; exit 3"))
			wantText(t, "exec", o.stdout+o.stderr+fmt.Sprint(o.err),
				"out\nerr\ncommand terminated with exit code 3\nexit status 3")
			u.openShell("attach", "-i", "web")
			u.followLogs(front.pod)

			onTerminal := u.command("exec", "-it", "web", "--", "sh", "-c", "tty; read line")
			terminal, err := pty.Start(onTerminal)
			must(t, err)
			defer terminal.Close()
			u.endWithTest(onTerminal)
			(&session{user: u, name: "exec -it", out: bufio.NewReader(terminal)}).await("/dev/")

			// Both commands answer only after the end of their input.
			data := make([]byte, 4<<20)
			_, _ = rand.Read(data)
			piped := u.command("exec", "-i", "web", "--", "sh", "-c", "cat > piped; cat piped")
			piped.Stdin = bytes.NewReader(data)
			wantText(t, "exec -i", digest([]byte(finish(piped).stdout)), digest(data))
			must(t, os.WriteFile(filepath.Join(u.shell.Home, "sent"), data, 0o600))
			u.kubectl("cp", "sent", "web:copied")
			u.kubectl("cp", "web:copied", "back")
			back, err := os.ReadFile(filepath.Join(u.shell.Home, "back"))
			must(t, err)
			wantText(t, "cp there and back", digest(back), digest(data))

			_, near, far := u.forwardPort(front.pod)
			must(t, far.Close())
			u.awaitEnd(near)

			// kubectl falls back to SPDY without a word, so ask the cluster's side.
			upgrades := slices.DeleteFunc(front.seen(), func(r *http.Request) bool { return r.Header.Get("Upgrade") == "" })
			for _, r := range upgrades {
				wantWithin(t, r.URL.Path, strings.ToLower(r.Header.Get("Upgrade")), strings.ToLower(protocol))
			}
			if len(upgrades) < 7 {
				t.Errorf("the cluster saw %d upgrades", len(upgrades))
			}
		})
	}
}

func digest(data []byte) string { return fmt.Sprintf("%d bytes, %x", len(data), sha256.Sum256(data)) }

func TestHelmInstallsUpgradesAndShowsTheNotice(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "8h")
	chart := filepath.Join(s.shell.Home, "chart")
	must(t, os.MkdirAll(filepath.Join(chart, "templates"), 0o700))
	must(t,
		os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("apiVersion: v2\nname: shop\nversion: 1.0.0\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(chart, "templates", "settings.yaml"),
		[]byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {colour: {{ .Values.colour }} }\n"),
		0o600))
	helm := func(args ...string) outcome {
		cmd, err := s.shell.Helm(s.ctx, append(args, "-n", s.namespace)...)
		must(t, err)
		return finish(cmd)
	}

	if o := helm("install", "shop", chart, "--set", "colour=red"); o.err != nil || strings.Contains(o.stderr, "curfew:") {
		t.Fatalf("install: %+v", o)
	}
	s.curfew.Clock.Advance(7*time.Hour + 18*time.Minute)
	wantWithin(t, "helm list -A", helm("list", "-A").stdout, "shop")
	o := helm("upgrade", "shop", chart, "--set", "colour=blue")
	must(t, o.err)
	wantWithin(t, "upgrade", o.stderr, "curfew: your access to prod as developer on namespace "+s.namespace+" ends in 4")
	wantText(t, "colour", s.kubectl("get", "configmap", "settings", "-o", "jsonpath={.data.colour}").stdout, "blue")

	s.revoke(g)
	wantWithin(t, "after the revoke", helm("uninstall", "shop").stderr, "was revoked at")
}
