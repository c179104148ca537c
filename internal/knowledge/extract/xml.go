package extract

import (
	"encoding/xml"
	"io"
)

// Far past what Word writes. The decoder keeps every open element and each attribute of a tag, at many times
// their size, so without these a zip of a few hundred kilobytes could take gigabytes.
const (
	deepestXML   = 1000
	longestToken = 16 << 20
	mostEntries  = 100_000 // children of a part's root: styles, lists, links or notes
	// A style's name or a list's label is read again for each paragraph that uses it.
	longestSetting = 255 // characters
)

type boundedTokens struct {
	input   *io.LimitedReader
	decoder *xml.Decoder
	depth   int
	entries int
}

func boundedXML(file io.Reader) *xml.Decoder {
	input := &io.LimitedReader{R: file}
	return xml.NewTokenDecoder(&boundedTokens{input: input, decoder: xml.NewDecoder(input)})
}

func (b *boundedTokens) Token() (xml.Token, error) {
	b.input.N = longestToken
	token, err := b.decoder.RawToken()
	switch token := token.(type) {
	case xml.StartElement:
		for i, attribute := range token.Attr {
			if attribute.Name.Local == "val" || attribute.Name.Local == "ascii" {
				token.Attr[i].Value = clip(attribute.Value, longestSetting)
			}
		}
		if b.depth == 1 {
			b.entries++
		}
		b.depth++
	case xml.EndElement:
		b.depth--
	}
	if b.depth > deepestXML || b.entries > mostEntries {
		return nil, ErrBroken
	}
	return token, err
}
