package kubetool

import (
	"errors"
	"io"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// MaxObjects is the most that one manifest may hold.
const MaxObjects = 100

const maxExpanded = 8 << 20 // bytes, roughly

// document is one object of a manifest, and the line on which it begins.
type document struct {
	*object
	line int
}

// parseManifest reads YAML or JSON documents, and Lists of them. It reports every document that is at
// fault, up to the first that cannot be parsed.
func parseManifest(manifest string) (documents []document, err error) {
	manifest = jsonAsYAML(manifest)
	decoder, faults := yamlv3.NewDecoder(strings.NewReader(manifest)), []error(nil)
	for room := maxExpanded; len(documents)+len(faults) <= MaxObjects; {
		var node yamlv3.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			if len(documents)+len(faults) == 0 {
				return nil, fault.Field("manifest", "input.required")
			}
			return documents, errors.Join(faults...)
		} else if err != nil {
			return nil, errors.Join(append(faults, syntax(input.YAMLFault(manifest, err)))...)
		}
		if err := vet(&node, 0, &room); err != nil {
			return nil, errors.Join(append(faults, err)...)
		}
		for _, item := range items(node.Content[0]) {
			if item.Tag == "!!null" || len(documents)+len(faults) > MaxObjects {
				continue
			}
			if parsed, err := parseDocument(item); err != nil {
				faults = append(faults, err)
			} else {
				documents = append(documents, parsed)
			}
		}
	}
	return nil, fault.Field("manifest", "tool.too_many_objects", fault.Args{Count: MaxObjects})
}

// vet refuses a repeated key, and aliases or nesting that would take more than room once written out. The
// decoder's own check of keys takes time and memory that grow with the square of their number.
func vet(node *yamlv3.Node, depth int, room *int) error {
	*room -= len(node.Value) + depth
	if *room < 0 {
		return fault.Field("manifest", "tool.expands", fault.Args{Count: node.Line})
	} else if node.Alias != nil {
		return vet(node.Alias, depth+1, room)
	}
	keys := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yamlv3.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			if keys[child.Value] {
				return fault.Field("manifest", "tool.key_twice", fault.Args{Count: child.Line, Name: input.Excerpt(child.Value)})
			}
			keys[child.Value] = true
		}
		if err := vet(child, depth+1, room); err != nil {
			return err
		}
	}
	return nil
}

// items gives the objects of a list, or else the node itself. Those of a list such as a ConfigMapList come from the
// API server without their kind, so they take the list's, as in kubectl.
func items(node *yamlv3.Node) []*yamlv3.Node {
	kind, isList := strings.CutSuffix(fieldOf(node, "kind").Value, "List")
	list := fieldOf(node, "items")
	if !isList || list.Kind != yamlv3.SequenceNode {
		return []*yamlv3.Node{node}
	}
	text := func(value string) *yamlv3.Node { return &yamlv3.Node{Kind: yamlv3.ScalarNode, Value: value} }
	for _, item := range list.Content {
		if item.Kind == yamlv3.MappingNode && fieldOf(item, "kind").IsZero() && fieldOf(item, "apiVersion").IsZero() {
			item.Content = append(item.Content,
				text("kind"), text(kind), text("apiVersion"), text(fieldOf(node, "apiVersion").Value))
		}
	}
	return list.Content
}

func fieldOf(node *yamlv3.Node, name string) *yamlv3.Node {
	for i := 0; node.Kind == yamlv3.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return node.Content[i+1]
		}
	}
	return &yamlv3.Node{}
}

// parseDocument takes the values from kubectl's parser, to which yes is true and a date is text.
func parseDocument(node *yamlv3.Node) (document, error) {
	incomplete := fault.Field("manifest", "tool.incomplete_object", fault.Args{Count: node.Line})
	if node.Kind != yamlv3.MappingNode {
		return document{}, incomplete
	}
	parsed := document{&object{}, node.Line}
	respell(node)
	text, err := yamlv3.Marshal(node)
	if err == nil {
		text, err = yaml.YAMLToJSON(text)
	}
	if err == nil {
		err = utiljson.Unmarshal(text, &parsed.Object)
	}
	if err != nil {
		return document{}, syntax(node.Line, err.Error())
	}
	for _, field := range []string{"name", "namespace"} {
		switch entries(parsed.object, "metadata")[field].(type) {
		case string, nil:
		default: // 2024 or no, which would count as left out
			return document{}, fault.Field("manifest", "tool.not_text", fault.Args{Count: node.Line, Name: "metadata." + field})
		}
	}
	if parsed.GetAPIVersion() == "" || parsed.GetKind() == "" || parsed.GetName() == "" {
		return document{}, incomplete
	}
	return parsed, nil
}

// respell leaves only forms that the encoder writes back faithfully. It would add lines to a folded block,
// misindent a literal one that begins with a space or a blank line, and turn the null of {a: } into "".
func respell(node *yamlv3.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	const block = yamlv3.LiteralStyle | yamlv3.FoldedStyle
	switch {
	case node.Kind != yamlv3.ScalarNode:
	case node.Style&block != 0 || strings.Contains(node.Value, "\n"):
		node.Style = node.Style&yamlv3.TaggedStyle | yamlv3.DoubleQuotedStyle
	case node.Tag == "!!null":
		node.Value = "null"
	}
	for _, child := range node.Content {
		respell(child)
	}
}

func syntax(line int, detail string) error {
	return fault.Field("manifest", "tool.malformed", fault.Args{Count: line, Detail: input.Clip(detail, 200)})
}
