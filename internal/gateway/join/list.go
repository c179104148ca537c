package join

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	writeSize = 64 << 10
	// maxHeld is how much of a list in protobuf is kept in memory, rather than read twice.
	maxHeld = 4 << 20
)

// position is the continue token of a joined list. It holds nothing secret: each page is authorised afresh.
type position struct {
	Version   string `json:"rv,omitempty"`
	Namespace string `json:"namespace"`
	Continue  string `json:"continue,omitempty"` // the cluster's own, within that namespace
}

func (p position) token() string {
	text, _ := json.Marshal(p) // strings always encode
	return base64.RawURLEncoding.EncodeToString(text)
}

// page is one reading of a page of a joined list.
type page struct {
	*joining
	from   position
	limit  int // 0 for none
	accept string

	add   func(head *codec.ListHead, item []byte) error
	head  *codec.ListHead // of the first namespace that answered
	count int
}

// list answers in JSON if the caller takes that, because a list in protobuf cannot begin before its length is known.
func (j *joining) list() error {
	query := j.Request.URL.Query()
	start := page{joining: j, limit: max(0, input.Number(query.Get("limit")))}
	if token := query.Get("continue"); token != "" {
		text, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil || json.Unmarshal(text, &start.from) != nil {
			return j.failure(http.StatusBadRequest, metav1.StatusReasonBadRequest, "the continue token is not valid")
		}
	}
	switch inJSON, inProtobuf := j.accepted(); {
	case len(inJSON) > 0:
		start.accept = strings.Join(inJSON, ",")
		return sendJSON(start)
	case len(inProtobuf) > 0:
		start.accept = strings.Join(inProtobuf, ",")
		return sendProtobuf(start)
	default:
		return ErrNotJoined
	}
}

func sendJSON(p page) error {
	out := bufio.NewWriterSize(&body{joining: p.joining, contentType: codec.JSON}, writeSize)
	list := &codec.JSONList{To: out}
	p.add = list.Add
	if err := p.read(); err != nil {
		return err
	}
	if err := list.End(p.head); err != nil {
		return err
	}
	return out.Flush()
}

// sendProtobuf reads a large list twice at the same version: once for its length, and once to pass it on.
func sendProtobuf(start page) error {
	var held bytes.Buffer
	var field []byte
	length, first := 0, start
	first.add = func(_ *codec.ListHead, item []byte) error {
		field = codec.AppendProtobufItem(field[:0], item)
		length += len(field)
		if length <= maxHeld {
			held.Write(field)
		}
		return nil
	}
	if err := first.read(); err != nil {
		return err
	}
	opening, err := codec.ProtobufOpening(first.head, length)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(&body{joining: start.joining, contentType: codec.Protobuf}, writeSize)
	_, _ = out.Write(opening) // Flush reports a failure
	if length <= maxHeld {
		_, _ = held.WriteTo(out)
		return out.Flush()
	}
	second := start
	second.from.Version = first.from.Version
	second.add = func(_ *codec.ListHead, item []byte) error {
		field = codec.AppendProtobufItem(field[:0], item)
		length -= len(field)
		if length < 0 {
			return errChanged
		}
		_, err := out.Write(field)
		return err
	}
	if err := second.read(); err != nil {
		return err
	}
	if length != 0 {
		return errChanged
	}
	return out.Flush()
}

var errChanged = errors.New("the list changed between its two readings")

// read gives the page's items to add, and leaves its head ready to send.
func (p *page) read() (err error) {
	at, _ := slices.BinarySearch(p.names, p.from.Namespace)
	var next *position
	if p.Whole.Request.Is("namespaces") {
		next, err = p.readNamespaces(p.names[at:])
	} else {
		next, err = p.readParts(p.names[at:])
	}
	if err != nil {
		return err
	}
	if p.head == nil {
		return ErrNotJoined // as for a kind that is in no namespace
	}
	p.head.Metadata = metav1.ListMeta{ResourceVersion: listVersion(p.from.Version)}
	if next != nil {
		next.Version = p.from.Version
		p.head.Metadata.Continue = next.token()
	}
	return nil
}

// fits reports whether the page has room for so many more items.
func (p *page) fits(more int) bool { return p.limit == 0 || p.count+more <= p.limit }

func (p *page) take(head *codec.ListHead, item []byte) error {
	p.count++
	return p.add(head, item)
}
