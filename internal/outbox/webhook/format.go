package webhook

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/curfew/curfew/locales"
)

// Format is the shape of a post.
type Format string

// The formats.
const (
	Slack Format = "slack"
	Teams Format = "teams"
	JSON  Format = "json"
)

// Formats lists them in the order of their pick list.
var Formats = []Format{Slack, Teams, JSON}

// teamsHosts take a post in any format with a 202, and show only a card.
var teamsHosts = regexp.MustCompile(`(?i)\.(logic\.azure\.(com|us|cn)|webhook\.(office\.com|office365\.us)|` +
	`api\.powerplatform\.com|powerplatform\.microsoft\.us|api\.appsplatform\.us)$`)

func usualFormat(address *url.URL) Format {
	if teamsHosts.MatchString(address.Hostname()) {
		return Teams
	}
	return Slack
}

// Facts are what a program would otherwise have to read out of a post's text.
type Facts struct {
	Actor     string `json:"actor,omitempty"`
	Account   string `json:"account,omitempty"`
	Group     string `json:"group,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Role      string `json:"role,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Count     int    `json:"count,omitempty"`
}

func (f Format) body(m Message, l locales.Language) ([]byte, error) {
	switch text := m.Text(l); f {
	case Teams:
		return json.Marshal(teamsPostOf(text, l.T("webhook.open"), m.Link))
	case JSON:
		return json.Marshal(plainPost{m.ID, m.Event, text, m.Link, m.Facts})
	default:
		return json.Marshal(slackPost{Text: strings.TrimSpace(inert(text) + "\n" + m.Link), Event: m.Event, Link: m.Link})
	}
}

type plainPost struct {
	ID    string `json:"id"`
	Event string `json:"event"`
	Text  string `json:"text"`
	Link  string `json:"url,omitempty"`
	Facts
}

type slackPost struct {
	Text     string `json:"text"`
	Markdown bool   `json:"mrkdwn"`
	Unfurl   bool   `json:"unfurl_links"`
	Event    string `json:"event"`
	Link     string `json:"url,omitempty"`
}

var (
	slackControls = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Mattermost and Discord take Slack's payload, but ping on a bare @channel and follow [text](address).
	// Discord finds its own two mentions inside a word too.
	otherControls = regexp.MustCompile(`(\B@|_@|\])|(@)(everyone|here)`)
)

func inert(text string) string {
	return otherControls.ReplaceAllString(slackControls.Replace(strings.Join(strings.Fields(text), " ")), "$1$2\u200b$3")
}

type teamsPost struct {
	Type        string       `json:"type"`
	Attachments []attachment `json:"attachments"`
}

type attachment struct {
	ContentType string      `json:"contentType"`
	Content     cardElement `json:"content"`
}

// cardElement is an Adaptive Card, or any part of one.
type cardElement struct {
	Type    string        `json:"type"`
	Version string        `json:"version,omitempty"`
	Body    []cardElement `json:"body,omitempty"`
	Actions []cardElement `json:"actions,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
	Text    string        `json:"text,omitempty"`
	Title   string        `json:"title,omitempty"`
	URL     string        `json:"url,omitempty"`
}

// teamsPostOf puts the text in a TextRun which, unlike a TextBlock, is not read as Markdown.
func teamsPostOf(text, button, link string) teamsPost {
	card := cardElement{Type: "AdaptiveCard", Version: "1.2", Body: []cardElement{
		{Type: "RichTextBlock", Inlines: []cardElement{{Type: "TextRun", Text: text}}},
	}}
	if link != "" {
		card.Actions = []cardElement{{Type: "Action.OpenUrl", Title: button, URL: link}}
	}
	return teamsPost{"message", []attachment{{"application/vnd.microsoft.card.adaptive", card}}}
}
