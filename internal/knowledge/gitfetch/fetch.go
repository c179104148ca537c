// Package gitfetch reads the files at the tip of a branch over HTTPS. It speaks to the transport directly and
// checks nothing out, so no URL, symlink or submodule can lead it to the server's own files.
package gitfetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// Why a repository cannot be read. The transport's own errors may quote the server, so show people these.
var (
	ErrUnreachable = errors.New("the git server cannot be reached")
	ErrCertificate = errors.New("the git server's certificate is not trusted")
	ErrRefused     = errors.New("the repository is missing or the token is refused")
	ErrNoBranch    = errors.New("no such branch")
	ErrNoFolder    = errors.New("no such folder")
	ErrTooLarge    = errors.New("the repository is too large")
)

// Remote is a branch of a repository.
type Remote struct {
	URL    string
	Branch string // empty for the default one
	Token  string
}

// Tip is the commit that a branch points at.
type Tip struct {
	session transport.UploadPackSession
	offered *capability.List
	hash    plumbing.Hash
}

// Commit is the commit's id.
func (t Tip) Commit() string { return t.hash.String() }

// FindTip asks the server where the branch is, and downloads none of its files.
func FindTip(ctx context.Context, client *http.Client, remote Remote) (Tip, error) {
	if parsed, err := url.Parse(remote.URL); err != nil || parsed.Scheme != "https" {
		return Tip{}, ErrUnreachable
	}
	allowMultiACK()
	endpoint, err := transport.NewEndpoint(remote.URL)
	if err != nil {
		return Tip{}, ErrUnreachable
	}
	watched := *client
	watched.Transport = idleTimeoutTransport{client.Transport}
	var session transport.UploadPackSession
	var advertised *packp.AdvRefs
	for _, auth := range credentials(endpoint.User, remote.Token) {
		session, err = githttp.NewClient(&watched).NewUploadPackSession(endpoint, auth)
		if err == nil {
			advertised, err = session.AdvertisedReferencesContext(ctx)
		}
		if err == nil || !errors.Is(explain(err), ErrRefused) {
			break
		}
	}
	if err != nil {
		return Tip{}, explain(err)
	}
	name := plumbing.HEAD
	if remote.Branch != "" {
		name = plumbing.NewBranchReferenceName(remote.Branch)
	}
	references, err := advertised.AllReferences()
	if err != nil {
		return Tip{}, ErrNoBranch
	}
	reference, err := storer.ResolveReference(references, name)
	if err != nil {
		return Tip{}, ErrNoBranch
	}
	return Tip{session: session, offered: advertised.Capabilities, hash: reference.Hash()}, nil
}

// allowMultiACK lets go-git offer multi_ack, without which Azure DevOps refuses a client. Go-git leaves it out
// because it cannot negotiate with it, and a client that claims to have no commits never negotiates.
var allowMultiACK = sync.OnceFunc(func() {
	transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack}
})

// credentials lists the ways to present a token, to be tried in order. Most servers take it as the password of any
// user. Bitbucket wants one fixed name for an access token, another for an API token, and on its own servers the
// name of the token's owner, which its clone addresses carry.
func credentials(user, token string) (ways []transport.AuthMethod) {
	if token == "" {
		return []transport.AuthMethod{nil}
	}
	for _, name := range []string{user, "x-token-auth", "x-bitbucket-api-token-auth"} {
		if name != "" {
			ways = append(ways, &githttp.BasicAuth{Username: name, Password: token})
		}
	}
	return ways
}

// request asks for the one commit and claims to have nothing, so a force-push is no special case.
func (t Tip) request() (*packp.UploadPackRequest, error) {
	request := packp.NewUploadPackRequestFromCapabilities(t.offered)
	request.Wants = []plumbing.Hash{t.hash}
	if !t.offered.Supports(capability.Shallow) {
		return request, nil
	}
	request.Depth = packp.DepthCommits(1)
	return request, request.Capabilities.Set(capability.Shallow)
}

func explain(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return ErrCertificate
	}
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed),
		errors.Is(err, transport.ErrRepositoryNotFound):
		return ErrRefused
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return ErrNoBranch
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}
