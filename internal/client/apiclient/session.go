package apiclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/wire"
)

// renewAhead leaves a client time to use the token that it is handed.
const renewAhead = 5 * time.Minute

// Session calls a server as one account: with a sign-in from a Store, with a token that was given, or as a pipeline.
type Session struct {
	Address
	server   *Server
	store    Store
	given    string
	pipeline *pipeline

	// Reauthenticate, when set, replaces a stored sign-in with one whose person has just proved who they are.
	Reauthenticate func(context.Context, SignIn) (wire.TerminalTokens, error)
}

// Open is the session of a stored sign-in.
func (s Store) Open(a Address) (*Session, error) {
	in, err := s.Read(a)
	return &Session{Address: a, server: in.Server, store: s}, err
}

// WithToken is the session of a JWT or a bot's API token. It stores nothing.
func WithToken(server *Server, bearer string) *Session {
	return &Session{Address: Address{URL: server.URL}, server: server, given: bearer}
}

// Stored reports whether the session is a sign-in on this machine.
func (s *Session) Stored() bool { return s.given == "" && s.pipeline == nil }

// SignedOut is the error that sends a person to `curfew login`.
func SignedOut(a Address, why string) error {
	command := "curfew login " + a.URL
	if a.Tenant != "" {
		command += " --tenant " + a.Tenant
	}
	return &Problem{Status: http.StatusUnauthorized, Detail: why + "; run `" + command + "`"}
}

// NewSignIn is what to store of the keys that a server gave.
func NewSignIn(server *Server, keys wire.TerminalTokens) SignIn {
	return SignIn{Server: server, Tenant: keys.Tenant, Account: keys.Account, RefreshToken: keys.RefreshToken, API: cache(
		keys.Token, keys.ExpiresIn,
	)}
}

func cache(value string, seconds int) Cached {
	return Cached{value, time.Now().Add(time.Duration(seconds) * time.Second).UTC().Truncate(time.Second)}
}

func (c Cached) serves(refused string) bool {
	return c.Token != refused && time.Until(c.ExpiresAt) > renewAhead
}

// APIToken gives a token for the API other than refused, which may be "".
func (s *Session) APIToken(ctx context.Context, refused string) (string, error) {
	if s.pipeline != nil {
		return s.jobAPIToken(ctx, refused)
	}
	if !s.Stored() {
		return s.given, nil
	}
	in, err := s.store.Read(s.Address)
	if err == nil && !in.API.serves(refused) {
		err = s.change(ctx, func(locked *SignIn) error {
			err := s.refresh(ctx, locked, refused)
			in = *locked
			return err
		})
	}
	return in.API.Token, err
}

// change runs do on the sign-in as it is under the lock: whoever waited finds what the first one fetched.
func (s *Session) change(ctx context.Context, do func(*SignIn) error) error {
	return s.store.locked(ctx, s.Address, func() error {
		in, err := s.store.Read(s.Address)
		if err != nil {
			return err
		}
		return do(&in)
	})
}

// refresh needs the lock.
func (s *Session) refresh(ctx context.Context, in *SignIn, refused string) error {
	if in.API.serves(refused) {
		return nil
	}
	keys, err := Post[wire.TerminalTokens](ctx, s.server, "/auth/cli/refresh", refreshBody{in.RefreshToken})
	if StatusOf(err) == http.StatusUnauthorized {
		in.API, in.Clusters = Cached{}, nil
		return errors.Join(SignedOut(s.Address, "your sign-in has ended"), s.store.write(*in))
	} else if err != nil {
		return err
	}
	in.RefreshToken, in.API = keys.RefreshToken, cache(keys.Token, keys.ExpiresIn)
	return s.store.write(*in)
}

type refreshBody struct {
	RefreshToken string `json:"refresh_token"`
}

// ClusterToken gives a token for a cluster: the cached one, unless it is nearly over or was refused.
func (s *Session) ClusterToken(ctx context.Context, cluster string, refused bool) (Cached, error) {
	if s.pipeline != nil {
		return s.jobClusterToken(ctx, cluster, refused)
	} else if !s.Stored() {
		return s.mint(ctx, s.given, cluster)
	}
	in, err := s.store.Read(s.Address)
	held, unwanted := in.Clusters[cluster], ""
	if refused {
		unwanted = held.Token
	}
	if err != nil || held.serves(unwanted) {
		return held, err
	}
	var fresh Cached
	err = s.change(ctx, func(in *SignIn) (err error) {
		fresh = in.Clusters[cluster]
		if fresh.serves(unwanted) {
			return nil
		}
		fresh, err = s.renew(ctx, in, cluster)
		return err
	})
	if IsTransient(err) && time.Now().Before(held.ExpiresAt) {
		return held, nil // the gateway may answer while the API does not
	}
	return fresh, err
}

// renew needs the lock.
func (s *Session) renew(ctx context.Context, in *SignIn, cluster string) (Cached, error) {
	if err := s.refresh(ctx, in, ""); err != nil {
		return Cached{}, err
	}
	fresh, err := s.mint(ctx, in.API.Token, cluster)
	if StatusOf(err) == http.StatusUnauthorized {
		err = s.refresh(ctx, in, in.API.Token)
		if err == nil {
			fresh, err = s.mint(ctx, in.API.Token, cluster)
		}
	}
	if err != nil {
		return Cached{}, err
	}
	if in.Clusters == nil {
		in.Clusters = map[string]Cached{}
	}
	in.Clusters[cluster] = fresh
	return fresh, s.store.write(*in)
}

func (s *Session) mint(ctx context.Context, bearer, cluster string) (Cached, error) {
	body, err := json.Marshal(struct {
		Cluster string `json:"cluster"`
	}{cluster})
	if err != nil {
		return Cached{}, err
	}
	short, err := send[wire.KubeToken](ctx, s.server, call{
		http.MethodPost, "/me/cluster-tokens", bearer, body, callTimeout,
	})
	return cache(short.Token, short.ExpiresIn), err
}

// Logout ends a stored sign-in on the server.
func (s *Session) Logout(ctx context.Context) error {
	return s.change(ctx, func(in *SignIn) error {
		_, err := Post[Nothing](ctx, s.server, "/auth/cli/logout", refreshBody{in.RefreshToken})
		return err
	})
}

// Get reads a route.
func Get[Out any](ctx context.Context, s *Session, path string) (Out, error) {
	return authorised[Out](ctx, s, call{method: http.MethodGet, path: path, timeout: callTimeout})
}

// Send calls a route with JSON.
func Send[Out, In any](ctx context.Context, s *Session, method, path string, in In) (Out, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return *new(Out), err
	}
	return authorised[Out](ctx, s, call{method: method, path: path, body: body, timeout: callTimeout})
}

// Upload puts a file's bytes.
func (s *Session) Upload(ctx context.Context, path string, file []byte) error {
	_, err := authorised[Nothing](ctx, s, call{
		method: http.MethodPut, path: path, body: file, timeout: wire.UploadTimeout,
	})
	return err
}

// PostFile calls a route whose body is a file.
func PostFile[Out any](ctx context.Context, s *Session, path string, file []byte) (Out, error) {
	return authorised[Out](ctx, s, call{method: http.MethodPost, path: path, body: file, timeout: wire.UploadTimeout})
}

// Delete calls a route that deletes.
func (s *Session) Delete(ctx context.Context, path string) error {
	_, err := authorised[Nothing](ctx, s, call{method: http.MethodDelete, path: path, timeout: callTimeout})
	return err
}

// authorised makes a call as the session's account. For a sensitive act, it has the person prove who they are and then
// makes the call again.
func authorised[Out any](ctx context.Context, s *Session, c call) (Out, error) {
	out, err := withToken[Out](ctx, s, c)
	if !needsProof(err) || s.Reauthenticate == nil {
		return out, err
	}
	in, err := s.store.Read(s.Address)
	if err != nil {
		return out, err
	}
	keys, err := s.Reauthenticate(ctx, in)
	if err != nil {
		return out, err
	}
	if err := s.store.Save(ctx, NewSignIn(s.server, keys)); err != nil {
		return out, err
	}
	return withToken[Out](ctx, s, c)
}

func needsProof(err error) bool {
	problem, refused := errors.AsType[*Problem](err)
	return refused && problem.needsProof
}

func withToken[Out any](ctx context.Context, s *Session, c call) (out Out, err error) {
	for range 2 {
		c.bearer, err = s.APIToken(ctx, c.bearer)
		if err != nil {
			return out, err
		}
		out, err = send[Out](ctx, s.server, c)
		if StatusOf(err) != http.StatusUnauthorized || needsProof(err) {
			return out, err
		}
		if s.given != "" {
			return out, &Problem{
				Status: http.StatusUnauthorized,
				Detail: "CURFEW_TOKEN was refused; give a live one, or unset it and run `curfew login`",
			}
		}
	}
	return out, SignedOut(s.Address, strings.TrimSuffix(err.Error(), "."))
}

// AskedAgain notes that a process wants a cluster's token, and reports whether it was also the last to.
// It is a hint: without it, a token that was refused is only replaced later.
func (s *Session) AskedAgain(pid int, cluster string) bool {
	path, err := s.store.path(s.Address), error(nil)
	if s.pipeline != nil {
		path, _, err = s.jobFile()
	}
	if s.given != "" || err != nil {
		return false
	}
	note, asker := path+".asker", strconv.Itoa(pid)+" "+cluster
	last, _ := os.ReadFile(note)
	// Written over in place and padded, since truncating a file makes ext4 flush it.
	asker = fmt.Sprintf("%-100.100s", asker)
	if file, err := os.OpenFile(note, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(asker)
		_ = file.Close()
	}
	return string(last) == asker
}
