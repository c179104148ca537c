package server

import (
	"crypto/x509"
	"errors"
	netmail "net/mail"
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/outbox/mail"
)

// MailConfig sets up e-mail.
type MailConfig struct {
	SMTPURL      string `name:"smtp-url" env:"CURFEW_SMTP_URL" group:"E-mail" placeholder:"URL" help:"A mail server: smtp://user:password@host:587, or smtps://. Without it or Resend's key, no e-mail is sent or queued."`
	ResendAPIKey string `name:"resend-api-key" env:"CURFEW_RESEND_API_KEY" group:"E-mail" placeholder:"KEY" help:"Resend's key, in place of a mail server."`
	MailFrom     string `env:"CURFEW_MAIL_FROM" group:"E-mail" placeholder:"ADDRESS" help:"The sender: \"Curfew <curfew@example.com>\"."`
	ResendURL    string `env:"CURFEW_RESEND_URL" group:"E-mail" placeholder:"URL" help:"Another address for Resend's API."`
}

// sender is nil when e-mail is not set up.
func (c MailConfig) sender(roots *x509.CertPool) (mail.Sender, error) {
	key, from := strings.TrimSpace(c.ResendAPIKey), strings.TrimSpace(c.MailFrom)
	var base *url.URL
	if address := strings.TrimSpace(c.ResendURL); address != "" {
		var err error
		base, err = url.Parse(address)
		if err != nil || base.Host == "" ||
			(base.Scheme != "http" && base.Scheme != "https") {
			return nil, storage.BadSetting("CURFEW_RESEND_URL", errors.New("give an http:// or https:// address"))
		}
	}
	smtpURL := strings.TrimSpace(c.SMTPURL)
	switch {
	case key == "" && smtpURL == "":
		return nil, nil
	case key != "" && smtpURL != "":
		return nil, storage.BadSetting("CURFEW_SMTP_URL", errors.New("set either this or CURFEW_RESEND_API_KEY, not both"))
	}
	address, err := netmail.ParseAddress(from)
	if err != nil {
		return nil, storage.BadSetting("CURFEW_MAIL_FROM",
			errors.New(`e-mail needs a sender, such as "Curfew <curfew@example.com>"`))
	}
	if key != "" {
		return mail.NewResend(key, from, base), nil
	}
	relay, err := mail.NewSMTP(smtpURL, address, from, roots)
	if err != nil {
		return nil, storage.BadSetting("CURFEW_SMTP_URL", err)
	}
	return relay, nil
}
