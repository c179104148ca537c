package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curfew/curfew/internal/platform/input"
)

// configFiles are several files joined into one stream of YAML documents.
type configFiles struct {
	text  []byte
	names []string
	skips []int // for each, how many lines of text come before it
}

var (
	yamlLineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	lineInField   = regexp.MustCompile(`^line (\d+)(.*)`)
)

func readConfigFiles(names []string) (configFiles, error) {
	files := configFiles{names: names}
	for i, name := range names {
		text, err := readConfigFile(name)
		if err != nil {
			return files, err
		}
		if i > 0 {
			files.text = append(files.text, "\n---\n"...)
		}
		files.skips = append(files.skips, len(yamlLineBreak.FindAllIndex(files.text, -1)))
		files.text = append(files.text, text...)
	}
	return files, nil
}

// readConfigFile gives UTF-8 with no byte order mark, which may stand only at the start of a stream.
func readConfigFile(name string) (text []byte, err error) {
	if name == "-" {
		name = "standard input"
		text, err = io.ReadAll(os.Stdin)
	} else {
		text, err = os.ReadFile(name)
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty; write {} in it if that is what you mean", name)
	}
	return text, err
}

// locate turns the server's "line 40 (role)" into the file and its own line.
func (f configFiles) locate(field string) string {
	found := lineInField.FindStringSubmatch(field)
	if found == nil {
		return field
	}
	line := input.Number(found[1])
	before, _ := slices.BinarySearch(f.skips, line)
	at := max(before-1, 0)
	return fmt.Sprintf("%s, line %d%s", f.names[at], line-f.skips[at], found[2])
}
