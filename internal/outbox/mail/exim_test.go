package mail_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// eximConfig queues e-mail and delivers none. It has no SMTPUTF8, and like most servers it checks the sender only at
// RCPT. It takes the sender once the file "verified" exists.
const eximConfig = `
primary_hostname = mail.test
keep_environment =
spool_directory = DIR/spool
log_file_path = DIR/%slog
pid_file_path = DIR/pid
queue_only
host_lookup =
smtputf8_advertise_hosts =
tls_advertise_hosts = *
tls_certificate = DIR/pair.pem
acl_smtp_rcpt = recipient

begin acl
recipient:
  deny !encrypted = *
  deny !authenticated = *
  deny !condition = ${if exists{DIR/verified}}
       message = Sender verify failed
  accept

begin authenticators
plain:
  driver = plaintext
  public_name = PLAIN
  server_prompts = :
  server_condition = ${if eq{$auth2 $auth3}{curfew p/ss}}
  server_advertise_condition = ${if def:tls_in_cipher}
`

func TestEximGetsAnEmailOverSTARTTLSOnceItsSenderIsVerified(t *testing.T) {
	dir := world.Must(os.MkdirTemp("", "curfew-exim-"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	_, roots := writeCertificate(t, dir)
	relay, config := harness.FreeAddress(t), filepath.Join(dir, "exim.conf")
	o := newOutbox(t, "smtp://curfew:p%2Fss@"+relay+"?tls=required", roots)
	o.Do(os.Chmod(dir, 0o777)) // started by root, Exim becomes its own user
	o.Do(os.WriteFile(config, []byte(strings.ReplaceAll(eximConfig, "DIR", dir)), 0o644))
	exim := exec.Command(world.Must(tools.FindExim(t.Context())), "-C", config, "-bdf",
		"-oX", strings.Replace(relay, ":", ".", 1))
	running := world.Must(child.Start(exim, syscall.SIGTERM))
	defer func() { _ = running.Stop(time.Minute) }()
	harness.Eventually(t, "Exim", func() bool {
		conn, err := net.Dial("tcp", relay)
		return err == nil && conn.Close() == nil
	})

	o.letter.To = "bo@münchen.test"
	world.Equal(t, "with the sender refused", o.attempt(), "pending settings")
	o.Do(os.WriteFile(filepath.Join(dir, "verified"), nil, 0o644))
	world.Equal(t, "once that is mended", o.attempt(), "sent settings")
	queued := world.Must(filepath.Glob(filepath.Join(dir, "spool", "input", "*-H")))
	if len(queued) != 1 {
		t.Fatalf("queued: %v", queued)
	}
	envelope := string(world.Must(os.ReadFile(queued[0])))
	for _, want := range []string{"\nbo@xn--mnchen-3ya.test\n", "-received_protocol esmtpsa", o.id.String()} {
		world.Equal(t, fmt.Sprintf("%q in %s", want, envelope), strings.Contains(envelope, want), true)
	}
}
