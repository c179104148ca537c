package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
)

type frontMatter struct {
	end      int
	title    string
	keywords string // its other text values: a description, tags, an owner
}

// readFrontMatter finds none unless the text between the two rules is a YAML mapping or TOML, since a document
// may also just begin with a rule.
func readFrontMatter(source string) frontMatter {
	const longest = 16 << 10
	start, end, rule := 0, 0, ""
	for line := range strings.Lines(source[:min(len(source), longest)]) {
		switch trimmed := strings.TrimRight(line, " \t\n"); {
		case start == 0 && (trimmed == "---" || trimmed == "+++"):
			start, rule = end+len(line), trimmed
		case start == 0 && trimmed != "":
			return frontMatter{}
		case trimmed == rule && rule == "+++":
			return parseTOML(source[start:end], end+len(line))
		case rule == "---" && (trimmed == rule || trimmed == "..."):
			return parseYAML(source[start:end], end+len(line))
		}
		end += len(line)
	}
	return frontMatter{}
}

func parseTOML(text string, end int) frontMatter {
	var values map[string]any
	if toml.Unmarshal([]byte(text), &values) != nil {
		return frontMatter{}
	}
	matter := frontMatter{end: end}
	var keywords []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items, _ := values[key].([]any)
		for _, item := range append(items, values[key]) {
			if words, isText := item.(string); isText && strings.EqualFold(key, "title") {
				matter.title = oneLine(words)
			} else if isText {
				keywords = append(keywords, oneLine(words))
			}
		}
	}
	matter.keywords = strings.Join(keywords, " ")
	return matter
}

func parseYAML(text string, end int) frontMatter {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil || len(root.Content) != 1 || root.Content[0].Kind != yaml.MappingNode {
		return frontMatter{}
	}
	matter := frontMatter{end: end}
	var keywords []string
	for pairs := root.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		key, value := pairs[0], pairs[1]
		if strings.EqualFold(key.Value, "title") {
			matter.title = oneLine(value.Value)
			continue
		}
		for _, item := range append([]*yaml.Node{value}, value.Content...) {
			if item.Tag == "!!str" {
				keywords = append(keywords, oneLine(item.Value))
			}
		}
	}
	matter.keywords = strings.Join(keywords, " ")
	return matter
}
