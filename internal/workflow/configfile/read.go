package configfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// anchorPrefix starts the top-level keys that only hold anchors, as in Docker Compose.
const anchorPrefix = "x-"

// mistakes gathers all that is wrong with a file, so that one run reports it all.
type mistakes []mistake

type mistake struct {
	line int
	*fault.Error
}

func (m *mistakes) add(line int, key string, f *fault.Error) {
	where := "line " + strconv.Itoa(line)
	if key != "" {
		where += " (" + key + ")"
	}
	*m = append(*m, mistake{line, f.On(where)})
}

// at blames one of an entry's keys, or the entry itself if it lacks that key.
func (m *mistakes) at(e Entry, key string, f *fault.Error) {
	line := e.line
	if value := e.values[key]; value != nil {
		line = value.Line
	}
	m.add(line, key, f)
}

func (m *mistakes) err() error {
	slices.SortStableFunc(*m, func(a, b mistake) int { return a.line - b.line })
	return errors.Join(paging.Map((*m)[:min(len(*m), maxMistakes)], func(one mistake) error { return one.Error })...)
}

// unknown words a name that is not among the known ones, with the nearest if one is near.
func unknown(message, typed string, known iter.Seq[string]) *fault.Error {
	typed = input.Excerpt(typed)
	nearest, least := "", max(2, len(typed)/3)+1
	for _, name := range slices.Sorted(known) {
		if d := distance(input.Fold(typed), name); d < least {
			nearest, least = name, d
		}
	}
	return fault.New(fault.Invalid, message, fault.Args{Name: typed, Value: nearest})
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

var syntaxLine = regexp.MustCompile(`line (\d+): (.*)`)

// read takes what it can of a file. It is not whole if the YAML itself is broken.
func read(text []byte) (file File, wrong mistakes, whole bool) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	r := &reader{}
	for documents := 0; ; documents++ {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) && documents == 0 {
			r.add(1, "", fault.New(fault.Invalid, "config.empty"))
			return file, r.mistakes, false
		} else if errors.Is(err, io.EOF) {
			return file, r.mistakes, true
		} else if err != nil {
			r.broken(1, err)
			return file, r.mistakes, false
		}
		if !r.plain(&document) {
			return file, r.mistakes, false
		}
		r.document(&document, &file)
	}
}

type reader struct {
	mistakes
	entries, values int
}

func (r *reader) broken(line int, err error) {
	detail := strings.TrimPrefix(err.Error(), "yaml: ")
	if found := syntaxLine.FindStringSubmatch(detail); found != nil {
		line, detail = input.Number(found[1]), found[2]
	}
	r.add(line, "", fault.New(fault.Invalid, "config.syntax", fault.Args{Detail: input.Clip(detail, 200)}))
}

// plain refuses tags, since an exclusion without quotes is one and would be dropped in silence. It also bounds what
// aliases expand to.
func (r *reader) plain(node *yaml.Node) bool {
	ok := true
	for stack := []*yaml.Node{node}; len(stack) > 0; {
		node, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if r.values++; r.values > MaxBytes/2 {
			r.add(node.Line, "", fault.New(fault.Invalid, "config.too_large", fault.Args{Count: MaxEntries}))
			return false
		}
		if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
			r.add(node.Line, "", fault.New(fault.Invalid, "config.tag", fault.Args{Name: input.Excerpt(node.Tag)}))
			ok, node.Tag = false, ""
		}
		if stack = append(stack, node.Content...); node.Alias != nil {
			stack = append(stack, node.Alias)
		}
	}
	return ok
}

func (r *reader) document(node *yaml.Node, file *File) {
	sections := map[string]func(*yaml.Node){
		"clusters": section(r, &file.Clusters), "roles": section(r, &file.Roles), "bots": section(r, &file.Bots),
		"trusts": section(r, &file.Trusts),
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
		r.broken(node.Line, err)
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
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
			fields[key] = field
		}
	}
	return func(list *yaml.Node) {
		if list = cmp.Or(list.Alias, list); list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
			r.add(list.Line, "", fault.New(fault.Invalid, "config.want.slice"))
			return
		}
		for _, node := range list.Content {
			if r.entries++; r.entries > MaxEntries {
				r.add(node.Line, "", fault.New(fault.Invalid, "config.too_large", fault.Args{Count: MaxEntries}))
				return
			}
			var one T
			before, e := len(r.mistakes), P(&one).entry()
			e.line, e.values = node.Line, r.mapping(node)
			for _, key := range slices.Sorted(maps.Keys(e.values)) {
				field, known := fields[key]
				switch value := e.values[key]; {
				case key == "duration":
					r.at(*e, key, fault.New(fault.Invalid, "config.no_duration"))
				case !known:
					r.add(keyLine(node, key, value), "", unknown("config.unknown_key", key, maps.Keys(fields)))
				case value.Decode(reflect.ValueOf(&one).Elem().FieldByIndex(field.Index).Addr().Interface()) != nil:
					r.at(*e, key, fault.New(fault.Invalid, "config.want."+field.Type.Kind().String()))
				}
			}
			e.misread = len(r.mistakes) > before
			*into = append(*into, one)
		}
	}
}
