package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/cli/browser"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/identity/clilogin"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/platform/wire"
)

const pollEvery = time.Second

var (
	errNoBrowser = errors.New("no browser opened")
	errNoAnswer  = errors.New(
		"nobody answered in time; run `curfew login` again, with --device if the browser is on another machine",
	)
)

// attempt gets the keys of a new sign-in.
type attempt struct {
	server   *apiclient.Server
	tenant   string
	replaces []string
	account  string // set if that account must answer, with fresh proof
}

// reauthenticate signs a terminal in again in the middle of a command. Its shells stay open.
func reauthenticate(ctx context.Context, in apiclient.SignIn) (wire.TerminalTokens, error) {
	say("This is a sensitive act, so confirm that it is you.")
	return attempt{server: in.Server, tenant: in.Tenant, replaces: []string{in.RefreshToken}, account: in.Account}.
		run(ctx, false)
}

func (a attempt) run(ctx context.Context, device bool) (wire.TerminalTokens, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, clilogin.Life, errNoAnswer)
	defer cancel()
	if !device && hasBrowser() {
		keys, err := a.byBrowser(ctx)
		if !errors.Is(err, errNoBrowser) {
			return keys, err
		}
		say("No browser opened.")
	}
	return a.byCode(ctx)
}

func hasBrowser() bool {
	switch {
	case os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != "":
		return false // any browser is on another machine, and could not come back to this one's loopback
	case os.Getenv("BROWSER") != "", runtime.GOOS == "darwin", runtime.GOOS == "windows":
		return true
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

func openBrowser(link string) error {
	if chosen := os.Getenv("BROWSER"); chosen != "" {
		return exec.Command(chosen, link).Run()
	}
	browser.Stdout, browser.Stderr = nil, nil
	return browser.OpenURL(link)
}

func (a attempt) begin(ctx context.Context, port int) (wire.DeviceAuthorization, wire.LoginClaim, error) {
	verifier := oauth2.GenerateVerifier()
	device, _ := os.Hostname() // only a hint for the person
	begun, err := apiclient.Post[wire.DeviceAuthorization](ctx, a.server, "/auth/cli", wire.LoginRequest{
		Challenge: oauth2.S256ChallengeFromVerifier(verifier), Port: port, Tenant: a.tenant, Device: device,
		Reauthenticate: a.account,
	})
	// The link goes to a program that would also open a file.
	if link, bad := url.Parse(begun.URL); err == nil && (bad != nil || link.Scheme != "https" && link.Scheme != "http") {
		err = fmt.Errorf("%s does not answer as Curfew does; use the address that Curfew's Home page shows", a.server.URL)
	}
	return begun, wire.LoginClaim{ID: begun.ID, Verifier: verifier, Replaces: a.replaces}, err
}

func (a attempt) collect(ctx context.Context, claim wire.LoginClaim) (wire.TerminalTokens, error) {
	return apiclient.Post[wire.TerminalTokens](ctx, a.server, "/auth/cli/collect", claim)
}

func (a attempt) byCode(ctx context.Context) (wire.TerminalTokens, error) {
	begun, claim, err := a.begin(ctx, 0)
	if err != nil {
		return wire.TerminalTokens{}, err
	}
	say("In any browser, open %s and type this code: %s", begun.URL, begun.UserCode)
	for {
		if err := sleep.For(ctx, pollEvery); err != nil {
			return wire.TerminalTokens{}, err
		}
		if keys, err := a.collect(ctx, claim); apiclient.StatusOf(err) != http.StatusConflict && !apiclient.IsTransient(err) {
			return keys, err
		}
	}
}

func (a attempt) byBrowser(ctx context.Context) (wire.TerminalTokens, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return wire.TerminalTokens{}, errNoBrowser
	}
	defer listener.Close()
	begun, claim, err := a.begin(ctx, listener.Addr().(*net.TCPAddr).Port)
	if err != nil {
		return wire.TerminalTokens{}, err
	}
	ended := make(chan outcome, 1)
	loopback := &http.Server{Handler: a.callback(ctx, begun, claim, ended), ReadHeaderTimeout: time.Minute}
	go func() { _ = loopback.Serve(listener) }() // it ends when it is closed
	defer loopback.Close()

	say("Carry on in your browser. If it does not open, go to %s", begun.URL)
	go func() { // some browsers return only when they are closed
		if openBrowser(begun.URL) != nil {
			outcome{err: errNoBrowser}.tell(ended)
		}
	}()
	select {
	case <-ctx.Done():
		return wire.TerminalTokens{}, context.Cause(ctx)
	case o := <-ended:
		return o.keys, o.err
	}
}

type outcome struct {
	keys wire.TerminalTokens
	err  error
}

// tell drops any outcome but the first.
func (o outcome) tell(ended chan<- outcome) {
	select {
	case ended <- o:
	default:
	}
}

// callback takes the code that the browser brings, and sends it back to a page that says how it went.
func (a attempt) callback(
	ctx context.Context, begun wire.DeviceAuthorization, claim wire.LoginClaim, ended chan<- outcome,
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/callback" || r.FormValue("state") != begun.ID.String() {
			http.NotFound(w, r)
			return
		}
		claim := claim
		claim.Code = r.FormValue("code")
		keys, err := a.collect(ctx, claim)
		page, _ := url.Parse(begun.URL) // begin has checked it
		page.RawQuery, page.Path = "", "/cli/allowed"
		if err != nil {
			page.Path = "/cli/denied"
		}
		// The whole answer is out before the listener closes.
		w.Header().Set("Location", page.String())
		w.Header().Set("Content-Length", "0")
		w.WriteHeader(http.StatusSeeOther)
		_ = http.NewResponseController(w).Flush() // a browser that has left changes nothing
		outcome{keys, err}.tell(ended)
	}
}
