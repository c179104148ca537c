package trust

import (
	"regexp"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// The issuers that have a form of their own.
const (
	GitHub = "https://token.actions.githubusercontent.com"
	GitLab = "https://gitlab.com"
)

const buildkite = "https://agent.buildkite.com"

// sharedIssuer gives tokens to anyone in the world, for any audience.
type sharedIssuer struct {
	// owners are the claims that can name an owner, and how their values must look to do so. "acme*" does not: anyone
	// can register acme-evil.
	owners  map[string]*regexp.Regexp
	advised string // the ones to suggest
	fullRef string // the claim that holds a ref such as refs/heads/main
}

var (
	exact         = regexp.MustCompile(`^[^*]+$`)
	ownersPath    = regexp.MustCompile(`^[^*/]+/`)
	ownersSubject = regexp.MustCompile(`^(organization|owner):[^*:]+:`)

	terraform = sharedIssuer{advised: "terraform_organization_id", owners: map[string]*regexp.Regexp{
		"terraform_organization_id": exact, "terraform_organization_name": exact, "terraform_project_id": exact,
		"terraform_workspace_id": exact, "terraform_full_workspace": ownersSubject, "sub": ownersSubject,
	}}

	// sharedIssuers goes by host.
	sharedIssuers = map[string]sharedIssuer{
		strings.TrimPrefix(GitHub, "https://"): {
			advised: "repository_id, repository_owner_id", fullRef: "ref",
			owners: map[string]*regexp.Regexp{
				"repository_id": exact, "repository_owner_id": exact, "repository_owner": exact, "repository": ownersPath,
				"sub": regexp.MustCompile(`^repo:[^*/]+/`),
			},
		},
		strings.TrimPrefix(GitLab, "https://"): {
			advised: "project_id, namespace_id", fullRef: "ref_path",
			owners: map[string]*regexp.Regexp{
				"project_id": exact, "namespace_id": exact, "project_path": ownersPath,
				"namespace_path": regexp.MustCompile(`^[^*]+$|^[^*/]+/`), "sub": regexp.MustCompile(`^project_path:[^*/]+/`),
			},
		},
		strings.TrimPrefix(buildkite, "https://"): {advised: "organization_slug", owners: map[string]*regexp.Regexp{
			"organization_id": exact, "organization_slug": exact, "pipeline_id": exact, "sub": ownersSubject,
		}},
		"app.terraform.io":    terraform,
		"app.eu.terraform.io": terraform,
		"accounts.google.com": {advised: "sub", owners: map[string]*regexp.Regexp{"sub": exact, "email": exact, "hd": exact}},
	}
)

// namesOwner holds for any claims if the issuer is not known to be shared.
func (c Claims) namesOwner(issuerHost string) bool {
	issuer, shared := sharedIssuers[issuerHost]
	for name, shape := range issuer.owners {
		if shape.MatchString(c[name]) {
			return true
		}
	}
	return !shared
}

// CheckFullRef refuses a bare name such as main, which a claim that holds a whole ref never matches.
func CheckFullRef(field, value string) error {
	start, open := strings.CutSuffix(value, "*")
	const prefix = "refs/"
	couldMatch := open && len(start) < len(prefix) && prefix[:len(start)] == start
	if strings.HasPrefix(start, prefix) || couldMatch {
		return nil
	}
	return fault.Field(field, "trust.bare_ref", fault.Args{Value: input.Excerpt(value)})
}

// writersEvents are GitHub's events that only someone who may write to the repository can cause. A pull_request from
// a fork gets no ID token. Others, such as pull_request_target, run on the default branch, and anyone can trigger them.
var writersEvents = []string{
	"push", "create", "delete", "release", "schedule", "workflow_dispatch", "repository_dispatch", "merge_group",
	"deployment", "deployment_status", "pull_request",
}

// unmetByDefault names the claims that a trust is taken to ask for unless it names them itself. It knows GitHub and
// GitLab by their claims, so it holds for self-hosted ones too.
func (c Claims) unmetByDefault(said idClaims) []string {
	fromGitHub := said["repository_id"] != nil && said["event_name"] != nil
	if fromGitHub && c["event_name"] == "" && !slices.Contains(writersEvents, said.shown("event_name")) {
		return []string{"event_name"}
	}
	// On GitLab any developer can push a branch or a tag of an unprotected name, with a job that names any environment.
	fromGitLab := said["project_path"] != nil
	pinsRef := c["ref"] != "" || c["ref_path"] != "" || strings.Contains(c["sub"], ":ref:")
	pinsEnvironment := c["environment"] != ""
	protected := said.shown("ref_protected") == "true" || pinsEnvironment && said.shown("environment_protected") == "true"
	if fromGitLab && (pinsRef || pinsEnvironment) && c["ref_protected"] == "" && !protected {
		return []string{"ref_protected"}
	}
	return nil
}
