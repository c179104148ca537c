package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/smtp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/resend/resend-go/v2"
	gomail "github.com/wneessen/go-mail"

	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
)

// SMTP is a mail server, with the sender to use.
type SMTP struct {
	sender         *netmail.Address
	written        string // the sender as the operator wrote it
	address        string
	user, password string
	security       security
	tls            *tls.Config
}

// security is how a connection gets its TLS.
type security int

const (
	startTLS  security = iota
	implicit           // from the first byte
	ifOffered          // on loopback, where there is no network to listen on
	plainText
)

// NewSMTP reads smtp://user:password@host:port or smtps://…. Nil roots are the system's. Its errors never repeat the
// URL, which holds a password.
func NewSMTP(rawURL string, from *netmail.Address, written string, roots *x509.CertPool) (*SMTP, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || (u.Scheme != "smtp" && u.Scheme != "smtps") ||
		strings.Trim(u.Path, "/") != "" || u.Fragment != "" {
		return nil, errors.New("give smtp://user:password@host:587 or smtps://…, with any / ? # or % in the password " +
			"percent-encoded")
	}
	sender := &netmail.Address{Name: from.Name, Address: withASCIIDomain(from.Address)}
	s := &SMTP{sender: sender, written: written, user: u.User.Username()}
	s.password, _ = u.User.Password()
	s.tls = &tls.Config{ServerName: u.Hostname(), RootCAs: roots, MinVersion: tls.VersionTLS12}
	port := "587"
	switch {
	case u.RawQuery != "" && u.RawQuery != "tls=required" && (u.RawQuery != "tls=off" || u.Scheme == "smtps"):
		return nil, errors.New("the only options are ?tls=required and, with smtp://, ?tls=off")
	case u.Scheme == "smtps":
		s.security, port = implicit, "465"
	case u.RawQuery == "tls=off":
		s.security = plainText
	case u.RawQuery == "" && netguard.IsLoopback(u.Hostname()):
		// A relay on the same machine nearly always has a certificate of its own making.
		s.security, s.tls.InsecureSkipVerify = ifOffered, true
	}
	s.address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return s, nil
}

func (s *SMTP) from() string { return s.written }

// keyHash is nil, because SMTP has no idempotency key.
func (s *SMTP) keyHash() []byte { return nil }

// pace keeps to few connections, since Microsoft 365 allows a mailbox about three.
func (s *SMTP) pace() Pace { return Pace{Workers: 2, Call: callTimeout + verdictTimeout} }

// verdictTimeout is how long a server may scan an e-mail before it answers (RFC 5321, section 4.5.3.2.6). Hanging up
// sooner would leave nobody knowing whether it was sent.
const verdictTimeout = 10 * time.Minute

func (s *SMTP) send(ctx context.Context, id uuid.UUID, request *resend.SendEmailRequest, _ string) outcome {
	reached, err := s.deliver(ctx, id, request)
	if err == nil {
		return outcome{}
	}
	failed, detail := reached.outcome(err), err.Error()
	if s.password != "" {
		detail = strings.ReplaceAll(detail, s.password, "[the password]")
	}
	failed.detail = input.Clip(detail, 300)
	return failed
}

// deliver holds one conversation, and says how far it got.
func (s *SMTP) deliver(ctx context.Context, id uuid.UUID, request *resend.SendEmailRequest) (smtpStep, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	timeout := time.AfterFunc(callTimeout, hangUp)
	defer timeout.Stop()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return connecting, fmt.Errorf("connect: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	secured := conn
	if s.security == implicit {
		wrapped := tls.Client(conn, s.tls)
		if err := wrapped.HandshakeContext(ctx); err != nil {
			return introducing, fmt.Errorf("start TLS: %w", err)
		}
		secured = wrapped
	}
	client, err := smtp.NewClient(secured, s.tls.ServerName)
	if err != nil {
		return connecting, fmt.Errorf("wait for the greeting: %w", err)
	}
	if err := s.introduce(client); err != nil {
		return introducing, err
	}
	if err := client.Rcpt(request.To[0]); err != nil {
		return addressing, fmt.Errorf("name the recipient: %w", err)
	}
	body, err := client.Data()
	if err == nil {
		_, err = s.message(id, request).WriteTo(body)
	}
	if err != nil {
		return writing, fmt.Errorf("write the e-mail: %w", err)
	}
	timeout.Reset(verdictTimeout)
	if err := body.Close(); err != nil {
		return ending, fmt.Errorf("end the e-mail: %w", err)
	}
	timeout.Reset(time.Second)
	_ = client.Quit() // the server has taken the e-mail already
	return ending, nil
}

func (s *SMTP) domain() string { return s.sender.Address[strings.LastIndex(s.sender.Address, "@")+1:] }

// introduce secures the connection, signs in and names the sender.
func (s *SMTP) introduce(client *smtp.Client) error {
	if err := client.Hello(s.domain()); err != nil {
		return fmt.Errorf("greet the server: %w", err)
	}
	switch offered, _ := client.Extension("STARTTLS"); {
	case s.security == startTLS && !offered:
		return errors.New("the server does not offer STARTTLS; use smtps://, or add ?tls=off to send in the clear")
	case s.security == startTLS, s.security == ifOffered && offered:
		if err := client.StartTLS(s.tls); err != nil {
			return fmt.Errorf("start TLS: %w", err)
		}
	}
	if s.user != "" {
		if err := client.Auth(&passwordAuth{user: s.user, password: s.password}); err != nil {
			return fmt.Errorf("sign in: %w", err)
		}
	}
	if err := client.Mail(s.sender.Address); err != nil {
		return fmt.Errorf("name the sender: %w", err)
	}
	return nil
}

func (s *SMTP) message(id uuid.UUID, request *resend.SendEmailRequest) *gomail.Msg {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(s.sender)
	m.ToMailAddress(&netmail.Address{Address: request.To[0]})
	m.Subject(request.Subject)
	m.SetMessageIDWithValue(id.String() + "@" + s.domain())
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	for name, value := range request.Headers {
		m.SetGenHeaderPreformatted(gomail.Header(name), value) // folding would break the link
	}
	m.SetBodyString(gomail.TypeTextPlain, request.Text)
	m.AddAlternativeString(gomail.TypeTextHTML, request.Html)
	return m
}

// passwordAuth speaks PLAIN, or LOGIN to a server such as Exchange that offers nothing else.
type passwordAuth struct {
	user, password string
	sentUser       bool
}

func (a *passwordAuth) Start(server *smtp.ServerInfo) (string, []byte, error) {
	if slices.Contains(server.Auth, "PLAIN") {
		return "PLAIN", []byte("\x00" + a.user + "\x00" + a.password), nil
	}
	return "LOGIN", nil, nil
}

func (a *passwordAuth) Next(_ []byte, more bool) ([]byte, error) {
	switch {
	case !more:
		return nil, nil
	case a.sentUser:
		return []byte(a.password), nil
	}
	a.sentUser = true
	return []byte(a.user), nil
}
