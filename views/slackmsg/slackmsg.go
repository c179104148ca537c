// Package slackmsg words Slack's messages and forms. All that a person could have typed goes in as plain text, which
// pings nobody, and is cut to fit.
package slackmsg

import (
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// The IDs of buttons, menus and fields. A button's value is the ID of its request or grant.
const (
	Approve        = "approve"
	ApproveForLess = "approve_less" // its value goes on with a space and a duration
	Deny           = "deny"
	MoreTime       = "more_time"
	Duration       = "duration"
	Reason         = "reason"
)

// A section holds 3,000 characters, and Slack may count one as two.
const sectionLimit = 1400

// Reader is whom something is worded for.
type Reader struct {
	Language locales.Language
	Zone     *time.Location
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func (r Reader) label(id string) *slack.TextBlockObject { return plain(r.Language.T(id)) }

// content has a section for each sentence that is not empty. Phones show the first.
func content(sentences ...string) *slackapp.Content {
	c := &slackapp.Content{Text: slackapp.Escape(input.Clip(sentences[0], 400))}
	for _, sentence := range sentences {
		if sentence != "" {
			c.Blocks = append(c.Blocks, slack.NewSectionBlock(plain(input.Clip(sentence, sectionLimit)), nil, nil))
		}
	}
	return c
}

func (r Reader) link(address, label string) slack.Block {
	text := "<" + address + "|" + r.Language.T(label) + ">"
	return slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, text, false, true), nil, nil)
}

// Say is a sentence, with a link if the address is not empty.
func (r Reader) Say(sentence, address, label string) slackapp.Content {
	c := content(sentence)
	if address != "" {
		c.Blocks = append(c.Blocks, r.link(address, label))
	}
	return *c
}

// Notice says that a grant is about to end.
func (r Reader) Notice(g grant.Grant) *slackapp.Content {
	c := content(r.Language.T("slack.notice", locales.Args{
		Cluster: g.Cluster, Role: g.Role, Scope: r.Language.Scope(g.Namespace),
		Time: r.Language.DateTime(g.EndsAt.In(r.Zone)),
	}), news.Reach(r.Language, g))
	more := slack.NewButtonBlockElement(MoreTime, g.ID.String(), r.label("request.more_short"))
	c.Blocks = append(c.Blocks, slack.NewActionBlock("more", more))
	return c
}

// Request is a copy of one for its deciders. last is the receipt of the requester's last grant, if they had one.
func (r Reader) Request(
	asked request.Request, last *receipt.Receipt, now time.Time, address string, forAdmin bool,
) *slackapp.Content {
	l := r.Language
	summary := strings.TrimSpace(news.Asked(l, r.Zone, asked) + " " + news.Outcome(l, r.Zone, asked))
	if asked.Status != request.Pending {
		c := content(summary, l.T("request.quoted_reason", locales.Args{Value: asked.Reason}), r.note(asked))
		c.Blocks = append(c.Blocks, r.link(address, "slack.open"))
		return c
	}
	var unusual []string
	if !asked.Cleanup {
		unusual = append(unusual, l.T("slack.no_cleanup"))
	}
	if asked.Sensitive(now) {
		unusual = append(unusual, l.T("slack.sensitive"))
	}
	c := content(summary, l.T("request.quoted_reason", locales.Args{Value: asked.Reason}), r.lastUse(last),
		news.Progress(l, asked), strings.Join(unusual, " "))
	c.Blocks = append(c.Blocks, r.link(address, "slack.open"))
	if !asked.Sensitive(now) {
		c.Blocks = append(c.Blocks, r.choices(asked, asked.Longest(forAdmin)))
	}
	return c
}

func (r Reader) choices(asked request.Request, longest time.Duration) slack.Block {
	id := asked.ID.String()
	choices := []slack.BlockElement{
		slack.NewButtonBlockElement(Approve, id, r.label("request.approve")).WithStyle(slack.StylePrimary),
	}
	if less := news.Lengths(longest)[1:]; len(less) > 0 {
		options := paging.Map(less, func(length time.Duration) *slack.OptionBlockObject {
			return slack.NewOptionBlockObject(id+" "+input.FormatDuration(length), plain(locales.Span(length)), nil)
		})
		choices = append(choices,
			slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, r.label("slack.for_less"), ApproveForLess, options...))
	}
	choices = append(choices, slack.NewButtonBlockElement(Deny, id, r.label("request.deny")))
	return slack.NewActionBlock("decide", choices...)
}

func (r Reader) lastUse(last *receipt.Receipt) string {
	l := r.Language
	if last == nil {
		return l.T("slack.first_grant")
	}
	counted := func(id string, count int) string { return l.T(id, locales.Args{Count: count}) }
	listed := func(id string, calls []receipt.Call) string {
		if last.Truncated && len(calls) >= receipt.MaxListed {
			return l.T("slack.at_least", locales.Args{Value: counted(id, len(calls))})
		}
		return counted(id, len(calls))
	}
	return l.T("slack.last_grant", locales.Args{
		Cluster: last.Grant.Cluster, Role: last.Grant.Role, Scope: l.Scope(last.Grant.Namespace),
		Value: strings.Join([]string{
			counted("slack.reads", int(last.Reads)), listed("slack.changes", last.Changes),
			listed("slack.shells", last.Shells), listed("slack.secrets", last.SecretsRead),
		}, ", "),
	})
}

func (r Reader) note(asked request.Request) string {
	if asked.Note == "" {
		return ""
	}
	return r.Language.T("request.quoted_note", locales.Args{Value: asked.Note})
}

// Outcome tells the requester how it closed.
func (r Reader) Outcome(asked request.Request, address string) *slackapp.Content {
	c := content(news.Outcome(r.Language, r.Zone, asked), news.Asked(r.Language, r.Zone, asked), r.note(asked))
	c.Blocks = append(c.Blocks, r.link(address, "slack.open"))
	return c
}

// MoreTimeForm asks how much longer and why. Slack hands state back with the answer.
func (r Reader) MoreTimeForm(reason, state string) slack.ModalViewRequest {
	length := slack.NewPlainTextInputBlockElement(nil, Duration).WithInitialValue("1h")
	why := slack.NewPlainTextInputBlockElement(nil, Reason).WithInitialValue(reason).WithMaxLength(grant.MaxReason)
	return slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: MoreTime, PrivateMetadata: state,
		Title: r.label("request.more_short"), Submit: r.label("slack.ask"), Close: r.label("ui.cancel"),
		Blocks: slack.Blocks{BlockSet: []slack.Block{
			slack.NewInputBlock(Duration, r.label("request.how_much"), nil, length),
			slack.NewInputBlock(Reason, r.label("grant.reason"), nil, why),
		}},
	}
}

// Review tells a reviewer that items wait for them.
func (r Reader) Review(due review.Due, reminder bool, address string) *slackapp.Content {
	title := "reviews.email.subject"
	if reminder {
		title = "reviews.email.reminder"
	}
	args := locales.Args{Name: due.Name, Time: r.Language.DateTime(due.DueAt.In(r.Zone))}
	c := content(r.Language.T(title, args), r.Language.T("reviews.email.lead", args))
	c.Blocks = append(c.Blocks, r.link(address, "slack.open"))
	return c
}
