package slackmock

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"time"
)

var page = template.Must(template.New("slack").Parse(`<!doctype html>
<meta charset="utf-8"><title>Slack stand-in</title>
<body style="font:15px/1.5 system-ui;max-width:640px;margin:2rem auto;padding:0 1rem">
<h1>Slack stand-in</h1>
<p>Newest first. Nothing leaves this machine. Reload for more. Look as:
{{range .Users}}<a href="?user={{.ID}}">{{if eq .ID $.User}}<b>{{.Name}}</b>{{else}}{{.Name}}{{end}}</a> {{end}}</p>
{{with .Dialog.Blocks}}<form method="post"><h2>{{$.Dialog.Title.Text}}</h2>
{{range .}}<p><label>{{.Label.Text}} <input name="typed" value="{{.Element.Initial}}"></label></p>{{end}}
<button>Submit</button></form>{{end}}
{{range .Messages}}<form method="post" style="border-top:1px solid #ccc;margin-top:1rem">
<input type="hidden" name="ts" value="{{.TS}}">
<small>{{if .Only}}Only visible to you{{else if eq .To $.User}}Direct message{{else}}{{.To}}{{end}}</small>
{{range .Blocks}}{{if eq .Text.Type "plain_text"}}<p>{{.Text.Text}}</p>{{end}}{{else}}<p>{{.Text}}</p>{{end}}
{{with .Link}}<p><a href="{{.}}" target="_blank">Open in Curfew</a></p>{{end}}
{{range .Actions}}{{if .Options}}<select name="option">{{range .Options}}<option>{{.Text.Text}}{{end}}</select>{{end}}
<button name="action" value="{{.ActionID}}">{{.Text.Text}}{{.Placeholder.Text}}</button>{{end}}
</form>{{end}}`))

func (s *Server) viewer(r *http.Request) string { return cmp.Or(r.URL.Query().Get("user"), "U00000") }

func (s *Server) showPage(w http.ResponseWriter, r *http.Request) {
	user := s.viewer(r)
	seen := slices.DeleteFunc(s.Messages(""), func(m Message) bool {
		to := cmp.Or(m.Only, m.To)
		return to != user && to != Channel
	})
	slices.Reverse(seen)
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = page.Execute(w, struct { // fails only if the browser has gone
		User     string
		Users    []User
		Dialog   view
		Messages []Message
	}{user, s.users, s.dialogs[user], seen})
}

func (s *Server) clickOnPage(w http.ResponseWriter, r *http.Request) {
	var err error
	all := s.Messages("")
	if at := slices.IndexFunc(all, func(m Message) bool { return m.TS == r.FormValue("ts") }); at >= 0 {
		err = s.Click(s.viewer(r), all[at], r.FormValue("action"), r.FormValue("option"))
	} else {
		_, err = s.Submit(s.viewer(r), r.Form["typed"]...)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	time.Sleep(1500 * time.Millisecond) // so that the next page shows what came of it
	http.Redirect(w, r, r.URL.String(), http.StatusSeeOther)
}
