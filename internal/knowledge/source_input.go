package knowledge

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// SourceInput is a source as an admin gives it. What is nil stays as it is; an empty token removes it.
type SourceInput struct {
	Name   *string `json:"name,omitempty" doc:"Its documents live under <name>/"`
	GitURL *string `json:"git_url,omitempty" doc:"An HTTPS address"`
	Branch *string `json:"branch,omitempty" doc:"Empty for the repository's default"`
	Path   *string `json:"path,omitempty" doc:"A folder; empty for the whole repository"`
	Token  *string `json:"token,omitempty" doc:"One that can read the repository; empty to remove it"`
}

// fill checks the input and writes it over a source.
func (s *Service) fill(source *knowledgesql.Source, in SourceInput) error {
	var name, address, branch, path, token error
	source.Name, name = input.Label("name", given(in.Name, source.Name))
	source.Branch, branch = cleanBranch(given(in.Branch, source.Branch))
	source.Path, path = cleanFolder(given(in.Path, source.Path))
	if in.GitURL != nil || source.GitUrl == "" {
		before := hostOf(source.GitUrl)
		source.GitUrl, address = s.cleanGitURL(given(in.GitURL, ""))
		// Otherwise an admin could read a token by pointing the source at a server of their own.
		if address == nil && source.Token != nil && in.Token == nil && hostOf(source.GitUrl) != before {
			token = fault.Field("token", "knowledge.source.token_again")
		}
	}
	if in.Token != nil {
		var plain string
		source.Token = nil
		plain, token = input.Text("token", *in.Token, 4096)
		if plain != "" {
			source.Token = s.Keys.Encrypt(tokenLabel(*source), []byte(plain))
		}
	}
	// A user name is allowed only beside a token, because by itself it may be the token, which must not be shown.
	if user := userOf(source.GitUrl); user != "" && (source.Token == nil || user == given(in.Token, "")) {
		address = fault.Field("git_url", "knowledge.source.credentials")
	}
	return errors.Join(name, address, branch, path, token)
}

func given(value *string, otherwise string) string {
	if value == nil {
		return otherwise
	}
	return strings.TrimSpace(*value)
}

func tokenLabel(source knowledgesql.Source) string { return "source " + source.ID.String() }

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return ""
}

func userOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.User.Username()
	}
	return ""
}

func hasPassword(address *url.URL) bool {
	_, has := address.User.Password()
	return has
}

// HoldToken seals a token that was typed into a form which must be shown again, so that the form can carry it
// without showing it. Only the same account can use what it returns.
func (s *Service) HoldToken(by actor.Actor, token string) string {
	return base64.RawURLEncoding.EncodeToString(s.Keys.Encrypt(heldLabel(by), []byte(token)))
}

// HeldToken opens what HoldToken gave. It is Invalid for anything else.
func (s *Service) HeldToken(by actor.Actor, held string) (string, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(held)
	if err == nil {
		sealed, err = s.Keys.Decrypt(heldLabel(by), sealed)
	}
	if err != nil {
		return "", fault.Field("token", "knowledge.source.token_lost")
	}
	return string(sealed), nil
}

func heldLabel(by actor.Actor) string { return fmt.Sprint("source token typed by ", by.AccountID()) }

// cleanGitURL never quotes the address, which may hold a password.
func (s *Service) cleanGitURL(address string) (string, error) {
	parsed, err := url.Parse(address)
	switch {
	case address == "":
		return "", fault.Field("git_url", "input.required")
	case err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.RawQuery != "" ||
		parsed.Fragment != "" || len(address) > 2000:
		return "", fault.Field("git_url", "knowledge.source.https")
	case hasPassword(parsed):
		return "", fault.Field("git_url", "knowledge.source.credentials")
	case s.Network.Refuses(parsed.Hostname()):
		return "", fault.Field("git_url", "knowledge.sync.not_public")
	}
	parsed.Host = strings.ToLower(parsed.Host)
	return strings.TrimRight(parsed.String(), "/"), nil
}

func cleanBranch(branch string) (string, error) {
	branch = strings.TrimPrefix(branch, "refs/heads/")
	if branch != "" && (len(branch) > 255 || plumbing.NewBranchReferenceName(branch).Validate() != nil) {
		return "", fault.Field("branch", "knowledge.source.branch", fault.Args{Value: input.Excerpt(branch)})
	}
	return branch, nil
}

func cleanFolder(folder string) (string, error) {
	if trimmed := strings.Trim(folder, "/"); trimmed == "" || trimmed == "." {
		return "", nil
	}
	return CleanPath(folder)
}
