package api

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/curfew/curfew/internal/knowledge"
)

type documentText struct {
	Document knowledge.Document `json:"document"`
	Text     string             `json:"text" doc:"As it is searched: UTF-8 with LF line ends"`
}

// writeDocumentText sends a documentText without ever holding the whole text.
func writeDocumentText(w io.Writer, whole knowledge.Whole) error {
	document, err := json.Marshal(whole.Document)
	if err != nil {
		return fmt.Errorf("encode a document: %w", err)
	}
	if _, err := fmt.Fprintf(w, `{"document":%s,"text":"`, document); err != nil {
		return fmt.Errorf("send a document: %w", err)
	}
	if err := whole.WriteText(&jsonEscaper{to: w}); err != nil {
		return err
	}
	_, err = io.WriteString(w, "\"}\n")
	return err
}

// jsonEscaper writes the inside of a JSON string. It works on bytes, since a write may end within a character.
type jsonEscaper struct {
	to      io.Writer
	escaped []byte
}

func (e *jsonEscaper) Write(text []byte) (int, error) {
	e.escaped = e.escaped[:0]
	for _, b := range text {
		switch {
		case b == '"', b == '\\':
			e.escaped = append(e.escaped, '\\', b)
		case b == '\n':
			e.escaped = append(e.escaped, `\n`...)
		case b < ' ':
			e.escaped = fmt.Appendf(e.escaped, `\u%04x`, b)
		default:
			e.escaped = append(e.escaped, b)
		}
	}
	_, err := e.to.Write(e.escaped)
	return len(text), err
}
