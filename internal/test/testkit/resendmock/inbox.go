package resendmock

import (
	"html/template"
	"net/http"
	"slices"
)

var inboxPage = template.Must(template.New("inbox").Parse(`<!doctype html>
<meta charset="utf-8"><title>Inbox</title>
<body style="font:15px/1.5 system-ui;max-width:640px;margin:2rem auto;padding:0 1rem">
<h1>Inbox</h1>
<p>Everything that Curfew has sent to this stand-in for Resend, newest first.
Nothing leaves this machine. Reload for more.</p>
{{range .}}
<h2 style="font-size:1.1em;margin:2rem 0 0">{{.Subject}}</h2>
<p style="margin:0 0 .5rem">To {{index .To 0}} at {{.At.Format "15:04:05"}}</p>
<iframe title="{{.Subject}}" sandbox="allow-popups allow-popups-to-escape-sandbox"
 style="width:100%;height:400px;border:1px solid #ccc"
 srcdoc="{{printf "<base target=_blank>%s" .Html}}"></iframe>
{{end}}`))

func (s *Server) showInbox(w http.ResponseWriter, _ *http.Request) {
	emails := s.Inbox("")
	slices.Reverse(emails)
	_ = inboxPage.Execute(w, emails) // fails only if the browser has gone
}
