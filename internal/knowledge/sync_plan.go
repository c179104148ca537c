package knowledge

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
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

// isDocument passes over code, images and hidden folders such as .github without a word.
func isDocument(path string) bool {
	_, supported := extract.FormatOf(path)
	return supported && !strings.Contains("/"+path, "/.")
}

func (s *Service) plan(ctx context.Context, source knowledgesql.Source, tip gitfetch.Tip) (syncPlan, error) {
	files, err := tip.Files(ctx, source.Path, isDocument)
	if err != nil {
		return syncPlan{}, err
	}
	rows, err := knowledgesql.New(s.DB).SourceDocuments(ctx, &source.ID)
	if err != nil {
		return syncPlan{}, err
	}
	stored := map[string][]byte{}
	for _, row := range rows {
		stored[row.Path] = row.Sha256
	}
	plan := syncPlan{failed: []FailedFile{}, stale: []string{}}
	unpacked := 0
	for _, found := range files {
		name := input.Clip(found.Path, maxPath)
		path, err := CleanPath(source.Name + "/" + found.Path)
		switch sum := sha256.Sum256(found.Data); {
		case err != nil:
			plan.failed = append(plan.failed, FailedFile{Path: name, Message: "knowledge.refused.path"})
			continue
		case found.Symlink:
			plan.failed = append(plan.failed, FailedFile{Path: name, Message: "knowledge.refused.symlink"})
			continue
		case !bytes.Equal(stored[path], sum[:]):
			f, err := readFile(ctx, path, found.Data)
			if refused, ok := errors.AsType[*fault.Error](err); ok {
				plan.failed, plan.stale = append(plan.failed, FailedFile{
					Path: name, Message: refused.Message,
				}), append(plan.stale, path)
				break
			} else if err != nil {
				return syncPlan{}, err
			}
			if unpacked += len(f.Text); unpacked > extract.MaxUnpackedBytes {
				return syncPlan{}, gitfetch.ErrTooLarge
			}
			plan.changed = append(plan.changed, f)
		}
		delete(stored, path)
	}
	plan.gone = slices.Collect(maps.Keys(stored))
	return plan, nil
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
