package extract

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"strings"
)

// chunk reads a file that is embedded whole for Word to convert when it opens the document (an altChunk).
// One that cannot be read is counted, and the rest of the document is still of use.
func (r *docxReader) chunk(name string) error {
	r.endParagraph()
	data, err := r.bytesOf(name)
	if err == nil {
		err = r.addChunk(strings.ToLower(path.Ext(name)), data)
	}
	if err != nil {
		r.unread.Objects++
	}
	return r.overflow()
}

// bytesOf counts each reading of a part against the limit, since a document may name one many times.
func (r *docxReader) bytesOf(name string) ([]byte, error) {
	file, err := r.archive.Open(name)
	if err != nil {
		return nil, ErrBroken
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(*r.chunkRoom)+1))
	*r.chunkRoom -= len(data)
	if err != nil || *r.chunkRoom < 0 {
		return nil, ErrBroken
	}
	return data, nil
}

func (r *docxReader) addChunk(extension string, data []byte) (err error) {
	switch extension {
	case ".docx":
		if r.embedded {
			return ErrUnsupported
		}
		return (&docxReader{flow: r.flow, chunkRoom: r.chunkRoom, embedded: true}).readPackage(data)
	case ".mht", ".mhtml":
		data, err = pageOfArchive(data)
		if err != nil {
			return ErrBroken
		}
	}
	text, err := decode(data)
	switch {
	case err != nil:
		return err
	case extension == ".txt":
		r.write(text)
		r.endParagraph()
		return nil
	case extension == ".xml", !strings.HasPrefix(strings.TrimSpace(text), "<") && !strings.Contains(extension, "ht"):
		return ErrUnsupported
	}
	_, err = r.addHTML(text)
	return err
}

// pageOfArchive gives the HTML of a web archive, which is a MIME message whose first part is the page.
func pageOfArchive(data []byte) ([]byte, error) {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return nil, ErrBroken
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil, ErrBroken
	}
	part, err := multipart.NewReader(message.Body, parameters["boundary"]).NextPart()
	if err != nil {
		return nil, ErrBroken
	}
	if strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
		return io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
	}
	return io.ReadAll(part)
}
