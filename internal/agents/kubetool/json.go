package kubetool

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	documentSeparator = regexp.MustCompile(`(?m)^---`)
	jsonString        = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// jsonAsYAML rewrites each document that is JSON so that a YAML parser reads the same values on the same lines. YAML
// has no surrogate pairs, refuses some characters and tabs that JSON allows, and needs a separator between values.
func jsonAsYAML(text string) string {
	documents := documentSeparator.Split(strings.TrimPrefix(text, "\ufeff"), -1)
	for i, document := range documents {
		if rewritten, isJSON := rewriteJSON(document); isJSON {
			documents[i] = rewritten
		}
	}
	return strings.Join(documents, "---")
}

func rewriteJSON(document string) (rewritten string, isJSON bool) {
	var values []string
	decoder := json.NewDecoder(strings.NewReader(document))
	for end := 0; strings.TrimSpace(document[end:]) != ""; {
		var value json.RawMessage
		if decoder.Decode(&value) != nil || value[0] != '{' && value[0] != '[' {
			return "", false
		}
		start := end
		end = int(decoder.InputOffset())
		spelled := strings.ReplaceAll(jsonString.ReplaceAllStringFunc(document[start:end], asYAMLString), "\t", " ")
		if start > 0 {
			spelled = "\n--- " + strings.TrimPrefix(strings.TrimLeft(spelled, " \r"), "\n")
		}
		values = append(values, spelled)
	}
	return strings.Join(values, "") + document[decoder.InputOffset():], true
}

// asYAMLString relies on every escape that Go writes being YAML's too.
func asYAMLString(literal string) string {
	var value string
	_ = json.Unmarshal([]byte(literal), &value) // the whole document has been decoded already
	return strconv.Quote(value)
}
