package knowledge_test

import (
	"strings"
	"testing"

	"github.com/curfew/curfew/migrations"
)

func TestADocumentOfAnEarlierReleaseOpensWholeAndIsReadAgain(t *testing.T) {
	w := newWorld(t)
	w.put("a.md", "walrus")
	text := "```sh\n" + strings.Repeat("echo ñandú €\n", 30_000) + "```\n\nheron"
	// The tables are put back as they were before the migration, with a text of several pieces.
	_, err := w.DB.Exec(t.Context(), `DROP TABLE document_pieces; ALTER TABLE passages DROP opening;
		ALTER TABLE sources DROP running_until; ALTER TABLE documents DROP reader, DROP unread, ADD text text`)
	check(t, err)
	_, err = w.DB.Exec(t.Context(), `UPDATE documents SET text = $1`, text)
	check(t, err)
	migration, err := migrations.Files.ReadFile("00180_document_pieces.sql")
	check(t, err)
	_, err = w.DB.Exec(t.Context(), string(migration))
	check(t, err)
	w.DB.Pool.Reset()

	whole, err := w.Open(t.Context(), w.admin, "a.md")
	check(t, err)
	var got strings.Builder
	if check(t, whole.WriteText(&got)); got.String() != text {
		t.Errorf("got %d bytes of %d", got.Len(), len(text))
	}

	check(t, w.Reread(t.Context()))
	w.finds("heron", "a.md")
	reading, err := w.Read(t.Context(), w.admin, "a.md", 200)
	check(t, err)
	if reading.SHA256 != whole.SHA256 || reading.Window[0].Opening != "```sh\n" || !strings.HasSuffix(text, reading.Text) {
		t.Errorf("got %+v, beginning with %+v", reading.Document, reading.Window[0])
	}
}
