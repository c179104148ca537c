// Package wire holds what the server and the client's packages both need to know of the API.
package wire

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

// UploadTimeout is how long a file, or a batch of them, may take to arrive.
const UploadTimeout = 15 * time.Minute

// TerminalTokens are what a terminal calls with.
type TerminalTokens struct {
	Token        string `json:"token" doc:"A JWT for the API"`
	ExpiresIn    int    `json:"expires_in" doc:"Its life in seconds, which a wrong clock cannot misread"`
	RefreshToken string `json:"refresh_token" doc:"Replaces the one that was sent"`
	Tenant       string `json:"tenant"`
	Account      string `json:"account"`
}

// DeviceAuthorization tells the terminal where to send its person.
type DeviceAuthorization struct {
	ID       uuid.UUID `json:"id"`
	URL      string    `json:"url"`
	UserCode string    `json:"user_code,omitempty"`
}

// LoginClaim is how a terminal shows that it is the one that began.
type LoginClaim struct {
	ID       uuid.UUID `json:"id"`
	Verifier string    `json:"code_verifier"`
	Code     string    `json:"code,omitempty" doc:"What the browser brought to the loopback"`
	// Replaces lists more than one when the terminal does not know yet which workspace will answer.
	Replaces []string `json:"replaces,omitempty" maxItems:"100" doc:"Refresh tokens that the terminal holds. The one for the same workspace is signed out"`
}

// LoginRequest is what a terminal begins with.
type LoginRequest struct {
	Challenge string `json:"code_challenge" doc:"PKCE, S256"`
	Port      int    `json:"port,omitempty" doc:"Where on 127.0.0.1 the browser is sent back to. Without it the person types a code"`
	Tenant    string `json:"tenant,omitempty" doc:"Only this workspace may answer"`
	Device    string `json:"device,omitempty" doc:"The machine's name, shown to the person"`

	Reauthenticate string `json:"reauthenticate,omitempty" doc:"An account's address. Only it may answer, and with fresh proof, which the first JWT then carries"`
}

// KubeContext is all that a kubeconfig needs for a cluster but a token.
type KubeContext struct {
	Cluster   string `json:"cluster"`
	Server    string `json:"server"`
	CA        string `json:"certificate_authority,omitempty" doc:"PEM"`
	Namespace string `json:"namespace"`
	Granted   bool   `json:"granted" doc:"The account has a live grant there"`
	Eligible  bool   `json:"eligible,omitempty" doc:"It has none, but a rule gives it one at once"`
}

// FirstUsable gives the place of the context to begin in: the first with a grant, or else the first with a rule.
func FirstUsable(contexts []KubeContext) int {
	if granted := slices.IndexFunc(contexts, func(c KubeContext) bool { return c.Granted }); granted >= 0 {
		return granted
	}
	return max(0, slices.IndexFunc(contexts, func(c KubeContext) bool { return c.Eligible }))
}

// KubeToken is a token for one cluster that works only while the sign-in or the API token that asked for it does.
type KubeToken struct {
	Token     string `json:"token"`
	ExpiresIn int    `json:"expires_in" doc:"Seconds; an hour at most"`
}

// TokenExchange is an ID token, and the bot that its bearer wants to be.
type TokenExchange struct {
	Tenant  string `json:"tenant,omitempty" doc:"A workspace's slug; the install's first workspace without it"`
	Bot     string `json:"bot"`
	IDToken string `json:"id_token"`
}

// PipelineToken is an API token for a pipeline.
type PipelineToken struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}
