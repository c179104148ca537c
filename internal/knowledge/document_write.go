package knowledge

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// MaxDeleted is the most documents that one call may delete.
const MaxDeleted = 500

// Put stores a file, and every replica finds it from then on. Admins only. A file that cannot be read is Invalid or
// TooLarge and leaves the stored version alone; a path within a source is a Conflict.
func (s *Service) Put(
	ctx context.Context, by actor.Actor, now time.Time, path string, body io.Reader,
) (stored Document, replaced bool, err error) {
	if err := by.MayManage(); err != nil {
		return Document{}, false, err
	}
	path, err = Admissible(path, 0)
	if err != nil {
		return Document{}, false, err
	}
	waiting, err := newSpool()
	if err != nil {
		return Document{}, false, err
	}
	defer waiting.discard()
	size, err := receive(waiting, path, body)
	if err != nil {
		return Document{}, false, err
	}
	err = s.withUploadSlot(ctx, by.TenantID, size, func() error {
		data := make([]byte, size)
		if _, err := waiting.ReadAt(data, 0); err != nil {
			return fmt.Errorf("read an upload back from its temporary file: %w", err)
		}
		f, err := readFile(ctx, path, data)
		if err != nil {
			return err
		}
		stored = Document{
			Path: f.path, Title: f.Title, Format: f.Format, SHA256: hex.EncodeToString(f.sum[:]), Size: f.size,
			Passages: len(f.Passages), SyncedAt: now.UTC().Truncate(time.Microsecond), Unread: f.Unread,
		}
		replaced, err = s.storeUpload(ctx, by, now, f)
		return err
	})
	return stored, replaced, err
}

func (s *Service) storeUpload(ctx context.Context, by actor.Actor, now time.Time, f file) (replaced bool, err error) {
	err = s.change(ctx, by.TenantID, func(c *change) error {
		if err := c.refuseSourcePath(ctx, f.path); err != nil {
			return err
		}
		replaced, err = c.store(ctx, now, nil, f)
		if err != nil {
			return err
		}
		if err := s.embedLater(ctx, c.tx); err != nil {
			return err
		}
		return audit.Record(ctx, c.tx, by, now, audit.Event{Action: audit.DocumentPut, Details: audit.Details{Name: f.path}})
	})
	return replaced, err
}

// Admissible refuses a file by its name and declared size, so that none of it need be read.
func Admissible(path string, size int64) (clean string, err error) {
	clean, err = CleanPath(path)
	if err != nil {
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

func receive(into spool, path string, body io.Reader) (size int64, err error) {
	size, err = io.Copy(into, io.LimitReader(body, extract.MaxFileBytes+1))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok || size > extract.MaxFileBytes {
		return 0, refusal(path, extract.ErrTooLarge)
	} else if _, ours := errors.AsType[*fs.PathError](err); ours {
		return 0, fmt.Errorf("write an upload to a temporary file: %w", err)
	} else if err != nil {
		return 0, fault.Field("file", "knowledge.refused.cut", fault.Args{Name: path})
	}
	return size, nil
}

// Delete removes uploaded documents: all of them, or none. Admins only. It is NotFound if none of them exists, and
// a Conflict if one is within a source.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, paths ...string) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	if len(paths) == 0 || len(paths) > MaxDeleted {
		return fault.Field("path", "knowledge.choose_some", fault.Args{Count: MaxDeleted})
	}
	return withSemaphore(ctx, s.workspace(by.TenantID).uploads, 1, func() error {
		return s.change(ctx, by.TenantID, func(c *change) error {
			var outcome error = fault.ErrNotFound
			for _, path := range paths {
				if existed, err := c.deleteUpload(ctx, by, now, path); err != nil {
					return err
				} else if existed {
					outcome = nil
				}
			}
			return outcome
		})
	})
}

func (c *change) deleteUpload(ctx context.Context, by actor.Actor, now time.Time, path string) (bool, error) {
	path, err := CleanPath(path)
	if err != nil {
		return false, fault.ErrNotFound
	}
	if err := c.refuseSourcePath(ctx, path); err != nil {
		return false, err
	}
	if existed, err := c.remove(ctx, path); err != nil || !existed {
		return false, err
	}
	return true, audit.Record(ctx, c.tx, by, now, audit.Event{
		Action: audit.DocumentDelete, Details: audit.Details{Name: path},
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
