package knowledge

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Document is a stored file.
type Document struct {
	Path     string         `json:"path"`
	Title    string         `json:"title"`
	Format   extract.Format `json:"format" enum:"markdown,text,html,pdf,docx"`
	SHA256   string         `json:"sha256" doc:"Of the file as it was sent, in hex"`
	Size     int            `json:"size" doc:"In bytes"`
	Passages int            `json:"passages"`
	SourceID *uuid.UUID     `json:"source_id" doc:"Null for an upload"`
	SyncedAt time.Time      `json:"synced_at"`
	Unread   extract.Unread `json:"unread,omitzero" doc:"The parts of the file that could not be read, if any"`
}

func documentOf(row knowledgesql.ListDocumentsRow) Document {
	var unread extract.Unread
	_ = json.Unmarshal(row.Unread, &unread) // store wrote it from the same type
	return Document{
		Path: row.Path, Title: row.Title, Format: extract.Format(row.Format), SHA256: hex.EncodeToString(row.Sha256),
		Size: int(row.Size), Passages: int(row.Passages), SourceID: row.SourceID, SyncedAt: row.SyncedAt,
		Unread: unread,
	}
}

// Filter narrows a list of documents. Its zero value lets all through.
type Filter struct {
	Prefix   string // of the path
	Name     string // anywhere in the path or the title, whatever its case and accents
	Uploaded bool   // leaves out those of sources
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// List gives any account the documents that pass the filter, in order of path.
func (s *Service) List(
	ctx context.Context, by actor.Actor, filter Filter, page paging.Request,
) (paging.Page[Document], error) {
	after, err := page.After()
	if err != nil {
		return paging.Page[Document]{}, err
	}
	rows, err := knowledgesql.New(s.DB).ListDocuments(ctx, knowledgesql.ListDocumentsParams{
		TenantID: by.TenantID, After: after, Most: page.Fetch(),
		Prefix: filter.Prefix, Name: withoutAccents(input.Fold(filter.Name)), Uploaded: filter.Uploaded,
	})
	return paging.Cut(page, rows, documentOf, func(d Document) string { return d.Path }), err
}

// Count tells any account how many documents the workspace has.
func (s *Service) Count(ctx context.Context, by actor.Actor) (int, error) {
	count, err := knowledgesql.New(s.DB).CountDocuments(ctx, by.TenantID)
	return int(count), err
}

// Reading is a run of a document's passages that is short enough for a page.
type Reading struct {
	Document
	From   int // the ordinal of the first passage in Window
	Window []extract.Passage
	Text   string // from the start of the window's first passage to the end of its last
	// Whole is all of a Markdown document that has other windows, unless it is too long. Text begins in it at Offset.
	Whole  string
	Offset int
}

// The most passages in a Reading, and the most bytes between two of them that it keeps.
const (
	WindowSize = 200
	longestGap = 4096
)

const longestWhole = 1 << 20 // bytes

// Read gives any account the window of a document that holds the given passage. It fails with NotFound.
// Each passage's Start is its place in the Reading's Text.
func (s *Service) Read(ctx context.Context, by actor.Actor, path string, passage int) (reading Reading, err error) {
	err = s.snapshot(ctx, func(q *knowledgesql.Queries) error {
		row, document, err := findDocument(ctx, q, by.TenantID, path)
		if err != nil {
			return err
		}
		reading.Document, reading.From = document, max(0, min(passage, document.Passages-1))/WindowSize*WindowSize
		rows, err := q.PassageRange(ctx, row.ID, int32(reading.From), WindowSize)
		if err != nil {
			return err
		}
		reading.Window = paging.Map(rows, func(p knowledgesql.PassageRangeRow) extract.Passage {
			return extract.Passage{
				Text: p.Text, Start: int(p.Start), Opening: p.Opening,
				Location: location(p.Heading, p.Unit, p.FirstUnit, p.LastUnit),
			}
		})
		if document.Format == extract.Markdown && document.Passages > WindowSize && row.TextBytes <= longestWhole {
			reading.Offset = reading.Window[0].Start
			reading.Whole, err = readText(ctx, q, row.ID, 0, int(row.TextBytes))
			if err != nil {
				return err
			}
		}
		reading.Text, err = joinPassages(ctx, q, row.ID, reading.Window)
		return err
	})
	return reading, err
}

// Section tells any account the first passage under the heading with that anchor, or zero if there is none.
func (s *Service) Section(ctx context.Context, by actor.Actor, path, anchor string) (passage int, err error) {
	q := knowledgesql.New(s.DB)
	row, _, err := findDocument(ctx, q, by.TenantID, path)
	if err != nil {
		return 0, err
	}
	sections, err := q.Headings(ctx, row.ID)
	for _, section := range sections {
		for heading := range strings.SplitSeq(section.Heading, " > ") {
			if extract.Anchor(heading) == extract.Anchor(anchor) {
				return int(section.Ordinal), nil
			}
		}
	}
	return 0, err
}

// joinPassages reads the text that the passages span, and moves each Start to its place in that text. Long gaps
// between them hold only blank space, and are left out.
func joinPassages(
	ctx context.Context, q *knowledgesql.Queries, id uuid.UUID, passages []extract.Passage,
) (string, error) {
	var text strings.Builder
	for len(passages) > 0 {
		from, to, n := passages[0].Start, passages[0].Start, 0
		for ; n < len(passages) && passages[n].Start-to <= longestGap; n++ {
			to = passages[n].Start + len(passages[n].Text)
			passages[n].Start += text.Len() - from
		}
		if err := copyText(ctx, q, &text, id, from, to); err != nil {
			return "", err
		}
		text.WriteString("\n\n")
		passages = passages[n:]
	}
	return strings.TrimSuffix(text.String(), "\n\n"), nil
}

func findDocument(
	ctx context.Context, q *knowledgesql.Queries, tenantID uuid.UUID, path string,
) (row knowledgesql.GetDocumentRow, document Document, err error) {
	path, err = CleanPath(path)
	if err != nil {
		return row, document, fault.ErrNotFound
	}
	row, err = q.GetDocument(ctx, tenantID, path)
	if err != nil {
		return row, document, fault.Missing(err)
	}
	return row, documentOf(knowledgesql.ListDocumentsRow{
		Path: row.Path, SourceID: row.SourceID, Format: row.Format, Title: row.Title, Sha256: row.Sha256,
		Size: row.Size, Passages: row.Passages, SyncedAt: row.SyncedAt, Unread: row.Unread,
	}), nil
}

func location(heading, unit string, first, last int32) extract.Location {
	return extract.Location{Heading: heading, Unit: extract.Unit(unit), First: int(first), Last: int(last)}
}
