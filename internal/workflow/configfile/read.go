package configfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// anchorPrefix starts the top-level keys that only hold anchors, as in Docker Compose.
const anchorPrefix = "x-"

var syntaxLine = regexp.MustCompile(`line (\d+): (.*)`)

// read takes what it can of a file. It is not whole if the YAML itself is broken or past a limit.
func read(text []byte) (file File, wrong mistakes, whole bool) {
	r := &reader{}
	documents, whole := r.parse(text)
	for _, document := range documents {
		r.document(document, &file)
	}
	if len(r.mistakes) > 0 {
		r.explain(string(text))
	}
	return file, r.mistakes, whole
}

// parse checks the limits before any entry is decoded.
func (r *reader) parse(text []byte) (documents []*yaml.Node, whole bool) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF) && len(documents) == 0:
			r.add(1, "", fault.New(fault.Invalid, "config.empty"))
			return nil, false
		case errors.Is(err, io.EOF):
			return documents, true
		case err != nil:
			r.broken(input.YAMLFault(string(text), err))
			return nil, false
		case !r.plain(document) || !r.count(document.Content[0]):
			return nil, false
		}
		documents = append(documents, document)
	}
}

// count refuses the first entry that is past the limit.
func (r *reader) count(top *yaml.Node) bool {
	var sections map[string]yaml.Node
	_ = top.Decode(&sections) // document reports what is wrong with it
	for _, key := range slices.Sorted(maps.Keys(sections)) {
		list := sections[key]
		entries := cmp.Or(list.Alias, &list).Content
		if strings.HasPrefix(key, anchorPrefix) {
			continue
		}
		if room := MaxEntries - r.entries; len(entries) > room {
			r.add(entries[room].Line, "", fault.New(fault.Invalid, "config.too_large", fault.Args{Count: MaxEntries}))
			return false
		}
		r.entries += len(entries)
	}
	return true
}

type reader struct {
	mistakes
	entries, values int
}

func (r *reader) broken(line int, detail string) {
	r.add(line, "", fault.New(fault.Invalid, "config.syntax", fault.Args{Detail: input.Clip(detail, 200)}))
}

// plain refuses tags, since an exclusion without quotes is one and would be dropped in silence. It also bounds what
// aliases expand to.
func (r *reader) plain(node *yaml.Node) bool {
	ok := true
	for stack := []*yaml.Node{node}; len(stack) > 0; {
		node, stack = stack[len(stack)-1], stack[:len(stack)-1]
		r.values++
		if r.values > MaxBytes/2 {
			r.add(node.Line, "", fault.New(fault.Invalid, "config.too_large", fault.Args{Count: MaxEntries}))
			return false
		}
		if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys {
			r.add(node.Line, "", fault.New(fault.Invalid, "config.too_many_keys", fault.Args{Count: maxKeys}))
			return false
		}
		if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
			r.add(node.Line, "", fault.New(fault.Invalid, "config.tag", fault.Args{Name: input.Excerpt(node.Tag)}))
			ok, node.Tag = false, ""
		}
		stack = append(stack, node.Content...)
		if node.Alias != nil {
			stack = append(stack, node.Alias)
		}
	}
	return ok
}

func (r *reader) document(node *yaml.Node, file *File) {
	sections := map[string]func(*yaml.Node){
		"clusters": section(r, &file.Clusters), "roles": section(r, &file.Roles), "bots": section(r, &file.Bots),
		"trusts": section(r, &file.Trusts), "people": section(r, &file.People),
		"settings": func(node *yaml.Node) {
			if file.Settings != nil {
				r.add(node.Line, "", fault.New(fault.Invalid, "config.repeated", fault.Args{Name: "settings"}))
			}
			file.Settings = &tenant.Settings{}
			r.fill(file.Settings, &file.settingsAt, node, fieldsOf[tenant.Settings]())
		},
		"sign_on_groups": func(list *yaml.Node) {
			file.mappingAt = &Entry{line: list.Line}
			section(r, &file.SignOnGroups)(list)
		},
		"groups": section(r, &file.Groups), "rules": section(r, &file.Rules), "grants": section(r, &file.Grants),
	}
	values := r.mapping(node.Content[0])
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if readSection := sections[key]; readSection != nil {
			readSection(values[key])
		} else if !strings.HasPrefix(key, anchorPrefix) {
			r.add(keyLine(node.Content[0], key, values[key]), "", unknown("config.unknown_key", key, maps.Keys(sections)))
		}
	}
}

// keyLine is where a key stands, which is above its value when that is a block.
func keyLine(mapping *yaml.Node, key string, value *yaml.Node) int {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0].Line
		}
	}
	return value.Line
}

// mapping follows aliases and merges.
func (r *reader) mapping(node *yaml.Node) map[string]*yaml.Node {
	var decoded map[string]yaml.Node
	if err := node.Decode(&decoded); err != nil && cmp.Or(node.Alias, node).Kind == yaml.MappingNode {
		line, detail := node.Line, strings.TrimPrefix(err.Error(), "yaml: ")
		if found := syntaxLine.FindStringSubmatch(detail); found != nil { // such as that of a repeated key
			line, detail = input.Number(found[1]), found[2]
		}
		r.broken(line, detail)
	} else if err != nil {
		r.add(node.Line, "", fault.New(fault.Invalid, "config.want.map"))
	}
	values := map[string]*yaml.Node{}
	for key, value := range decoded {
		values[key] = &value
	}
	return values
}

// section reads a list of entries. One with a mistake still declares its name, so that the mistake is reported once.
func section[T any, P interface {
	*T
	entry() *Entry
}](r *reader, into *[]T) func(*yaml.Node) {
	fields := fieldsOf[T]()
	return func(list *yaml.Node) {
		list = cmp.Or(list.Alias, list)
		if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
			r.add(list.Line, "", fault.New(fault.Invalid, "config.want.slice"))
			return
		}
		for _, node := range list.Content {
			var one T
			r.fill(&one, P(&one).entry(), node, fields)
			*into = append(*into, one)
		}
	}
}

func kindOf(t reflect.Type) reflect.Kind {
	if t.Kind() == reflect.Pointer {
		return t.Elem().Kind()
	}
	return t.Kind()
}

func fieldsOf[T any]() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
			fields[key] = field
		}
	}
	return fields
}

// fill decodes a mapping into the struct that into points to, and notes in e where its keys are.
func (r *reader) fill(into any, e *Entry, node *yaml.Node, fields map[string]reflect.StructField) {
	before := len(r.mistakes)
	e.line, e.values = node.Line, r.mapping(node)
	for _, key := range slices.Sorted(maps.Keys(e.values)) {
		field, known := fields[key]
		switch value := e.values[key]; {
		case key == "duration":
			r.at(*e, key, fault.New(fault.Invalid, "config.no_duration"))
		case !known:
			r.add(keyLine(node, key, value), "", unknown("config.unknown_key", key, maps.Keys(fields)))
		case value.Decode(reflect.ValueOf(into).Elem().FieldByIndex(field.Index).Addr().Interface()) != nil:
			r.at(*e, key, fault.New(fault.Invalid, "config.want."+kindOf(field.Type).String()))
		}
	}
	e.misread = len(r.mistakes) > before
}
