// Package folder finds the documents in a directory, leaving out what is hidden or what git ignores.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// Entry is a document or, with Err, a file or directory that could not be looked at.
type Entry struct {
	Path string // within the directory, with slashes
	File string // on disk
	Size int64
	Err  error
}

// Scan lists them in order of path, and counts the files that it passed over: links, which may lead
// anywhere, and types that cannot be searched.
func Scan(dir string) (entries []Entry, skipped int, err error) {
	dir, err = filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, 0, err
	}
	rules, err := inherited(dir)
	if err != nil {
		return nil, 0, err
	}
	err = filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		within, _ := filepath.Rel(dir, file) // it is under dir
		entry := Entry{Path: filepath.ToSlash(within), File: file, Err: err}
		_, searchable := extract.FormatOf(file)
		switch {
		case err != nil:
		case file != dir && (strings.HasPrefix(d.Name(), ".") || gitignore.NewMatcher(rules).Match(split(file), d.IsDir())):
			return leave(d)
		case d.IsDir():
			var more []gitignore.Pattern
			more, entry.Err = read(filepath.Join(file, ".gitignore"), file)
			if entry.Err == nil {
				rules = append(rules, more...) // each holds only under its own directory
				return nil
			}
		case !d.Type().IsRegular() || !searchable:
			skipped++
			return nil
		default:
			var info fs.FileInfo
			info, entry.Err = d.Info()
			if entry.Err == nil {
				entry.Size = info.Size()
			}
		}
		if file == dir {
			return entry.Err
		}
		entries = append(entries, entry)
		return leave(d)
	})
	return entries, skipped, err
}

func leave(d fs.DirEntry) error {
	if d.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func split(file string) []string {
	return strings.FieldsFunc(filepath.ToSlash(file), func(r rune) bool { return r == '/' })
}

// inherited gives the rules of the repository that dir lies in, from its top down to dir's parent.
func inherited(dir string) (rules []gitignore.Pattern, err error) {
	for at := dir; ; at = filepath.Dir(at) {
		if at != dir {
			above, readErr := read(filepath.Join(at, ".gitignore"), at)
			rules, err = slices.Concat(above, rules), errors.Join(err, readErr)
		}
		if git, statErr := os.Stat(filepath.Join(at, ".git")); statErr == nil && git.IsDir() {
			excluded, readErr := read(filepath.Join(at, ".git", "info", "exclude"), at)
			return slices.Concat(excluded, rules), errors.Join(err, readErr)
		} else if statErr == nil {
			return rules, err // a worktree or a submodule
		}
		if at == filepath.Dir(at) {
			return nil, nil // in no repository
		}
	}
}

func read(file, dir string) (rules []gitignore.Pattern, err error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			rules = append(rules, gitignore.ParsePattern(line, split(dir)))
		}
	}
	return rules, err
}
