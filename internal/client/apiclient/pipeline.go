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
	"time"

	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/platform/wire"
)

// pipeline is a job that trades its ID token for a bot's API token.
type pipeline struct {
	bot  string
	mu   sync.Mutex // guards kept
	kept jobTokens
}

type jobTokens struct {
	API      Cached
	Clusters map[string]Cached // by name; they end with the API token that fetched them
}

// InPipeline is the session of a job that acts as a bot.
func InPipeline(server *Server, tenant, bot string) *Session {
	return &Session{Address: Address{URL: server.URL, Tenant: tenant}, server: server, pipeline: &pipeline{bot: bot}}
}

func (s *Session) audience() string {
	return cmp.Or(strings.TrimSpace(os.Getenv("CURFEW_AUDIENCE")), s.URL)
}

func (s *Session) jobAPIToken(ctx context.Context, refused string) (bearer string, err error) {
	err = s.withJobTokens(ctx, func(kept *jobTokens) error {
		err := s.exchange(ctx, kept, refused)
		bearer = kept.API.Token
		return err
	})
	return bearer, err
}

func (s *Session) jobClusterToken(ctx context.Context, cluster string, refused bool) (short Cached, err error) {
	var held Cached
	err = s.withJobTokens(ctx, func(kept *jobTokens) (err error) {
		held = kept.Clusters[cluster]
		if held.serves("") && !refused {
			short = held
			return nil
		}
		if err := s.exchange(ctx, kept, ""); err != nil {
			return err
		}
		short, err = s.mint(ctx, kept.API.Token, cluster)
		if StatusOf(err) == http.StatusUnauthorized {
			err = s.exchange(ctx, kept, kept.API.Token)
			if err == nil {
				short, err = s.mint(ctx, kept.API.Token, cluster)
			}
		}
		if err == nil {
			kept.Clusters[cluster] = short
		}
		return err
	})
	if IsTransient(err) && time.Now().Before(held.ExpiresAt) {
		return held, nil // the gateway may answer while the API does not
	}
	return short, err
}

func (s *Session) exchange(ctx context.Context, kept *jobTokens, refused string) error {
	if kept.API.serves(refused) {
		return nil
	}
	proof, err := idToken(ctx, s.audience())
	if err != nil {
		return err
	}
	pass, err := Post[wire.PipelineToken](ctx, s.server, "/auth/oidc",
		wire.TokenExchange{Tenant: s.Tenant, Bot: s.pipeline.bot, IDToken: proof})
	if IsTransient(err) {
		return err
	}
	*kept = jobTokens{Cached(pass), map[string]Cached{}}
	return err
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

// askGitHub tries again after a passing failure, as GitHub's own client does.
func askGitHub(ctx context.Context, address, audience string) (string, error) {
	const longestPause = 8 * time.Second
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		token, passing, err := askGitHubOnce(ctx, address, audience)
		if !passing || pause > longestPause || sleep.For(ctx, pause) != nil {
			return token, err
		}
	}
}

func askGitHubOnce(ctx context.Context, address, audience string) (token string, passing bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", false, err
	}
	query := request.URL.Query()
	query.Set("audience", audience)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", true, err
	}
	defer response.Body.Close()
	var answer struct{ Value string }
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) != nil || answer.Value == "" {
		passing = response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests
		return "", passing, fmt.Errorf("it answered with status %d and no token", response.StatusCode)
	}
	return answer.Value, false, nil
}
