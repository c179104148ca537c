package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// laptop is a home directory in which the built curfew and kubectl run, with no browser and no other variable.
type laptop struct {
	t                testing.TB
	home, kubeconfig string
	env              []string
}

func newLaptop(t testing.TB, kubeconfig string) *laptop {
	l := &laptop{t: t, home: t.TempDir()}
	l.kubeconfig = filepath.Join(l.home, "kubeconfig")
	l.env = []string{"HOME=" + l.home, "KUBECONFIG=" + l.kubeconfig, "PATH=" + os.Getenv("PATH")}
	if kubeconfig != "" {
		l.write("kubeconfig", kubeconfig)
	}
	return l
}

func (l *laptop) with(env ...string) *laptop {
	changed := *l
	changed.env = slices.Concat(l.env, env)
	return &changed
}

// as stands in for login, as a script does.
func (l *laptop) as(curfew *harness.Curfew, c *harness.Client) *laptop {
	return l.with("CURFEW_URL="+curfew.URL(), "CURFEW_TOKEN="+c.Bearer())
}

func (l *laptop) write(name, text string) string {
	path := filepath.Join(l.home, name)
	must(l.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(l.t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (l *laptop) read(name string) string {
	text, err := os.ReadFile(filepath.Join(l.home, name))
	must(l.t, err)
	return string(text)
}

func (l *laptop) config() *clientcmdapi.Config {
	config, err := clientcmd.LoadFromFile(l.kubeconfig)
	must(l.t, err)
	return config
}

func (l *laptop) curfew(args ...string) *exec.Cmd {
	cmd := harness.Command(l.t, nil, args...)
	cmd.Dir, cmd.Env = l.home, l.env
	return cmd
}

func (l *laptop) kubectl(args ...string) *exec.Cmd {
	cmd := sharedCluster(l.t).Admin.Kubectl(l.t.Context(), args...)
	cmd.Dir, cmd.Env = l.home, l.env
	return cmd
}

// works runs a command that must succeed and print each text, on either stream.
func (l *laptop) works(cmd *exec.Cmd, texts ...string) outcome {
	l.t.Helper()
	return l.check(finish(cmd), true, texts...)
}

// fails runs a command that must fail, with each text on standard error.
func (l *laptop) fails(cmd *exec.Cmd, texts ...string) outcome {
	l.t.Helper()
	return l.check(finish(cmd), false, texts...)
}

func (l *laptop) check(o outcome, success bool, texts ...string) outcome {
	l.t.Helper()
	printed := o.stderr
	if success {
		printed += o.stdout
	}
	if (o.err == nil) != success ||
		slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(printed, text) }) {
		l.t.Fatalf("the command ended with %v; want success=%t and %q\n%s%s", o.err, success, texts, o.stderr, o.stdout)
	}
	return o
}

// underway is a command that has not ended yet.
type underway struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr harness.Log
}

func (l *laptop) start(cmd *exec.Cmd) *underway {
	u := &underway{t: l.t, cmd: cmd}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &u.stdout, &u.stderr, time.Minute
	must(l.t, cmd.Start())
	giveUp := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	l.t.Cleanup(func() {
		giveUp.Stop()
		_, _ = cmd.Process.Kill(), cmd.Wait()
	})
	return u
}

// says waits for a pattern, and returns its first group.
func (u *underway) says(pattern string) string {
	u.t.Helper()
	var found []string
	harness.Eventually(u.t, "the command to say "+pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(u.stderr.String() + u.stdout.String())
		return found != nil
	})
	return found[1]
}

func (u *underway) end() outcome {
	err := u.cmd.Wait()
	return outcome{u.stdout.String(), u.stderr.String(), err}
}

const deviceCode = `this code: (\w{4}-\w{4})\n`

// login signs in by device code.
func (l *laptop) login(person *harness.Client, args ...string) outcome {
	l.t.Helper()
	login := l.start(l.curfew(append([]string{"login"}, args...)...))
	person.Submit("/cli/answer", "code", login.says(deviceCode), "allow", "true").Want(http.StatusSeeOther)
	return l.check(login.end(), true)
}

// store finds the config directory, wherever this system puts it.
func (l *laptop) store() (store apiclient.Store) {
	must(l.t, filepath.WalkDir(l.home, func(path string, _ os.DirEntry, err error) error {
		if filepath.Base(path) == "curfew" {
			store.Dir = path
		}
		return err
	}))
	return store
}

func (l *laptop) signIn() apiclient.SignIn {
	all, err := l.store().List(apiclient.Address{})
	must(l.t, err)
	in, err := l.store().Read(all[0])
	must(l.t, err)
	return in
}

// age makes the cached tokens as old as the server finds them after its clock was advanced.
func (l *laptop) age(d time.Duration) {
	in := l.signIn()
	in.API.ExpiresAt = in.API.ExpiresAt.Add(-d)
	for name, cached := range in.Clusters {
		in.Clusters[name] = apiclient.Cached{Token: cached.Token, ExpiresAt: cached.ExpiresAt.Add(-d)}
	}
	must(l.t, l.store().Save(l.t.Context(), in))
}
