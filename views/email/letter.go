// Package email words each e-mail, as HTML and as plain text.
package email

import (
	"context"
	"strings"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/locales"
)

// Letter is the one shape that every e-mail has. All of it is plain text.
type Letter struct {
	Language                  locales.Language
	To, Subject, Lead, Footer string
	Facts                     []Fact
	Links                     []Link // the first is the button
	UnsubscribeURL            string
}

// Fact is a labelled value.
type Fact struct{ Label, Value string }

// Link is an address and its words.
type Link struct{ Text, URL string }

// Message renders the letter.
func (l Letter) Message(ctx context.Context) (*mail.Message, error) {
	var html, text strings.Builder
	text.WriteString(l.Lead + "\n\n")
	for _, fact := range l.Facts {
		text.WriteString(fact.Label + ": " + fact.Value + "\n")
	}
	for _, link := range l.Links {
		text.WriteString("\n" + link.Text + ": " + link.URL + "\n")
	}
	text.WriteString("\n" + l.Footer + "\n")
	if l.UnsubscribeURL != "" {
		text.WriteString(l.Language.T("email.unsubscribe") + ": " + l.UnsubscribeURL + "\n")
	}
	err := letter(l).Render(ctx, &html)
	subject := strings.Join(strings.Fields(l.Subject), " ")
	return &mail.Message{
		To: l.To, Subject: subject, HTML: html.String(), Text: text.String(), UnsubscribeURL: l.UnsubscribeURL,
	}, err
}
