package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/folder"
)

const uploadsAtOnce = 4

// KnowledgeSync is `curfew knowledge sync`.
type KnowledgeSync struct {
	Dir    string `arg:"" type:"existingdir" predictor:"dir" help:"The directory to upload."`
	Target `embed:""`
	Prefix *string `placeholder:"PATH" help:"The folder in Curfew to write under; empty for the top. Default: the directory's name."`
	Prune  bool    `help:"Delete the documents under the prefix that the directory no longer has."`
}

// Help gives examples.
func (KnowledgeSync) Help() string {
	return "Examples:\n\n\tcurfew knowledge sync ./runbooks\n\tcurfew knowledge sync ./docs --prefix payments --prune"
}

// Run uploads what changed. A file that fails is named, and the rest carry on.
func (c *KnowledgeSync) Run(ctx context.Context) error {
	prefix, err := c.prefix()
	if err != nil {
		return err
	}
	session, err := c.session()
	if err != nil {
		return err
	}
	if err := mustBeAdmin(ctx, session); err != nil {
		return err
	}
	entries, skipped, err := folder.Scan(c.Dir)
	if err != nil {
		return err
	}
	run := syncRun{session: session, prefix: prefix, local: map[string]string{}, bar: progress{total: len(entries)}}
	run.stored, err = listDocuments(ctx, session, prefix)
	if err != nil {
		return err
	}
	err = run.upload(ctx, entries)
	if err == nil && c.Prune {
		err = run.prune(ctx)
	}
	run.bar.erase()
	say("%d uploaded, %d unchanged, %d deleted, %d failed, %d skipped (links and other file types).",
		run.uploaded.Load(), run.unchanged.Load(), run.deleted, run.bar.failed, skipped)
	if err == nil && run.bar.failed > 0 {
		err = errors.New("some files failed; mend them and run this again")
	}
	return err
}

// prefix is empty or ends in a slash, so that "run" does not take in "runbooks".
func (c *KnowledgeSync) prefix() (string, error) {
	typed := filepath.Base(c.Dir)
	if c.Prefix != nil {
		typed = *c.Prefix
	}
	if bare := strings.Trim(typed, `/\ `); bare == "" || bare == "." {
		if c.Prune {
			return "", errors.New("--prune needs a prefix, or it would delete every other document of the workspace")
		}
		return "", nil
	}
	clean, err := knowledge.CleanPath(typed)
	return clean + "/", err
}

func listDocuments(
	ctx context.Context, session *apiclient.Session, prefix string,
) (map[string]knowledge.Document, error) {
	documents, err := collect[knowledge.Document](ctx, session, "/documents?prefix="+url.QueryEscape(prefix), "documents")
	stored := map[string]knowledge.Document{}
	for _, document := range documents {
		stored[document.Path] = document
	}
	return stored, err
}

type syncRun struct {
	session *apiclient.Session
	prefix  string
	stored  map[string]knowledge.Document // by path
	local   map[string]string             // the file at each path

	bar                 progress
	uploaded, unchanged atomic.Int64
	deleted             int
}

func (r *syncRun) upload(ctx context.Context, entries []folder.Entry) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(uploadsAtOnce)
	for _, entry := range entries {
		if running.Err() != nil {
			break
		}
		name, err := r.admit(entry)
		if err != nil {
			r.bar.step(entry.Path, err)
			continue
		}
		group.Go(func() error {
			file, err := os.ReadFile(entry.File)
			if sum := sha256.Sum256(file); err == nil && r.stored[name].SHA256 == hex.EncodeToString(sum[:]) {
				r.unchanged.Add(1)
			} else if err == nil {
				err = r.session.Upload(running, documentURL(name), file)
				if err == nil {
					r.uploaded.Add(1)
				} else if stopsAll(err) {
					return err
				}
			}
			r.bar.step(entry.Path, err)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// admit gives the path under which a file is stored, and keeps that path from being pruned even if the file fails.
func (r *syncRun) admit(entry folder.Entry) (string, error) {
	name, err := knowledge.CleanPath(r.prefix + entry.Path)
	if err != nil {
		return "", err
	}
	if other, taken := r.local[name]; taken {
		return "", fmt.Errorf("it would have the same path as %s", other)
	}
	r.local[name] = entry.Path
	if entry.Err != nil {
		return "", entry.Err
	}
	return knowledge.Admissible(name, entry.Size)
}

func (r *syncRun) prune(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(r.stored)) {
		if r.stored[name].SourceID != nil || r.has(name) {
			continue
		}
		err := r.session.Delete(ctx, documentURL(name))
		if err == nil || apiclient.StatusOf(err) == http.StatusNotFound {
			r.deleted, err = r.deleted+1, nil
		} else if stopsAll(err) {
			return err
		}
		r.bar.total++
		r.bar.step(name, err)
	}
	return nil
}

// has is also true under a directory that could not be read, whose files may well be there.
func (r *syncRun) has(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, found := r.local[name]; found {
			return true
		}
	}
	return false
}

// stopsAll tells a failure that every other file would meet from one that is this file's own.
func stopsAll(err error) bool {
	return slices.Contains([]int{
		0, http.StatusUnauthorized, http.StatusForbidden, http.StatusServiceUnavailable,
	}, apiclient.StatusOf(err))
}

func documentURL(name string) string {
	return (&url.URL{Path: "/tenants/me/documents/" + name}).EscapedPath()
}
