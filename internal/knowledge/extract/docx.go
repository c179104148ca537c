package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Word wraps a document that has a password in an OLE container, in which this stream is named in UTF-16.
const encryptedStream = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"

type docxReader struct {
	*flow
	archive   *zip.Reader
	styles    wordStyles
	lists     map[string]*wordList
	targets   map[string]string // of the open part's links and embedded files, by id
	chunkRoom *int              // bytes that embedded files may still take
	embedded  bool              // this document is itself such a file
}

func readDocx(ctx context.Context, data []byte) (outline, error) {
	r := docxReader{flow: &flow{stopped: ctx.Err}, chunkRoom: new(MaxFileBytes)}
	err := r.readPackage(data)
	return r.outline("", Paragraph), err
}

func (r *docxReader) readPackage(data []byte) (err error) {
	r.archive, err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		if bytes.Contains(data, []byte(encryptedStream)) {
			return ErrEncrypted
		}
		return ErrBroken
	}
	if err := r.checkSize(); err != nil {
		return err
	}
	var sheet struct {
		Styles []wordStyle `xml:"style"`
	}
	var numbering numberingPart
	if err := errors.Join(r.load("word/styles.xml", &sheet), r.load("word/numbering.xml", &numbering)); err != nil {
		return err
	}
	r.styles, r.lists = wordStyles{}, numbering.lists()
	for _, style := range sheet.Styles {
		r.styles[style.ID] = style
	}
	// Word for the web may name the body document2.xml.
	for i, pattern := range []string{"document*", "*notes", "header*", "footer*"} {
		parts, _ := fs.Glob(r.archive, "word/"+pattern+".xml")
		if i == 0 && len(parts) == 0 {
			return ErrBroken
		}
		for _, part := range parts {
			if err := r.readPart(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSize trusts the declared sizes, because archive/zip fails an entry that runs past its own.
func (r *docxReader) checkSize() error {
	room := uint64(MaxUnpackedBytes)
	if r.embedded {
		room = uint64(*r.chunkRoom)
	}
	for _, file := range r.archive.File {
		if file.UncompressedSize64 > room {
			return ErrUnpacked
		}
		room -= file.UncompressedSize64
	}
	if r.embedded {
		*r.chunkRoom = int(room)
	}
	return nil
}

// load decodes a part that a document need not have.
func (r *docxReader) load(name string, into any) error {
	const largest = 16 << 20
	file, err := r.archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return ErrBroken
	}
	defer file.Close()
	if boundedXML(stoppable{io.LimitReader(file, largest), r.stopped}).Decode(into) != nil {
		return ErrBroken
	}
	return nil
}

func (r *docxReader) readPart(name string) error {
	var relationships struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := r.load("word/_rels/"+path.Base(name)+".rels", &relationships); err != nil {
		return err
	}
	r.targets = map[string]string{}
	for _, relationship := range relationships.All {
		r.targets[relationship.ID] = relationship.Target
	}
	file, err := r.archive.Open(name)
	if err != nil {
		return ErrBroken
	}
	defer file.Close()
	body := docxBody{docxReader: r, decoder: boundedXML(stoppable{file, r.stopped})}
	if err := body.children(); errors.Is(err, ErrUnpacked) || errors.Is(err, ErrTooManyParts) {
		return err
	} else if !errors.Is(err, io.EOF) {
		return ErrBroken
	}
	r.endParagraph()
	return nil
}

// partAt is the name in the archive of what a relationship points at.
func (r *docxReader) partAt(id string) string {
	if name, absolute := strings.CutPrefix(r.targets[id], "/"); absolute {
		return name
	}
	return path.Join("word", r.targets[id])
}
