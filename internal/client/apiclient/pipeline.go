package apiclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/curfew/curfew/internal/identity/trust"
)

// pipeline is a job that trades its ID token for a bot's API token, which it keeps only in memory.
type pipeline struct {
	bot  string
	mu   sync.Mutex // guards pass
	pass Cached
}

// InPipeline is the session of a job that acts as a bot. It stores nothing.
func InPipeline(server *Server, tenant, bot string) *Session {
	return &Session{Address: Address{URL: server.URL, Tenant: tenant}, server: server, pipeline: &pipeline{bot: bot}}
}

func (s *Session) exchange(ctx context.Context, refused string) (string, error) {
	p := s.pipeline
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pass.serves(refused) {
		return p.pass.Token, nil
	}
	proof, err := idToken(ctx, cmp.Or(strings.TrimSpace(os.Getenv("CURFEW_AUDIENCE")), s.URL))
	if err != nil {
		return "", err
	}
	pass, err := Post[trust.Pass](ctx, s.server, "/auth/oidc", trust.Offer{Tenant: s.Tenant, Bot: p.bot, IDToken: proof})
	p.pass = Cached(pass)
	return pass.Token, err
}

// idToken gets a token afresh each time: Kubernetes replaces the file, and GitHub's last only five minutes.
func idToken(ctx context.Context, audience string) (string, error) {
	given, file := strings.TrimSpace(os.Getenv("CURFEW_ID_TOKEN")), os.Getenv("CURFEW_ID_TOKEN_FILE")
	switch github := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"); {
	case given != "":
		return given, nil
	case file != "":
		content, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("read CURFEW_ID_TOKEN_FILE: %w", err)
		}
		return string(content), nil
	case github != "":
		fetched, err := askGitHub(ctx, github, audience)
		if err != nil {
			return "", fmt.Errorf("ask GitHub for an ID token: %w", err)
		}
		return fetched, nil
	}
	return "", errors.New("CURFEW_BOT is set, but there is no ID token; set CURFEW_ID_TOKEN or CURFEW_ID_TOKEN_FILE, " +
		"or in GitHub Actions give the job `permissions: {id-token: write}`")
}

func askGitHub(ctx context.Context, address, audience string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	query := request.URL.Query()
	query.Set("audience", audience)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct{ Value string }
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) != nil || answer.Value == "" {
		return "", fmt.Errorf("it answered with status %d and no token", response.StatusCode)
	}
	return answer.Value, nil
}
