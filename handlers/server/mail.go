package server

import (
	"errors"
	netmail "net/mail"
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/outbox/mail"
)

// MailConfig sets up e-mail.
type MailConfig struct {
	ResendAPIKey string `name:"resend-api-key" env:"CURFEW_RESEND_API_KEY" group:"E-mail" placeholder:"KEY" help:"Resend's key. Without it no e-mail is sent or queued."`
	MailFrom     string `env:"CURFEW_MAIL_FROM" group:"E-mail" placeholder:"ADDRESS" help:"The sender, on a domain verified with Resend: \"Curfew <curfew@example.com>\"."`
	ResendURL    string `env:"CURFEW_RESEND_URL" group:"E-mail" placeholder:"URL" help:"Another address for Resend's API."`
}

// resend is nil when e-mail is not set up.
func (c MailConfig) resend() (*mail.Resend, error) {
	key, from := strings.TrimSpace(c.ResendAPIKey), strings.TrimSpace(c.MailFrom)
	var base *url.URL
	if address := strings.TrimSpace(c.ResendURL); address != "" {
		var err error
		if base, err = url.Parse(address); err != nil || base.Host == "" ||
			(base.Scheme != "http" && base.Scheme != "https") {
			return nil, badSetting("CURFEW_RESEND_URL", errors.New("give an http:// or https:// address"))
		}
	}
	if key == "" {
		return nil, nil
	}
	if _, err := netmail.ParseAddress(from); err != nil {
		return nil, badSetting("CURFEW_MAIL_FROM", errors.New(`e-mail needs a sender, such as "Curfew <curfew@example.com>"`))
	}
	return mail.NewResend(key, from, base), nil
}
