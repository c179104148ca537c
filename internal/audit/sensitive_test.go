package audit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/curfew/curfew/locales"
)

func TestEveryActionIsEitherSensitiveOrOrdinary(t *testing.T) {
	for _, name := range locales.Under("audit.action.") {
		_, isSensitive := sensitive[Action(name)]
		if isSensitive == slices.Contains(ordinary, Action(name)) {
			t.Errorf("%s must be in exactly one of the lists in sensitive.go", name)
		}
	}
}

// unrecorded are the actions that write without an audit event, because what they write gives nobody anything.
var unrecorded = []string{
	"alert.MarkSeen", "request.MarkSeen", // the actor's own bell
	"request.Advise",                                 // remembers the actor's last refusal
	"clilogin.Look",                                  // counts guesses
	"webhook.Test", "mail.SendTest", "slackapp.Test", // note how it went
	"seal.Checkpoint", "seal.VerifySoon", // seal what is waiting
	"oauth.Check",                              // remembers a client's description
	"agent.Approval", "agent.PendingApprovals", // close an approval whose grant has stopped
	"factor.BeginTOTP", // asks the table through CheckReauth, and counts for nothing until it is confirmed
}

// function is one function or method of a package under internal.
type function struct {
	isAction bool     // it is an exported method that takes an actor
	calls    []string // each as package.Name
}

var (
	namedQuery   = regexp.MustCompile(`(?s)-- name: (\w+) :.*?;\n`)
	writingQuery = regexp.MustCompile(`INSERT\s+INTO|UPDATE\s+\w+(\s+\w+)?\s+SET|DELETE\s+FROM`)
)

// A route can only change things through an action, and the table only sees the actions that record an event.
func TestEveryActionThatWritesPassesTheTable(t *testing.T) {
	functions, writes := readInternal(t)
	for name, f := range functions {
		reached := map[string]bool{}
		reach(functions, name, reached)
		changes := slices.ContainsFunc(writes, func(query string) bool { return reached[query] })
		if f.isAction && changes && !reached["audit.Record"] && !slices.Contains(unrecorded, name) {
			t.Errorf("%s writes without calling audit.Record, so the table of sensitive acts never sees it", name)
		}
	}
}

func reach(functions map[string]function, name string, reached map[string]bool) {
	if !reached[name] {
		reached[name] = true
		for _, callee := range functions[name].calls {
			reach(functions, callee, reached)
		}
	}
}

// readInternal gives the functions by name, and the names of the queries that write.
func readInternal(t *testing.T) (functions map[string]function, writes []string) {
	functions = map[string]function{}
	root := os.DirFS("..")
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, "test/") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		pkg := path.Base(path.Dir(name))
		text, err := fs.ReadFile(root, name)
		switch {
		case err != nil:
			return err
		case entry.Name() == "queries.sql":
			for _, query := range namedQuery.FindAllSubmatch(text, -1) {
				if writingQuery.Match(query[0]) {
					writes = append(writes, pkg+"sql."+string(query[1]))
				}
			}
		case path.Ext(name) == ".go" && !strings.HasSuffix(pkg, "sql"):
			return readFunctions(pkg, text, functions)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return functions, writes
}

func readFunctions(pkg string, source []byte, into map[string]function) error {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for _, declaration := range file.Decls {
		declared, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction {
			continue
		}
		name := pkg + "." + declared.Name.Name
		found := into[name]
		signature := string(source[declared.Type.Pos()-1 : declared.Type.End()-1])
		takesActor := strings.Contains(signature, "by actor.Actor")
		found.isAction = found.isAction || declared.Recv != nil && declared.Name.IsExported() && takesActor
		ast.Inspect(declared, func(node ast.Node) bool {
			if call, isCall := node.(*ast.CallExpr); isCall {
				found.calls = append(found.calls, callees(pkg, string(source[call.Fun.Pos()-1:call.Fun.End()-1]))...)
			}
			return true
		})
		into[name] = found
	}
	return nil
}

// callees guesses from the text of a call, such as "audit.Record" or "q.Insert", what it may be.
func callees(pkg, called string) []string {
	last := called[strings.LastIndex(called, ".")+1:]
	if strings.HasPrefix(called, "q.") || strings.HasPrefix(called, pkg+"sql.") {
		return []string{pkg + "sql." + last}
	}
	return []string{called, pkg + "." + last}
}
