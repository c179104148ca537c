// Package codec reads and writes the answers of an API server, in JSON and in protobuf.
package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// The media types.
const (
	JSON     = "application/json"
	Protobuf = "application/vnd.kubernetes.protobuf"
	// protobufMagic comes before the envelope of every object in protobuf.
	protobufMagic = "k8s\x00"
)

// ErrUnreadable is an answer in another form than it should have.
var ErrUnreadable = errors.New("the cluster's answer is neither JSON nor protobuf")

// Message is a Kubernetes type, which can be either.
type Message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// InProtobuf reports whether an answer with these headers is in protobuf.
func InProtobuf(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), Protobuf)
}

// Decode minds letter case, as the API server does. It also gives the envelope that encode needs for the same format:
// nil for JSON.
func Decode(body []byte, into Message) (*runtime.Unknown, error) {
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

func encode(object Message, envelope *runtime.Unknown) (body []byte, err error) {
	if envelope == nil {
		body, err = json.Marshal(object)
		return append(body, '\n'), err
	}
	envelope.Raw, err = object.Marshal()
	if err != nil {
		return nil, err
	}
	body, err = envelope.Marshal()
	return append([]byte(protobufMagic), body...), err
}

// Amend lets change alter the small object in an answer. An answer that it cannot read, or that change leaves alone,
// passes byte for byte.
func Amend(response *http.Response, object Message, change func() bool) {
	body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	rest := io.MultiReader(bytes.NewReader(body), response.Body)
	if envelope, unreadable := Decode(body, object); err == nil && unreadable == nil && change() {
		body, err = encode(object, envelope)
		if err == nil {
			rest, response.ContentLength = bytes.NewReader(body), int64(len(body))
			response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{rest, response.Body}
}

// Peek reads the small object in an answer, if it can, and leaves the answer as it was.
func Peek(response *http.Response, object Message) {
	Amend(response, object, func() bool { return false })
}

// NextEvent reads one event of a watch, with its framing.
func NextEvent(stream *bufio.Reader, protobuf bool) ([]byte, error) {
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

// ErrorEvent is the event that ends a watch with a Status.
func ErrorEvent(status metav1.Status, protobuf bool) ([]byte, error) {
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
