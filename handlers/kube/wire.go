package kube

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	jsonType     = "application/json"
	protobufType = "application/vnd.kubernetes.protobuf"
	// protobufMagic comes before the envelope of every object in protobuf.
	protobufMagic = "k8s\x00"
)

var errUnreadable = errors.New("the cluster's answer is neither JSON nor protobuf")

// message is a Kubernetes type, which can be either.
type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func inProtobuf(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), protobufType)
}

// decode also gives the envelope that encode needs for the same format: nil for JSON.
func decode(body []byte, into message) (*runtime.Unknown, error) {
	inner, isProtobuf := bytes.CutPrefix(body, []byte(protobufMagic))
	if !isProtobuf {
		return nil, json.Unmarshal(body, into)
	}
	envelope := &runtime.Unknown{}
	if err := envelope.Unmarshal(inner); err != nil {
		return nil, err
	}
	return envelope, into.Unmarshal(envelope.Raw)
}

func envelopeOf(kind string) *runtime.Unknown {
	return &runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: kind}}
}

func encode(object message, envelope *runtime.Unknown) (body []byte, err error) {
	if envelope == nil {
		body, err = json.Marshal(object)
		return append(body, '\n'), err
	}
	if envelope.Raw, err = object.Marshal(); err != nil {
		return nil, err
	}
	body, err = envelope.Marshal()
	return append([]byte(protobufMagic), body...), err
}

// amend lets change alter the small object in an answer. An answer that it cannot read, or that change leaves alone,
// passes byte for byte.
func amend(response *http.Response, object message, change func() bool) {
	body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	rest := io.MultiReader(bytes.NewReader(body), response.Body)
	if envelope, unreadable := decode(body, object); err == nil && unreadable == nil && change() {
		if body, err = encode(object, envelope); err == nil {
			rest, response.ContentLength = bytes.NewReader(body), int64(len(body))
			response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{rest, response.Body}
}

// list is a list of any kind, or a Table, with its items as the cluster wrote them.
type list struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta   `json:"metadata"`
	Columns  json.RawMessage   `json:"columnDefinitions,omitempty"`
	Items    []json.RawMessage `json:"items,omitzero"`
	Rows     []json.RawMessage `json:"rows,omitzero"`

	envelope *runtime.Unknown
}

// The numbers of the two fields that every list has in protobuf.
const (
	metadataField protowire.Number = 1
	itemsField    protowire.Number = 2
)

func (l *list) size() int { return len(l.Items) + len(l.Rows) }

func (l *list) Unmarshal(raw []byte) error {
	for len(raw) > 0 {
		field, kind, tagSize := protowire.ConsumeTag(raw)
		if tagSize < 0 || kind != protowire.BytesType {
			return errUnreadable
		}
		value, size := protowire.ConsumeBytes(raw[tagSize:])
		if size < 0 {
			return errUnreadable
		}
		if raw = raw[tagSize+size:]; field == itemsField {
			l.Items = append(l.Items, value)
		} else if err := l.Metadata.Unmarshal(value); err != nil {
			return err
		}
	}
	return nil
}

func (l *list) Marshal() ([]byte, error) {
	metadata, err := l.Metadata.Marshal()
	raw := protowire.AppendBytes(protowire.AppendTag(nil, metadataField, protowire.BytesType), metadata)
	for _, item := range l.Items {
		raw = protowire.AppendBytes(protowire.AppendTag(raw, itemsField, protowire.BytesType), item)
	}
	return raw, err
}

// nextEvent reads one event of a watch, with its framing.
func nextEvent(stream *bufio.Reader, protobuf bool) ([]byte, error) {
	if !protobuf {
		return stream.ReadBytes('\n')
	}
	length, err := stream.Peek(4)
	if err != nil {
		return nil, err
	}
	var frame bytes.Buffer
	_, err = io.CopyN(&frame, stream, 4+int64(binary.BigEndian.Uint32(length)))
	return frame.Bytes(), err
}

// errorEvent is the event that ends a watch with a Status.
func errorEvent(status metav1.Status, protobuf bool) ([]byte, error) {
	var envelope *runtime.Unknown
	if protobuf {
		envelope = envelopeOf("Status")
	}
	object, err := encode(&status, envelope)
	event := &metav1.WatchEvent{Type: "ERROR", Object: runtime.RawExtension{Raw: object}}
	if err != nil {
		return nil, err
	} else if !protobuf {
		return encode(event, nil)
	}
	frame, err := event.Marshal()
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...), err
}
