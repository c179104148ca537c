package knowledge

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/gitfetch"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// syncPlan is how a commit differs from what is stored. A renamed file is one gone and one changed.
type syncPlan struct {
	changed []file
	gone    []string
	failed  []FailedFile
	stale   []string // stored versions of the files that failed
}

// isDocument is false for code, images and hidden folders such as .github, which a sync skips without reporting.
func isDocument(path string) bool {
	_, supported := extract.FormatOf(path)
	return supported && !strings.Contains("/"+path, "/.")
}

func (s *Service) plan(ctx context.Context, source knowledgesql.Source, files []gitfetch.File) (syncPlan, error) {
	rows, err := knowledgesql.New(s.DB).SourceDocuments(ctx, &source.ID)
	if err != nil {
		return syncPlan{}, err
	}
	p := planner{
		syncPlan: syncPlan{failed: []FailedFile{}, stale: []string{}}, folder: source.Name + "/",
		unseen: map[string]knowledgesql.SourceDocumentsRow{},
	}
	for _, row := range rows {
		p.unseen[row.Path] = row
	}
	for _, found := range files {
		if err := p.add(ctx, found); err != nil {
			return syncPlan{}, err
		}
	}
	var earlier []FailedFile
	if err := json.Unmarshal(source.FailedFiles, &earlier); err != nil {
		return syncPlan{}, fmt.Errorf("decode the files that failed: %w", err)
	}
	p.keepRenamed(earlier)
	p.gone = append(p.gone, slices.Collect(maps.Keys(p.unseen))...)
	return p.syncPlan, nil
}

// planner makes a syncPlan, one file of the commit at a time.
type planner struct {
	syncPlan
	folder   string
	unseen   map[string]knowledgesql.SourceDocumentsRow // stored documents that the commit has not shown yet
	orphans  []int                                      // the entries of failed that have no stored version
	unpacked int
}

func (p *planner) add(ctx context.Context, found gitfetch.File) error {
	fail := func(message string) {
		p.failed = append(p.failed, FailedFile{Path: input.Clip(found.Path, maxPath), Message: message})
	}
	path, invalid := CleanPath(p.folder + found.Path)
	if invalid != nil {
		fail("knowledge.refused.path")
	} else if found.Symlink {
		fail("knowledge.refused.symlink")
	}
	if path == "" || found.Symlink {
		return nil
	}
	stored, isStored := p.unseen[path]
	delete(p.unseen, path)
	if sum := sha256.Sum256(found.Data); bytes.Equal(stored.Sha256, sum[:]) && stored.Reader == extract.Version {
		return nil
	}
	f, err := readFile(ctx, path, found.Data)
	switch refused, isRefused := errors.AsType[*fault.Error](err); {
	case isRefused && refused.Message == "knowledge.refused.empty":
		// Whoever emptied the file took its text back.
		fail(refused.Message)
		if isStored {
			p.gone = append(p.gone, path)
		}
	case isRefused && isStored:
		fail(refused.Message)
		p.stale = append(p.stale, path)
	case isRefused:
		p.orphans = append(p.orphans, len(p.failed))
		fail(refused.Message)
	case err != nil:
		return err
	default:
		p.unpacked += len(f.Text)
		if p.unpacked > extract.MaxUnpackedBytes {
			return gitfetch.ErrTooLarge
		}
		p.changed = append(p.changed, f)
	}
	return nil
}

func (p syncPlan) apply(ctx context.Context, c *change, now time.Time, sourceID uuid.UUID) error {
	for _, path := range p.gone {
		if _, err := c.remove(ctx, path); err != nil {
			return err
		}
	}
	for _, f := range p.changed {
		if _, err := c.store(ctx, now, &sourceID, f); err != nil {
			return err
		}
	}
	return c.MarkStale(ctx, &sourceID, p.stale)
}
