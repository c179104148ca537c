package seal

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var checkpointText = regexp.MustCompile(`(?m)^(curfew/\S+\n(?:\w.*\n|[+/].*\n){7,8})\n*\S+ (curfew/\S+ \S+)$`)

// ReadCheckpoint finds a checkpoint in a file as people keep one: with other line ends or encoding, indented, under a
// title, or as the line that a sink was sent.
func ReadCheckpoint(file []byte) (string, error) {
	file, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	var posted struct{ Checkpoint string }
	if json.Unmarshal(file, &posted) == nil {
		file = []byte(posted.Checkpoint)
	}
	var lines []string
	for _, line := range strings.FieldsFunc(string(file), func(r rune) bool { return r == '\r' || r == '\n' }) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	found := checkpointText.FindAllStringSubmatch(strings.Join(lines, "\n"), 2)
	switch {
	case err != nil || len(found) == 0:
		return "", errors.New("it holds no checkpoint; get one from GET /api/v1/tenants/me/audit/checkpoint")
	case len(found) > 1:
		return "", errors.New("it holds several checkpoints; give the newest by itself")
	}
	return found[0][1] + "\n— " + found[0][2] + "\n", nil
}
