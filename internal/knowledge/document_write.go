package knowledge

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/platform/fault"
)

// UploadTimeout is how long a file, or a batch of them, may take to arrive.
const UploadTimeout = 15 * time.Minute

// Put stores a file, and every replica finds it from then on. Admins only. A file that cannot be read is Invalid or
// TooLarge and leaves the stored version alone; a path within a source is a Conflict.
func (s *Service) Put(
	ctx context.Context, by actor.Actor, now time.Time, path string, body io.Reader,
) (stored Document, replaced bool, err error) {
	if err := by.MayManage(); err != nil {
		return Document{}, false, err
	}
	f, err := receive(ctx, path, body)
	if err != nil {
		return Document{}, false, err
	}
	err = s.change(ctx, by.TenantID, func(c *change) error {
		if err := c.refuseSourcePath(ctx, f.path); err != nil {
			return err
		}
		if replaced, err = c.store(ctx, now, nil, f); err != nil {
			return err
		}
		if err := s.embedLater(ctx, c.tx); err != nil {
			return err
		}
		return audit.Record(ctx, c.tx, by, now, audit.Event{Action: audit.DocumentPut, Details: audit.Details{Name: f.path}})
	})
	return Document{
		Path: f.path, Title: f.Title, Format: f.Format, SHA256: hex.EncodeToString(f.sum[:]), Size: f.size,
		Passages: len(f.Passages), SyncedAt: now.UTC().Truncate(time.Microsecond),
	}, replaced, err
}

// Admissible refuses a file by its name and declared size, so that none of it need be read.
func Admissible(path string, size int64) (clean string, err error) {
	if clean, err = CleanPath(path); err != nil {
		return "", err
	}
	if size > extract.MaxFileBytes {
		return "", refusal(clean, extract.ErrTooLarge)
	}
	if _, ok := extract.FormatOf(clean); !ok {
		return "", refusal(clean, extract.ErrUnsupported)
	}
	return clean, nil
}

func receive(ctx context.Context, path string, body io.Reader) (file, error) {
	path, err := Admissible(path, 0)
	if err != nil {
		return file{}, err
	}
	data, err := io.ReadAll(io.LimitReader(body, extract.MaxFileBytes+1))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return file{}, refusal(path, extract.ErrTooLarge)
	} else if err != nil {
		return file{}, fault.Field("file", "knowledge.refused.cut", fault.Args{Name: path})
	}
	return readFile(ctx, path, data)
}

// Delete removes an uploaded document. Admins only. It is NotFound if there is none, and a Conflict within a source.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, path string) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	path, err := CleanPath(path)
	if err != nil {
		return fault.ErrNotFound
	}
	return s.change(ctx, by.TenantID, func(c *change) error {
		if err := c.refuseSourcePath(ctx, path); err != nil {
			return err
		}
		if existed, err := c.remove(ctx, path); err != nil {
			return err
		} else if !existed {
			return fault.ErrNotFound
		}
		return audit.Record(ctx, c.tx, by, now, audit.Event{Action: audit.DocumentDelete, Details: audit.Details{Name: path}})
	})
}

func (c *change) refuseSourcePath(ctx context.Context, path string) error {
	folder, _, nested := strings.Cut(path, "/")
	if !nested {
		return nil
	}
	taken, err := c.SourceNamed(ctx, c.tenantID, folder)
	if taken {
		return fault.New(fault.Conflict, "knowledge.refused.in_source", fault.Args{Name: path, Value: folder}).On("path")
	}
	return err
}
