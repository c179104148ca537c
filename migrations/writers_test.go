package migrations

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	created = regexp.MustCompile(`CREATE TABLE (\w+)`)
	written = regexp.MustCompile(`(?:INSERT\s+INTO|UPDATE|DELETE\s+FROM|TRUNCATE|MERGE\s+INTO)\s+(\w+)`)
	// The package that sqlc makes of a subject's queries.
	queriesImport = regexp.MustCompile(`curfew/(internal/[\w/]+)/\w+sql"`)
)

// productFiles reads the product's own Go and SQL, by path from the module's root.
func productFiles(t *testing.T) map[string]string {
	files, root := map[string]string{}, os.DirFS("..")
	for _, top := range []string{"cmd/curfew", "handlers", "internal"} {
		if err := fs.WalkDir(root, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			} else if name == "internal/test" || entry.IsDir() && strings.HasSuffix(name, "sql") {
				return fs.SkipDir
			}
			if path.Ext(name) == ".sql" || path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
				text, err := fs.ReadFile(root, name)
				files[name] = string(text)
				return err
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestEachTableIsWrittenByOnePackage(t *testing.T) {
	writers := map[string][]string{}
	for name, text := range productFiles(t) {
		if name == "internal/workflow/storage/keep_ended.sql" {
			continue // like a migration, it runs on a database that nothing serves from yet
		}
		for _, match := range written.FindAllStringSubmatch(text, -1) {
			writers[match[1]] = append(writers[match[1]], path.Dir(name))
		}
		for _, match := range queriesImport.FindAllStringSubmatch(text, -1) {
			if match[1] != path.Dir(name) {
				t.Errorf("%s runs the queries of %s", name, match[1])
			}
		}
	}
	names, _ := fs.Glob(Files, "*.sql")
	for _, name := range names {
		schema, _ := fs.ReadFile(Files, name)
		for _, table := range created.FindAllStringSubmatch(string(schema), -1) {
			if found := slices.Compact(slices.Sorted(slices.Values(writers[table[1]]))); len(found) != 1 {
				t.Errorf("%s is written by %v", table[1], found)
			}
		}
	}
}
