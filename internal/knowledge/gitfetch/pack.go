package gitfetch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
)

// Limits on one commit, whatever folder is wanted of it.
const (
	MaxBytes   = 200 << 20 // as sent, and again once unpacked
	MaxEntries = 200_000
)

// Download writes the commit's pack to a file, for Files to read.
func (t Tip) Download(ctx context.Context, pack io.Writer) error {
	request, err := t.request()
	if err != nil {
		return fmt.Errorf("make the request for a commit: %w", err)
	}
	answer, err := t.session.UploadPack(ctx, request)
	if err != nil {
		return explain(err)
	}
	defer answer.Close()
	var data io.Reader = answer
	if request.Capabilities.Supports(capability.Sideband64k) {
		data = sideband.NewDemuxer(sideband.Sideband64k, answer)
	} else if request.Capabilities.Supports(capability.Sideband) {
		data = sideband.NewDemuxer(sideband.Sideband, answer)
	}
	size, err := io.Copy(pack, io.LimitReader(data, MaxBytes))
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return fmt.Errorf("write a commit to a temporary file: %w", err)
	} else if err != nil {
		return explain(err)
	} else if size == MaxBytes {
		return ErrTooLarge
	}
	return nil
}

func unpack(pack io.ReaderAt) (*memory.Storage, error) {
	if err := measure(io.NewSectionReader(pack, 0, MaxBytes)); err != nil {
		return nil, err
	}
	objects := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(objects, io.NewSectionReader(pack, 0, MaxBytes)); err != nil {
		return nil, explain(err)
	}
	return objects, nil
}

// measure reads a pack to its end, or up to the object with which it would unpack to too much.
func measure(pack io.Reader) error {
	scanner := packfile.NewScanner(pack)
	_, objects, err := scanner.Header()
	if err != nil {
		return explain(err)
	}
	if objects > MaxEntries {
		return ErrTooLarge
	}
	room := uint64(MaxBytes)
	for range objects {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return explain(err)
		}
		size := uint64(header.Length)
		if header.Type.IsDelta() && size <= room {
			var delta bytes.Buffer
			if _, _, err := scanner.NextObject(&delta); err != nil {
				return explain(err)
			}
			size = max(size, deltaResult(&delta))
		}
		if size > room {
			return ErrTooLarge
		}
		room -= size
	}
	if _, err := scanner.Checksum(); err != nil {
		return explain(err)
	}
	return nil
}

// A delta begins with the size of its base and then that of its result. A damaged one fails when it is applied.
func deltaResult(delta io.ByteReader) uint64 {
	_, _ = binary.ReadUvarint(delta)
	size, _ := binary.ReadUvarint(delta)
	return size
}
