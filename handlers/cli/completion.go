package cli

import "fmt"

// Completion is `curfew completion`.
type Completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Help gives examples.
func (Completion) Help() string {
	return "Add one of these to your shell's start-up file:\n\n\teval \"$(curfew completion bash)\"\n\teval " +
		"\"$(curfew completion zsh)\"\n\tcurfew completion fish | source"
}

// Run prints a script that has the shell ask curfew itself, through COMP_LINE.
func (c *Completion) Run() error {
	script := "complete -o default -C curfew curfew" // file names, where curfew offers nothing
	switch c.Shell {
	case "zsh":
		script = "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && " +
			"bashcompinit\n" + script
	case "fish":
		script = `complete -c curfew -f -a '(COMP_LINE=(commandline -cp) curfew)'`
	}
	_, err := fmt.Println(script)
	return err
}
