package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The numbers of the fields in protobuf, of the envelope and of every list.
const (
	typeField protowire.Number = 1
	rawField  protowire.Number = 2

	metadataField protowire.Number = 1
	itemsField    protowire.Number = 2
)

// ListHead is all of a list, or of a Table, but its items.
type ListHead struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta `json:"metadata"`
	Columns  json.RawMessage `json:"columnDefinitions,omitempty"`
}

// ReadList gives each item of a list as the cluster wrote it, and holds only one at a time. The bytes are valid until
// each returns. A Table's kind comes before its rows, but the rest of the head may be filled in only at the end.
func ReadList(body io.Reader, protobuf bool, head *ListHead, each func(item []byte) error) error {
	if protobuf {
		return readProtobufList(bufio.NewReader(body), head, each)
	}
	list := json.NewDecoder(body)
	if opening, err := list.Token(); opening != json.Delim('{') {
		return errors.Join(ErrUnreadable, err)
	}
	for list.More() {
		key, err := list.Token()
		if err != nil {
			return err
		}
		switch key {
		case "items", "rows":
			err = readJSONItems(list, each)
		case "kind":
			err = list.Decode(&head.Kind)
		case "apiVersion":
			err = list.Decode(&head.APIVersion)
		case "metadata":
			err = list.Decode(&head.Metadata)
		case "columnDefinitions":
			err = list.Decode(&head.Columns)
		default:
			err = list.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := list.Token() // the closing brace, which a list that broke off lacks
	return err
}

func readJSONItems(list *json.Decoder, each func([]byte) error) error {
	if opening, err := list.Token(); err != nil || opening == nil {
		return err
	}
	var item json.RawMessage
	for list.More() {
		if err := list.Decode(&item); err != nil {
			return err
		}
		if err := each(item); err != nil {
			return err
		}
	}
	_, err := list.Token()
	return err
}

func readProtobufList(body *bufio.Reader, head *ListHead, each func([]byte) error) error {
	if magic, err := body.Peek(len(protobufMagic)); string(magic) != protobufMagic {
		return errors.Join(ErrUnreadable, err)
	}
	_, _ = body.Discard(len(protobufMagic)) // they are in the buffer
	var value bytes.Buffer
	read := func(from io.Reader) error {
		value.Reset()
		_, err := value.ReadFrom(from)
		return err
	}
	return readFields(body, func(field protowire.Number, content io.Reader) error {
		if field == rawField {
			return readFields(bufio.NewReader(content), func(field protowire.Number, content io.Reader) error {
				if err := read(content); err != nil {
					return err
				}
				if field == itemsField {
					return each(value.Bytes())
				}
				return head.Metadata.Unmarshal(value.Bytes())
			})
		}
		if err := read(content); err != nil || field != typeField {
			return err
		}
		var kind runtime.TypeMeta
		err := kind.Unmarshal(value.Bytes())
		head.APIVersion, head.Kind = kind.APIVersion, kind.Kind
		return err
	})
}

// readFields walks a message whose fields all have a length. each must read a field's content to its end.
func readFields(message *bufio.Reader, each func(field protowire.Number, content io.Reader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		field, kind := protowire.DecodeTag(tag)
		length, err := binary.ReadUvarint(message)
		if err != nil || kind != protowire.BytesType {
			return errors.Join(ErrUnreadable, err)
		}
		content := &io.LimitedReader{R: message, N: int64(length)}
		if err := each(field, content); err != nil {
			return err
		}
		if content.N != 0 {
			return io.ErrUnexpectedEOF
		}
	}
}

// JSONList writes a list in JSON as its items come. The head goes last, when its continue token is known.
type JSONList struct {
	To    io.Writer
	begun bool
}

// Add writes an item.
func (l *JSONList) Add(head *ListHead, item []byte) error {
	before := ","
	if !l.begun {
		before, l.begun = opening(head), true
	}
	if _, err := io.WriteString(l.To, before); err != nil {
		return err
	}
	_, err := l.To.Write(item)
	return err
}

// End writes the rest.
func (l *JSONList) End(head *ListHead) error {
	fields, err := json.Marshal(head)
	if err != nil {
		return err
	}
	rest := "]," + string(fields[1:]) + "\n"
	if !l.begun {
		rest = opening(head) + rest
	}
	_, err = io.WriteString(l.To, rest)
	return err
}

func opening(head *ListHead) string {
	if head.Kind == "Table" {
		return `{"rows":[`
	}
	return `{"items":[`
}

// AppendProtobufItem appends an item as a field of its list.
func AppendProtobufItem(to, item []byte) []byte { return appendField(to, itemsField, item) }

// ProtobufOpening is what comes before a list's items, which take so many bytes as AppendProtobufItem writes them.
func ProtobufOpening(head *ListHead, itemBytes int) ([]byte, error) {
	kind, kindErr := (&runtime.TypeMeta{APIVersion: head.APIVersion, Kind: head.Kind}).Marshal()
	metadata, metadataErr := head.Metadata.Marshal()
	metadata = appendField(nil, metadataField, metadata)
	start := appendField([]byte(protobufMagic), typeField, kind)
	start = protowire.AppendTag(start, rawField, protowire.BytesType)
	start = protowire.AppendVarint(start, uint64(len(metadata)+itemBytes))
	return append(start, metadata...), errors.Join(kindErr, metadataErr)
}

func appendField(to []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, field, protowire.BytesType), value)
}
