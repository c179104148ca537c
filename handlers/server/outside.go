package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/identity/schedule"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// OutsideConfig says where the services are that a workspace may connect.
type OutsideConfig struct {
	SlackURL     string `env:"CURFEW_SLACK_URL" group:"Slack and on-call" placeholder:"URL" help:"Another address for Slack's API."`
	PagerDutyURL string `name:"pagerduty-url" env:"CURFEW_PAGERDUTY_URL" group:"Slack and on-call" placeholder:"URL" help:"Another address for PagerDuty's API."`
}

func (c *OutsideConfig) tidy() error {
	return errors.Join(tidyAPI("CURFEW_SLACK_URL", &c.SlackURL, "https://slack.com/api/"),
		tidyAPI("CURFEW_PAGERDUTY_URL", &c.PagerDutyURL, "https://api.pagerduty.com/"))
}

// tidyAPI makes the address end with a slash.
func tidyAPI(variable string, address *string, usual string) error {
	*address = strings.TrimRight(cmp.Or(strings.TrimSpace(*address), usual), "/") + "/"
	if u, err := url.Parse(*address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return storage.BadSetting(variable, errors.New("give an http:// or https:// URL"))
	}
	return nil
}

// operatorClient is for addresses that the operator chose, which need no guard.
func (s *Server) operatorClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: s.config.Roots, MinVersion: tls.VersionTLS12}
	s.onStop(func(context.Context) error {
		transport.CloseIdleConnections()
		return nil
	})
	return &http.Client{Transport: transport, Timeout: 10 * time.Second}
}

func (s *Server) schedules(network netguard.Policy) *schedule.Service {
	return &schedule.Service{
		DB: s.DB, Keys: s.Keys, Network: network, Client: network.Client(s.config.Roots),
		PagerDutyURL: s.config.PagerDutyURL, PagerDutyClient: s.operatorClient(),
	}
}
