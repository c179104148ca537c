package web

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/views/pages"
)

const maxBatch = 1 << 30

func (s *Site) uploads(documents *knowledge.Service) {
	const path = knowledgePath + "/upload"
	s.get(path, func(r *request) error {
		if err := r.MayManage(); err != nil {
			return err
		}
		return r.page("knowledge.upload", pages.Upload(pages.Uploaded{}))
	})
	s.add(http.MethodPost, path, maxBatch, actOnce(signedIn(func(r *request) error {
		if err := r.MayManage(); err != nil {
			return err
		}
		// Not every connection has deadlines.
		_ = http.NewResponseController(r.http.Response()).SetReadDeadline(time.Now().Add(wire.UploadTimeout))
		b := batch{request: r, documents: documents}
		err := b.receive()
		show := func(r *request) error { return r.page("knowledge.upload", pages.Upload(b.Uploaded)) }
		if err != nil {
			return r.retry(err, show)
		}
		if len(b.Added)+len(b.Replaced) == 0 {
			r.status = http.StatusUnprocessableEntity
		}
		return show(r)
	})))
}

// batch stores each file as it arrives, so that only one is ever in memory and a bad one stops no other.
type batch struct {
	*request
	pages.Uploaded
	documents *knowledge.Service
}

func (b *batch) receive() error {
	parts, err := b.http.Request().MultipartReader()
	if err != nil {
		return fault.New(fault.Invalid, "fault.unreadable")
	}
	if b.http.Request().ContentLength > maxBatch {
		return fault.Field("files", "fault.too_large", fault.Args{Value: "1 GiB"})
	}
	for {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(b.Added)+len(b.Replaced)+len(b.Refused) == 0:
			return fault.Field("files", "knowledge.no_files")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fault.New(fault.Invalid, "knowledge.batch_cut")
		}
		if err := b.take(part); err != nil {
			return err
		}
	}
}

func (b *batch) take(part *multipart.Part) error {
	if part.FormName() == "folder" {
		folder, err := io.ReadAll(io.LimitReader(part, 4096))
		b.Folder = strings.Trim(strings.TrimSpace(string(folder)), `/\`)
		return err
	}
	// FileName would drop the subfolders of a folder that was picked whole.
	_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	name := strings.ReplaceAll(disposition["filename"], "%22", `"`) // as browsers escape it
	if name == "" || part.FormName() == "tree" && strings.Contains(name, "/.") {
		return nil
	}
	stored, replaced, err := b.documents.Put(b.ctx, b.Actor, b.site.now(),
		strings.TrimPrefix(b.Folder+"/"+name, "/"), part)
	switch {
	case fault.Is(err, fault.Invalid), fault.Is(err, fault.TooLarge), fault.Is(err, fault.Conflict):
		b.Refused = append(b.Refused, fault.All(err)...)
	case err != nil:
		return err
	case replaced:
		b.Replaced = append(b.Replaced, stored.Path)
	default:
		b.Added = append(b.Added, stored.Path)
	}
	if err == nil && !stored.Unread.IsZero() {
		b.Partial = append(b.Partial, stored)
	}
	return nil
}
