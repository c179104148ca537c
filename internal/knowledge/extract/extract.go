// Package extract turns a file into plain text, cut into passages that know where they came from.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
)

// Limits on one file.
const (
	MaxFileBytes     = 50 << 20 // and so also of the text that a file may unpack to
	MaxUnpackedBytes = 200 << 20
	MaxParts         = 2_000_000 // lines, paragraphs or cells of one row, which cost memory however short they are
	MaxPassages      = 200_000

	// The tree of an HTML page takes up to forty times the page's size.
	MaxHTMLBytes = 10 << 20 // without its embedded pictures and fonts
	MaxTags      = 1_000_000
)

// The reasons for which a file is refused.
var (
	ErrUnsupported  = errors.New("unsupported file type")
	ErrTooLarge     = errors.New("file too large")
	ErrUnpacked     = errors.New("file too large once unpacked")
	ErrTooManyParts = errors.New("file has too many lines or passages")
	ErrLargeHTML    = errors.New("HTML page is too large or has too many tags")
	ErrEncoding     = errors.New("text is neither UTF-8 nor marked UTF-16")
	ErrEmpty        = errors.New("file has no text")
	ErrScanned      = errors.New("PDF has no text layer")
	ErrEncrypted    = errors.New("file is encrypted")
	ErrBroken       = errors.New("file is damaged")
	ErrPointer      = errors.New("file is a Git LFS pointer")
	ErrTooSlow      = errors.New("file takes too long to read")
)

// Format is a kind of file that can be read.
type Format string

// The formats, as the API names them.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	HTML     Format = "html"
	PDF      Format = "pdf"
	Docx     Format = "docx"
)

// FormatOf goes by the name's extension, in any case.
func FormatOf(name string) (Format, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return Markdown, true
	case ".txt", ".text":
		return Text, true
	case ".html", ".htm":
		return HTML, true
	case ".pdf":
		return PDF, true
	case ".docx":
		return Docx, true
	}
	return "", false
}

// Document is what a file says. Its text is composed (NFC) and its lines end in LF.
type Document struct {
	Format   Format
	Title    string
	Text     string
	Passages []Passage
	Unread   Unread
}

// Read fails with one of this package's errors when the file is at fault.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	format, ok := FormatOf(name)
	switch {
	case !ok:
		return Document{}, ErrUnsupported
	case len(data) > MaxFileBytes:
		return Document{}, ErrTooLarge
	case len(data) == 0:
		return Document{}, ErrEmpty
	case bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")):
		return Document{}, ErrPointer
	}
	o, err := outlineInTime(ctx, format, data)
	if err != nil {
		return Document{}, err
	}
	passages := o.passages(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	switch {
	case len(passages) == 0:
		return Document{}, ErrEmpty
	case len(passages) > MaxPassages:
		return Document{}, ErrTooManyParts
	}
	return Document{Format: format, Title: o.bestTitle(), Text: o.text, Passages: passages, Unread: o.unread}, nil
}

// outlineInTime stops every reader with ctx, or once it has taken far longer than an ordinary file of that size does.
func outlineInTime(ctx context.Context, format Format, data []byte) (outline, error) {
	allowed := 15*time.Second + time.Duration(len(data)>>20)*2*time.Second
	if format == PDF {
		select {
		case pdfTurn <- struct{}{}:
			defer func() { <-pdfTurn }()
		case <-ctx.Done():
			return outline{}, fmt.Errorf("wait to read a PDF: %w", ctx.Err())
		}
		allowed = pdfDeadline
	}
	ctx, cancel := context.WithTimeoutCause(ctx, allowed, ErrTooSlow)
	defer cancel()
	o, err := outlineOf(ctx, format, data)
	if ctx.Err() != nil {
		return outline{}, context.Cause(ctx)
	}
	return o, err
}

// stoppable is a file that ends with a context, and so stops whatever parses it.
type stoppable struct {
	io.Reader
	stopped func() error
}

func (s stoppable) Read(into []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	const most = 4096 // since a parser may ask for all of a file at once
	return s.Reader.Read(into[:min(len(into), most)])
}

func outlineOf(ctx context.Context, format Format, data []byte) (outline, error) {
	if format == PDF {
		return readPDF(ctx, data)
	}
	if format == Docx {
		return readDocx(ctx, data)
	}
	text, err := decode(data)
	switch {
	case err != nil:
		return outline{}, err
	case strings.Count(text, "\n") > MaxParts:
		return outline{}, ErrTooManyParts
	case format == Markdown:
		return readMarkdown(ctx, text), nil
	case format == HTML:
		return readHTML(ctx, text)
	}
	return readText(text), nil
}
