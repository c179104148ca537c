package mail_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	netmail "net/mail"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// outbox is a ledger with one e-mail in it, for a mail server.
type outbox struct {
	*world.World
	ledger *mail.Service
	id     uuid.UUID
	letter mail.Message
	log    bytes.Buffer
}

func newOutbox(t *testing.T, address string, roots *x509.CertPool) *outbox {
	o, from := &outbox{World: world.New(t)}, &netmail.Address{Name: "Guardia de Logroño", Address: "curfew@example.com"}
	o.letter = letter
	o.ledger = &mail.Service{
		DB: o.DB, Keys: o.Keys, Sender: world.Must(mail.NewSMTP(address, from, from.Address, roots)),
		Log: slog.New(slog.NewTextHandler(&o.log, nil)),
	}
	o.Do(o.DB.Tx(o.Ctx, func(tx pgx.Tx) error {
		return o.ledger.Queue(o.Ctx, tx, o.Now, mail.Email{TenantID: o.Admin.TenantID, Kind: mail.PasswordLink})
	}))
	o.Do(o.DB.QueryRow(o.Ctx, "SELECT id FROM emails").Scan(&o.id))
	return o
}

var letter = mail.Message{
	To: "ana@example.com", Subject: "Tu acceso a producción termina mañana, señora Núñez", Text: "¿Más tiempo?\n.\nSí",
	HTML: "<p>¿Más tiempo?</p>", UnsubscribeURL: "https://curfew.example.com/unsubscribe/" + strings.Repeat("x", 90),
}

// attempt tries once more, after any wait, and says where the e-mail then stands.
func (o *outbox) attempt() (state string) {
	o.Pass(time.Hour)
	world.Must(o.ledger.Attempt(o.Ctx, o.Now, o.id, func(context.Context, time.Time, mail.Email) (*mail.Message, error) {
		return &o.letter, nil
	}))
	o.Do(o.DB.QueryRow(o.Ctx, "SELECT trim(state || ' ' || problem) FROM emails").Scan(&state))
	return state
}

// loopbackCertificate gives a stopped server for its certificate, which names 127.0.0.1.
func loopbackCertificate() (*httptest.Server, *x509.CertPool) {
	certified, roots := httptest.NewTLSServer(nil), x509.NewCertPool()
	certified.Close()
	roots.AddCert(certified.Certificate())
	return certified, roots
}

// writeCertificate saves a certificate for 127.0.0.1 with its key, in one file.
func writeCertificate(t *testing.T, dir string) (file string, roots *x509.CertPool) {
	certified, roots := loopbackCertificate()
	file = filepath.Join(dir, "pair.pem")
	key := world.Must(x509.MarshalPKCS8PrivateKey(certified.TLS.Certificates[0].PrivateKey))
	world.Equal(t, "writing the key", os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o644), nil)
	return file, roots
}

func TestMailpitGetsAWholeEmailOverSTARTTLSWithAPassword(t *testing.T) {
	dir := t.TempDir()
	pair, roots := writeCertificate(t, dir)
	relay, api := harness.FreeAddress(t), harness.FreeAddress(t)
	command := exec.Command(world.Must(tools.FindMailpit(t.Context())), "--smtp", relay, "--listen", api,
		"--smtp-tls-cert", pair, "--smtp-tls-key", pair, "--smtp-require-starttls", "--smtp-disable-rdns",
		"--disable-version-check", "--database", filepath.Join(dir, "db"))
	command.Env = []string{"MP_SMTP_AUTH=curfew:p/ss"}
	running := world.Must(child.Start(command, syscall.SIGTERM))
	defer func() { _ = running.Stop(time.Minute) }()
	harness.Eventually(t, "Mailpit", func() bool {
		return !slices.ContainsFunc([]string{relay, api}, func(address string) bool {
			conn, err := net.Dial("tcp", address)
			return err != nil || conn.Close() != nil
		})
	})

	address := "smtp://curfew:p%2Fss@" + relay + "?tls=required"
	world.Equal(t, "an unknown authority", newOutbox(t, address, x509.NewCertPool()).attempt(), "pending settings")
	world.Equal(t, "a wrong password", newOutbox(t, "smtp://curfew:no@"+relay, nil).attempt(), "pending settings")
	o := newOutbox(t, address, roots)
	world.Equal(t, "state", o.attempt(), "sent")
	get := func(route string) harness.Response {
		return harness.Send(t, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
			world.Must(http.NewRequest(http.MethodGet, "http://"+api+"/api/v1/message/latest"+route, nil)))
	}
	got := harness.Decode[struct {
		From                           netmail.Address
		MessageID, Subject, Text, HTML string
	}](get(""))
	world.Equal(t, "subject", got.Subject, letter.Subject)
	world.Equal(t, "sender", got.From.Name, "Guardia de Logroño")
	world.Equal(t, "id", got.MessageID, o.id.String()+"@example.com")
	world.Equal(t, "text", strings.TrimSpace(strings.ReplaceAll(got.Text, "\r", "")), letter.Text)
	world.Equal(t, "HTML", strings.TrimSpace(got.HTML), letter.HTML)
	get("/raw").Want(http.StatusOK, "List-Unsubscribe: <"+letter.UnsubscribeURL+">",
		"List-Unsubscribe-Post: List-Unsubscribe=One-Click")
}

// troubledRelay answers one step of its first conversation with reply, or hangs up there if that is empty.
func troubledRelay(t *testing.T, step, reply string) (address string, bodies *atomic.Int32) {
	listener := world.Must(net.Listen("tcp", "127.0.0.1:0"))
	return "smtp://" + listener.Addr().String(), serveRelay(t, listener, func(line string) (answer string, own bool) {
		own = strings.HasPrefix(line, step)
		if own {
			step = "never again"
		}
		return reply, own
	})
}

// serveRelay agrees to each line for which script has no answer of its own, and counts the e-mails that it was sent
// whole.
func serveRelay(t *testing.T, listener net.Listener, script func(line string) (string, bool)) *atomic.Int32 {
	bodies := new(atomic.Int32)
	t.Cleanup(func() { _ = listener.Close() })
	converse := func(conn *textproto.Conn) {
		defer conn.Close()
		for answer := "220 ready"; answer != "" && conn.PrintfLine("%s", answer) == nil; {
			line, err := ".", error(nil)
			if answer == "354 go on" {
				_, err = conn.ReadDotBytes()
				bodies.Add(1)
			} else {
				line, err = conn.ReadLine()
			}
			if err != nil {
				return
			}
			scripted, own := script(line)
			answer = "250 fine"
			switch {
			case own:
				answer = scripted
			case line == "DATA":
				answer = "354 go on"
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			converse(textproto.NewConn(conn))
		}
	}()
	return bodies
}

func TestAServerWithTLSFromTheStartAndOnlyLOGINGetsTheEmail(t *testing.T) {
	certified, roots := loopbackCertificate()
	listener := world.Must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: certified.TLS.Certificates}))
	coded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	answers := map[string]string{
		"EHLO example.com": "250-hello\r\n250 AUTH XOAUTH2 LOGIN", "AUTH LOGIN": "334 " + coded("Username:"),
		coded("ana@example.com"): "334 " + coded("Password:"), coded("p/ss"): "235 welcome", coded("wrong"): "535 no",
	}
	bodies := serveRelay(t, listener, func(line string) (string, bool) { return answers[line], answers[line] != "" })
	attempt := func(password string, roots *x509.CertPool) string {
		return newOutbox(t, "smtps://ana@example.com:"+password+"@"+listener.Addr().String(), roots).attempt()
	}
	world.Equal(t, "an unknown authority", attempt("p%2Fss", x509.NewCertPool()), "pending settings")
	world.Equal(t, "a wrong password", attempt("wrong", roots), "pending settings")
	world.Equal(t, "the right one", attempt("p%2Fss", roots), "sent")
	world.Equal(t, "e-mails sent", bodies.Load(), 1)
}

func TestOnlyWhatSurelyDidNotLeaveAndMayYetIsTriedAgain(t *testing.T) {
	for _, c := range []struct {
		step, reply, option, first, second string
		bodies                             int32
	}{
		{"RCPT", "451 greylisted", "", "pending no_answer", "sent no_answer", 1},
		{"RCPT", "", "", "pending no_answer", "sent no_answer", 1},
		{"RCPT", "550 5.1.1 <a>: User unknown in relay recipient table", "", "failed refused", "failed refused", 0},
		{"RCPT", "550 Administrative prohibition", "", "pending refused", "sent refused", 1},
		{"RCPT", "553 5.7.1 <a>: Sender address rejected: not owned", "", "pending settings", "sent settings", 1},
		{"RCPT", "550 5.1.0 <a>: Sender address rejected: User unknown", "", "pending settings", "sent settings", 1},
		{"DATA", "550 5.4.5 Daily user sending limit exceeded.", "", "pending quota", "sent quota", 1},
		{"DATA", "432 4.3.2 Concurrent connections limit exceeded.", "", "pending", "sent", 1},
		{"MAIL", "550 not your domain", "", "pending settings", "sent settings", 1},
		{".", "452 no room", "", "pending no_answer", "sent no_answer", 2},
		{".", "554 Message rejected: Email address is not verified.", "", "pending settings", "sent settings", 2},
		{".", "552 5.3.4 Too big", "", "failed refused", "failed refused", 1},
		{".", "251 forwarded", "", "failed unsure", "failed unsure", 1},
		{".", "", "", "failed unsure", "failed unsure", 1},
		{"none", "", "?tls=required", "pending settings", "pending settings", 0},
	} {
		t.Run(c.step+" "+c.reply, func(t *testing.T) {
			address, bodies := troubledRelay(t, c.step, c.reply)
			o := newOutbox(t, address+c.option, nil)
			world.Equal(t, "at first", o.attempt(), c.first)
			world.Equal(t, "later", o.attempt(), c.second)
			world.Equal(t, "e-mails sent whole", bodies.Load(), c.bodies)
			world.Equal(t, "logged as uncertain", strings.Contains(o.log.String(), "uncertain=true"), c.first == "failed unsure")
		})
	}
}

func TestAnEmailThatACrashInterruptedIsNotSentAgain(t *testing.T) {
	address, bodies := troubledRelay(t, "none", "")
	o := newOutbox(t, address, nil)
	world.Must(o.DB.Exec(o.Ctx, "UPDATE emails SET perhaps_sent_at = due_at, attempts = 1"))
	world.Equal(t, "state", o.attempt(), "failed unsure")
	world.Equal(t, "e-mails sent", bodies.Load(), 0)
}
