package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	names, err := expandDirectories(names)
	files := configFiles{names: names}
	if err != nil {
		return files, err
	}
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

// expandDirectories puts in a directory's place the YAML files under it, in order of name. Hidden ones are left out.
func expandDirectories(names []string) (files []string, err error) {
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			files = append(files, name)
			continue
		}
		before := len(files)
		if err := fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
			hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".")
			extension := strings.ToLower(filepath.Ext(path))
			switch {
			case err != nil:
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
				files = append(files, filepath.Join(name, path))
			}
			return err
		}); err != nil {
			return nil, err
		} else if len(files) == before {
			return nil, fmt.Errorf("%s has no .yaml or .yml file", name)
		}
	}
	return files, nil
}
