package slackmock

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/curfew/curfew/internal/platform/paging"
)

// Block is a part of a message or a form.
type Block struct {
	Type     string
	Text     Text
	Elements []Element
	Label    Text
	Element  Element
}

// Text is plain or markup.
type Text struct{ Type, Text string }

// Element is a button, a menu, an option or a field.
type Element struct {
	ActionID    string `json:"action_id"`
	Text        Text
	Placeholder Text
	Value       string
	Initial     string `json:"initial_value"`
	Options     []Element
}

type view struct {
	Title    Text
	Blocks   []Block
	Metadata string `json:"private_metadata"`
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

func valid(blocks []Block, most int) bool {
	tooLong := func(e Element) bool {
		return length(e.Text.Text) > 75 || length(e.Value) > 2000 || length(e.ActionID) > 255 || len(e.Options) > 100 ||
			slices.ContainsFunc(e.Options, func(o Element) bool { return length(o.Text.Text) > 75 || length(o.Value) > 150 })
	}
	return len(blocks) <= most && !slices.ContainsFunc(blocks, func(b Block) bool {
		return b.Type == "section" && b.Text.Text == "" || length(b.Text.Text) > 3000 || len(b.Elements) > 25 ||
			slices.ContainsFunc(b.Elements, tooLong)
	})
}

// Says gives the text of all its sections.
func (m Message) Says() string {
	return strings.Join(paging.Map(m.Blocks, func(b Block) string { return b.Text.Text }), "\n")
}

// Markup gives all that Slack would read for mentions and links.
func (m Message) Markup() string {
	markup := m.Text
	for _, b := range m.Blocks {
		if b.Text.Type == "mrkdwn" {
			markup += "\n" + b.Text.Text
		}
	}
	return markup
}

var linkShape = regexp.MustCompile(`<(http[^|>]+)`)

// Link gives the message's first link, or "".
func (m Message) Link() string {
	if found := linkShape.FindStringSubmatch(m.Markup()); found != nil {
		return found[1]
	}
	return ""
}

// Actions gives its buttons and menus.
func (m Message) Actions() (actions []Element) {
	for _, b := range m.Blocks {
		actions = append(actions, b.Elements...)
	}
	return actions
}

func (s *Server) openDialog(r *http.Request) answer {
	var asked struct {
		Trigger string `json:"trigger_id"`
		View    view
	}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || !valid(asked.View.Blocks, 100) ||
		length(asked.View.Title.Text) > 24 || length(asked.View.Metadata) > 3000 {
		s.refusals = append(s.refusals, "views.open: invalid_arguments")
		return answer{Error: "invalid_arguments"}
	}
	user, _, _ := strings.Cut(asked.Trigger, ".")
	s.dialogs[user] = asked.View
	return answer{}
}
