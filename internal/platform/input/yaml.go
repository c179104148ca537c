package input

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var lineInError = regexp.MustCompile(`^yaml: (line \d+: )?`)

// YAMLFault gives the first line with which a text fails to parse as the whole of it did, and the parser's reason. The
// parser itself names the start of the enclosing block, or the line before it, or none.
func YAMLFault(text string, cause error) (line int, reason string) {
	lines := slices.Collect(strings.Lines(text))
	line = sort.Search(len(lines), func(n int) bool {
		decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:n], "")))
		for {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error() == cause.Error()
			}
		}
	})
	return line, lineInError.ReplaceAllString(cause.Error(), "")
}
