package email

import (
	"net/url"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Reader is a person with an account. They get English unless they chose otherwise.
type Reader struct {
	account.Account
	Workspace tenant.Tenant
	PublicURL string
}

func (r Reader) language() locales.Language { return r.LanguageOr(locales.English) }

func (r Reader) t(id string, args ...locales.Args) string { return r.language().T(id, args...) }

// clock never says "in 2 hours": a retry sends the very same words later.
func (r Reader) clock(t time.Time) string { return r.language().DateTime(t.In(r.Location())) }

// link names the workspace, so that someone who is signed out lands on its sign-in.
func (r Reader) link(label, path string, query url.Values) Link {
	query.Set("tenant", r.Workspace.Slug)
	return Link{r.t(label), r.PublicURL + path + "?" + query.Encode()}
}

func (r Reader) letter(subject, lead, footer string, args locales.Args) Letter {
	args.Name = r.Workspace.Name
	return Letter{
		Language: r.language(), To: r.Email, Subject: r.t(subject, args), Lead: r.t(lead, args), Footer: r.t(footer, args),
	}
}

func (r Reader) access(cluster, role, scope string) []Fact {
	return []Fact{
		{r.t("grant.cluster"), cluster}, {r.t("grant.role"), role}, {r.t("email.scope"), r.language().Scope(scope)},
	}
}

// Notice says that a grant is about to end.
func Notice(r Reader, g grant.Grant, unsubscribeURL string) Letter {
	l := r.letter("email.notice.subject", "email.notice.lead", "email.notice.footer", locales.Args{
		Cluster: g.Cluster, Time: r.clock(*g.EndsAt),
	})
	l.Facts = append(r.access(g.Cluster, g.Role, g.Namespace), Fact{r.t("grant.end"), r.clock(*g.EndsAt)})
	if reach := news.Reach(r.language(), g); reach != "" {
		l.Facts = append(l.Facts, Fact{r.t("scope.reach"), reach})
	}
	if g.Group != "" {
		l.Facts = append(l.Facts, Fact{r.t("group.one"), g.Group})
	}
	if deletes := news.WillDelete(r.language(), g); deletes != "" {
		l.Facts = append(l.Facts, Fact{r.t("cleanup.title"), deletes})
	}
	l.Links = []Link{
		r.link("request.more", "/requests/new", url.Values{"grant": {g.ID.String()}}),
		r.link("ui.go_home", "/", url.Values{}),
	}
	l.UnsubscribeURL = unsubscribeURL
	return l
}

// PasswordLink carries a link that sets the reader's password.
func PasswordLink(r Reader, link string) Letter {
	l := r.letter("email.password.subject", "email.password.lead", "email.password.footer", locales.Args{
		Duration: locales.Span(signin.MailedLinkLife),
	})
	l.Links = []Link{{r.t("signin.set_password"), link}}
	return l
}

// FactorsReset tells the reader that their second factors are gone.
func FactorsReset(r Reader) Letter {
	l := r.letter("factor.mail.subject", "factor.mail.lead", "factor.mail.footer", locales.Args{})
	l.Links = []Link{r.link("nav.security", "/account/factors", url.Values{})}
	return l
}

// Test shows an admin that e-mail works.
func Test(r Reader) Letter {
	l := r.letter("email.test.subject", "email.test.lead", "email.test.footer", locales.Args{})
	l.Links = []Link{r.link("ui.go_home", "/", url.Values{})}
	return l
}

// Invitation is in the language that the admin picked.
func Invitation(i invite.Invite, link string) Letter {
	args := locales.Args{Name: i.Workspace, Actor: i.InviterName, Time: i.Language.DateTime(i.ExpiresAt)}
	t := func(id string) string { return i.Language.T(id, args) }
	return Letter{
		Language: i.Language, To: i.Email, Subject: t("email.invite.subject"),
		Lead: t("email.invite.lead"), Footer: t("email.invite.footer"),
		Facts: []Fact{{t("invite.by"), i.InvitedBy}, {t("account.role"), t("account.roles." + string(i.Role))}},
		Links: []Link{{t("invite.accept"), link}},
	}
}
