package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/workflow/configfile"
)

const configPath = "/tenants/me/config"

// Apply is `curfew apply`.
type Apply struct {
	Target `embed:""`
	File   []string `short:"f" required:"" sep:"none" placeholder:"FILE" predictor:"file" help:"A YAML file, a directory of them, or - for standard input. Repeat it to apply several as one."`
	DryRun bool     `help:"Print what would change, and change nothing."`
	Prune  bool     `help:"Also remove what an earlier file named and this one does not."`
	Strict bool     `help:"Prune, and also remove all other standing access that the file does not hold."`
	Check  bool     `help:"Plan, and exit with status 2 if the workspace differs from the file."`
	Source string   `env:"GITHUB_SHA,CI_COMMIT_SHA" placeholder:"TEXT" help:"Where the file comes from, such as a commit, for the audit."`
	JSON   bool     `help:"Print JSON."`
}

// Help gives examples.
func (Apply) Help() string {
	return "Examples:\n\n\tcurfew apply -f access.yaml --prune --dry-run\n\tcurfew apply -f access.yaml --prune"
}

// differs is the exit status of --check.
const differs ExitStatus = 2

// Run prints the changes as the lines of a diff, which a pull request shows in colour.
func (c *Apply) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	files, err := readConfigFiles(c.File)
	if err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	c.DryRun = c.DryRun || c.Check
	path := fmt.Sprintf("%s?dry_run=%t&prune=%t&strict=%t&source=%s", configPath, c.DryRun, c.Prune || c.Check, c.Strict,
		url.QueryEscape(c.Source))
	done, err := apiclient.PostFile[configfile.Result](ctx, session, path, files.text)
	if problem, ok := errors.AsType[*apiclient.Problem](err); ok && len(problem.Errors) > 0 {
		for _, mistake := range problem.Errors {
			say("%s: %s", files.locate(mistake.Field), mistake.Message)
		}
		return errors.New("nothing was changed")
	} else if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(done)
	} else {
		err = c.print(done)
	}
	if err == nil && c.Check && len(done.Changes)+len(done.Unmanaged) > 0 {
		return differs
	}
	return err
}

func (c *Apply) print(done configfile.Result) error {
	var out strings.Builder
	counts, signs := map[configfile.Step]int{}, map[configfile.Step]string{
		configfile.Create: "+", configfile.Update: "~", configfile.Delete: "-",
	}
	for _, change := range done.Changes {
		counts[change.Action]++
		line := fmt.Sprintf("%s %s %s %s: %s", signs[change.Action], change.Action, change.Kind, change.Name, change.Detail)
		out.WriteString(plain(strings.TrimSuffix(line, ": ")) + "\n")
	}
	summary := "\n%d created, %d updated, %d deleted.\n"
	if c.DryRun {
		summary = "\n%d to create, %d to update, %d to delete. This was a dry run, so nothing was changed.\n"
	}
	switch {
	case len(done.Changes)+len(done.Unmanaged) == 0:
		out.WriteString("No changes: the workspace matches the file.\n")
	case len(done.Changes) == 0:
		out.WriteString("No changes.\n")
	default:
		fmt.Fprintf(&out, summary, counts[configfile.Create], counts[configfile.Update], counts[configfile.Delete])
	}
	if len(done.Unmanaged) > 0 && c.Strict {
		out.WriteString("\nThe file does not hold this standing access, and --strict cannot remove it. Add it to the file:\n")
	} else if len(done.Unmanaged) > 0 {
		out.WriteString("\nThe file does not hold this standing access. Add it to the file, or remove it with --strict:\n")
	}
	for _, found := range done.Unmanaged {
		out.WriteString(plain(strings.TrimSuffix(fmt.Sprintf("? %s %s: %s", found.Kind, found.Name, found.Detail), ": ")) +
			"\n")
	}
	for _, warning := range done.Warnings {
		warn("%s", warning)
	}
	_, err := fmt.Print(out.String())
	return err
}

// Export is `curfew export`.
type Export struct {
	Target `embed:""`
}

// Help gives examples.
func (Export) Help() string { return "Examples:\n\n\tcurfew export > access.yaml" }

// Run prints the file.
func (c *Export) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	text, err := apiclient.Get[apiclient.File](ctx, session, configPath)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}
