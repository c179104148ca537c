package main

import (
	"crypto/rand"
	"net"
	"net/http"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/handlers/web"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
)

// serveSignInLink serves a link that signs its visitor in. It has a listener of its own, so that the product
// has no such route; a cookie set there reaches Curfew because cookies ignore ports.
func serveSignInLink(curfew *server.Server, person account.Account) (link string, stopLink func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	path, routes := "/"+rand.Text(), http.NewServeMux()
	signIns := &signin.Service{DB: curfew.DB, Keys: curfew.Keys}
	routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		var cookie *http.Cookie
		caller, err := signIns.Start(r.Context(), time.Now(), signin.Client{
			Address: "127.0.0.1", UserAgent: r.UserAgent(),
		}, person)
		if err == nil {
			cookie, err = web.SessionCookie(curfew.Keys, curfew.URL(), caller.SignInID, time.Now())
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		http.SetCookie(w, cookie)
		http.Redirect(w, r, curfew.URL()+"/", http.StatusSeeOther)
	})
	links := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = links.Serve(listener) }()
	return byName(listener.Addr().String()) + path, func() { _ = links.Close() }, nil
}
