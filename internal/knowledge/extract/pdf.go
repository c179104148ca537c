package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	pdfDeadline    = 2 * time.Minute
	pdfMemoryPages = 512 << 20 / (64 << 10)
)

// pdfCode holds PDFium's machine code, compiled for the first PDF, since that takes seconds.
var pdfCode = sync.OnceValue(wazero.NewCompilationCache)

// pdfTurn lets one PDF be read at a time, which bounds the memory and leaves a core for serving.
var pdfTurn = make(chan struct{}, 1)

// readPDF runs PDFium in a WebAssembly sandbox of its own, with no files, that ends with ctx.
func readPDF(ctx context.Context, data []byte) (outline, error) {
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig: wazero.NewFSConfig(),
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(pdfCode()).WithMemoryLimitPages(pdfMemoryPages).WithCloseOnContextDone(true),
	})
	if err != nil {
		return outline{}, fmt.Errorf("start the PDF reader: %w", err)
	}
	defer pool.Close()
	reader, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return outline{}, fmt.Errorf("start the PDF reader: %w", err)
	}
	defer reader.Close()
	return readPages(reader, data)
}

func readPages(reader pdfium.Pdfium, data []byte) (outline, error) {
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return outline{}, ErrEncrypted
	} else if err != nil {
		return outline{}, ErrBroken
	}
	count, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return outline{}, ErrBroken
	}
	var w writer
	for i := range count.PageCount {
		page, err := readPage(reader, opened.Document, i)
		if err != nil {
			return outline{}, err
		}
		before := len(w.blocks)
		w.add(page.String(), 0, i+1)
		if w.text.Len() > MaxFileBytes {
			return outline{}, ErrUnpacked
		}
		if len(w.blocks) > before {
			w.unread.Pictures += page.pictures
		} else if page.drawings > 0 {
			w.unread.Pages = append(w.unread.Pages, i+1)
		}
	}
	if len(w.blocks) == 0 {
		return outline{}, ErrScanned
	}
	return w.outline("", Page), nil
}
