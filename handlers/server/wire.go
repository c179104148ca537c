package server

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/handlers/api"
	"github.com/curfew/curfew/handlers/jobs"
	"github.com/curfew/curfew/handlers/provisioning"
	"github.com/curfew/curfew/handlers/slackbot"
	"github.com/curfew/curfew/handlers/web"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/clilogin"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/slacklink"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/workflow/bell"
	"github.com/curfew/curfew/internal/workflow/configfile"
	"github.com/curfew/curfew/internal/workflow/noticemail"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/report"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/internal/workflow/review"
)

// wire builds each subject, hands it to the surfaces that need it, and returns the gateway's handler.
func (s *Server) wire(ctx context.Context, gatewayCA []byte) (http.Handler, error) {
	connectors, err := s.connectors(gatewayCA)
	if err != nil {
		return nil, err
	}
	conns := &upstream.Pool{DB: s.DB, Keys: s.Keys, Tunnel: connectors.Hub.Route}
	s.onStop(func(context.Context) error {
		conns.Close()
		return nil
	})
	documents, endpoints, err := s.knowledge()
	if err != nil {
		return nil, err
	}
	network, err := s.config.network()
	if err != nil {
		return nil, err
	}
	sender, err := s.config.sender(s.config.Roots)
	if err != nil {
		return nil, err
	}
	var (
		ledger    = &mail.Service{DB: s.DB, Keys: s.Keys, Sender: sender, Log: s.log}
		tenants   = &tenant.Service{DB: s.DB, Keys: s.Keys, Mail: ledger}
		accounts  = &account.Service{DB: s.DB, Keys: s.Keys}
		signIns   = &signin.Service{DB: s.DB, Keys: s.Keys, Mail: ledger, Log: s.log, PublicURL: s.config.PublicURL}
		terminals = &clilogin.Service{DB: s.DB, SignIns: signIns}
		signOn    = &sso.Service{DB: s.DB, SignIns: signIns, Client: network.Client(s.config.Roots), Log: s.log}
		invites   = &invite.Service{DB: s.DB, Mail: ledger, PublicURL: s.config.PublicURL}
		tokens    = &token.Service{DB: s.DB, GatewayURL: s.config.KubePublicURL, GatewayCA: gatewayCA}
		trusts    = &trust.Service{
			DB: s.DB, Network: network, Client: network.Client(s.config.Roots), PublicURL: s.config.PublicURL,
		}
		bindings  = &binding.Service{DB: s.DB, Conns: conns}
		clusters  = &cluster.Service{DB: s.DB, Conns: conns, Bindings: bindings, Connectors: connectors}
		roles     = &role.Service{DB: s.DB}
		grants    = &grant.Service{DB: s.DB, Bindings: bindings}
		groups    = &group.Service{DB: s.DB}
		schedules = s.schedules(network)
		seals     = &seal.Service{DB: s.DB, Keys: s.Keys, Now: s.now, Tally: receipt.Tally}
		events    = &audit.Service{DB: s.DB, CatchUp: seals.CatchUp}
		cleanups  = &cleanup.Service{DB: s.DB, Bindings: bindings}
		receipts  = &receipt.Service{DB: s.DB, Grants: grants, Seals: seals, Cleanup: cleanups}
		shells    = &recording.Service{DB: s.DB, Keys: s.Keys}
		sinks     = &sink.Service{
			DB: s.DB, Keys: s.Keys, Network: network, Client: network.Client(s.config.Roots), Log: s.log, Now: s.now,
		}
		reports  = &report.Service{DB: s.DB, Events: events}
		rules    = &rule.Service{DB: s.DB, Bindings: bindings}
		requests = &request.Service{DB: s.DB, Grants: grants, Mail: ledger, PublicURL: s.config.PublicURL}
		webhooks = &webhook.Service{DB: s.DB, Keys: s.Keys, Network: network, Client: network.Client(s.config.Roots)}
		alerts   = &alert.Service{DB: s.DB, Mail: ledger}
		agents   = &agent.Service{DB: s.DB, Keys: s.Keys, PublicURL: s.config.PublicURL, Transport: s.sessionTransport}
		writes   = &undo.Service{DB: s.DB, Keys: s.Keys, Transport: s.undoTransport}
		consents = s.oauth(agents, network.Client(s.config.Roots))
		notices  = &noticemail.Service{DB: s.DB, Mail: ledger}
		slack    = &slackapp.Service{
			DB: s.DB, Keys: s.Keys, URL: s.config.SlackURL, Client: s.operatorClient(), Now: s.now, Log: s.log,
		}
		slackLinks = &slacklink.Service{DB: s.DB, PublicURL: s.config.PublicURL}
		bells      = &bell.Service{
			DB: s.DB, Agents: agents, Grants: grants, Requests: requests, Tokens: tokens, Knowledge: documents,
			Clusters: clusters,
		}
	)

	s.onStop(func(context.Context) error {
		bindings.Close()
		return nil
	})

	routes := api.New(s.echo, s.config.PublicURL, s.DB, signIns, s.log, s.now)
	routes.Auth()
	routes.SignOn(signOn)
	routes.Workspace(tenants)
	routes.Accounts(accounts, endpoints)
	routes.Invites(invites)
	routes.Groups(groups)
	routes.Schedules(schedules)
	routes.Mail(ledger)
	routes.Tokens(tokens)
	routes.Trusts(trusts)
	routes.Terminals(terminals, tokens)
	routes.Clusters(clusters)
	routes.Roles(roles)
	routes.Grants(grants)
	routes.Requests(requests)
	routes.Rules(rules)
	routes.Config(&configfile.Service{
		DB: s.DB, Accounts: accounts, Clusters: clusters, Grants: grants, Groups: groups, Roles: roles, Rules: rules,
		Trusts: trusts, Invites: invites, SignOn: signOn, Tenants: tenants,
	})
	directory := &scim.Service{DB: s.DB, Accounts: accounts, Groups: groups, PublicURL: s.config.PublicURL}
	routes.SCIM(directory)
	reviews := &review.Service{
		DB: s.DB, Grants: grants, Groups: groups, Roles: roles, Rules: rules, Seals: seals, Mail: ledger,
	}
	routes.Reviews(reviews)
	provisioning.Register(s.echo, directory, s.log, s.now)
	routes.Choices(clusters, roles, grants)
	routes.Webhook(webhooks)
	routes.Slack(slack, slackLinks)
	routes.Agents(agents)
	routes.Undo(writes)
	routes.Bell(bells)
	routes.Alerts(alerts)
	routes.Audit(events, accounts, seals, sinks)
	routes.Recordings(shells)
	routes.Receipts(receipts)
	routes.Reports(reports, accounts)
	routes.Documents(documents)
	routes.Sources(documents)
	routes.Endpoints(endpoints)
	routes.EndpointUsage(endpoints)

	site, err := web.New(s.echo, s.DB, signIns, bells, s.log, s.now)
	if err != nil {
		return nil, err
	}
	site.SignIn()
	site.SignOn(signOn, accounts)
	site.Terminals(terminals)
	site.Setup(tenants)
	site.Settings(tenants)
	site.Mail(ledger, accounts)
	site.Slack(slack, slackLinks)
	site.Webhook(webhooks)
	site.Alerts(alerts)
	site.Sink(sinks)
	site.SCIM(directory)
	site.Reviews(reviews, accounts)
	site.Roles(roles)
	site.Requests(requests, rules, clusters, roles)
	site.Home(grants, clusters, tokens, requests, rules, roles)
	site.Rules(rules, groups, clusters, roles)
	site.MyAccount(accounts, tokens)
	site.Clusters(clusters)
	site.Grants(grants, accounts, groups, clusters, roles, receipts)
	site.Receipts(receipts)
	site.Recordings(shells, accounts, clusters)
	site.Invites(invites, groups)
	site.People(accounts, grants, groups, tokens, endpoints, trusts, receipts)
	site.Groups(groups, accounts, grants, schedules)
	site.Audit(events, reports, accounts, clusters, seals)
	site.Agents(agents, writes, consents, accounts, grants)
	site.Knowledge(documents)
	site.Sources(documents)
	site.Endpoints(endpoints, documents)
	s.echo.HTTPErrorHandler = routingErrors(site.Fail, routes.Fail)

	runner := jobs.New(s.DB, s.log, s.now)
	runner.Clusters(clusters, cleanups, webhooks, s.config.PublicURL)
	runner.Groups(groups, schedules)
	runner.Retention(seals, tenants)
	runner.Evidence(seals, sinks, shells)
	runner.SignOn(signOn)
	runner.Mail(ledger, notices, invites, signIns, requests, reviews)
	runner.Reviews(reviews)
	runner.Requests(requests, webhooks)
	runner.Slack(slack, &slackbot.Bot{
		DB: s.DB, Links: slackLinks, Requests: requests, Receipts: receipts, Notices: notices, Log: s.log, Now: s.now,
	})
	runner.Alerts(alerts, webhooks, s.config.PublicURL)
	runner.Agents(consents, writes)
	runner.Knowledge(documents)
	runner.Endpoints(endpoints)

	if token, err := tenants.SetupToken(ctx); err != nil {
		return nil, err
	} else if token != "" {
		s.SetupLink = s.config.PublicURL + "/setup/" + token
	}
	front, err := s.gateway(ctx, conns, requests.Advise)
	if err != nil {
		return nil, err
	}
	if err := runner.Start(ctx); err != nil { // some jobs call clusters through the gateway
		return nil, err
	}
	s.onStop(runner.Stop)
	s.agentTools(agents, writes, requests, documents)
	return s.acceptConnectors(clusters, front)
}
