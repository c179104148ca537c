package e2e

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// session is a kubectl that stays running.
type session struct {
	user *kubeUser
	name string
	in   io.Writer
	out  *bufio.Reader
	// cause makes the word appear on out, by way of the cluster.
	cause func(word string)
}

func (u *kubeUser) start(args ...string) *session {
	u.t.Helper()
	cmd := u.command(args...)
	in, err := cmd.StdinPipe()
	must(u.t, err)
	out, err := cmd.StdoutPipe()
	must(u.t, err)
	cmd.Stderr = cmd.Stdout
	must(u.t, cmd.Start())
	u.endWithTest(cmd)
	return &session{user: u, name: args[0], in: in, out: bufio.NewReader(out)}
}

func (u *kubeUser) endWithTest(cmd *exec.Cmd) {
	u.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// await returns the next line that holds the text.
func (s *session) await(text string) string {
	s.user.t.Helper()
	for seen := ""; ; {
		line, err := s.out.ReadString('\n')
		if strings.Contains(line, text) {
			return line
		}
		seen += line
		if err != nil {
			s.user.t.Fatalf("kubectl %s ended before %q:\n%s", s.name, text, seen)
		}
	}
}

// works proves that the stream is open now.
func (s *session) works() *session {
	s.user.t.Helper()
	word := strings.ToLower(rand.Text())
	s.cause(word)
	s.await(word)
	return s
}

func (s *session) ends() {
	s.user.t.Helper()
	_, _ = io.Copy(io.Discard, s.out)
	if s.user.ctx.Err() != nil {
		s.user.t.Fatalf("kubectl %s stayed open", s.name)
	}
}

func (u *kubeUser) watchConfigMaps() *session {
	s := u.start("get", "configmaps", "--watch")
	s.cause = func(word string) {
		must(u.t, sharedCluster(u.t).Do(u.ctx, http.MethodPost, "/api/v1/namespaces/"+u.namespace+"/configmaps",
			corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: word}}, nil))
	}
	// The first may have come with the list; the second can only come from the watch.
	return s.works().works()
}

func (u *kubeUser) followLogs(pod *kubecluster.Pod) *session {
	s := u.start("logs", "--follow", pod.Name)
	s.cause = func(word string) { pod.Log(word) }
	return s.works()
}

// openShell runs sh through exec or attach.
func (u *kubeUser) openShell(args ...string) *session {
	s := u.start(args...)
	s.cause = func(word string) { fmt.Fprintln(s.in, "echo", word) }
	return s.works()
}

func (u *kubeUser) execShell() *session { return u.openShell("exec", "-i", "web", "--", "sh") }

// forwardPort returns kubectl, and both ends of one connection through it.
func (u *kubeUser) forwardPort(pod *kubecluster.Pod) (s *session, near, far net.Conn) {
	u.t.Helper()
	listener, err := pod.Listen(80)
	must(u.t, err)
	defer listener.Close()
	s = u.start("port-forward", "--address=127.0.0.1", pod.Name, ":80")
	near, err = net.Dial("tcp", strings.Fields(s.await("Forwarding from"))[2])
	must(u.t, err)
	deadline, _ := u.ctx.Deadline()
	must(u.t, listener.(*net.TCPListener).SetDeadline(deadline))
	far, err = listener.Accept()
	must(u.t, err)
	u.t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
		must(u.t, pair[1].SetDeadline(deadline))
		fmt.Fprintln(pair[0], "hello")
		line, _ := bufio.NewReader(pair[1]).ReadString('\n')
		wantText(u.t, "through the port", line, "hello\n")
	}
	return s, near, far
}
