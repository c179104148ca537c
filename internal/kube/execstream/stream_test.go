package execstream

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/moby/spdystream/spdy"
	"pgregory.net/rapid"
)

// heard follows what a client sends, a byte at a time, and gives what the tap was shown of its input.
func heard(answer http.Header, sent []byte) (input string, err error) {
	in, _ := Follow(answer, struct {
		io.Reader
		io.Writer
	}{iotest.OneByteReader(bytes.NewReader(sent)), io.Discard}, Stdout, func(channel Channel, data []byte) error {
		if channel == Stdin {
			input += string(data)
		}
		return nil
	})
	passed, err := io.ReadAll(in)
	if err == nil && !bytes.Equal(passed, sent) {
		err = errors.New("the bytes were changed")
	}
	return input, err
}

func masked(first byte, payload []byte) []byte {
	frame := appendFrame(nil, first, payload)
	frame = frame[:len(frame)-len(payload)]
	frame[1] |= maskBit
	frame = append(frame, "mask"...)
	for i, b := range payload {
		frame = append(frame, b^"mask"[i%4])
	}
	return frame
}

func spdyOpening(t rapid.TB, to io.Writer) *spdy.Framer {
	framer, err := spdy.NewFramer(to, nil)
	for i, kind := range []string{"error", "stdin", "stdout"} {
		err = errors.Join(err, framer.WriteFrame(&spdy.SynStreamFrame{
			StreamId: spdy.StreamId(2*i + 1), Headers: http.Header{"Streamtype": {kind}},
		}))
	}
	if err != nil {
		t.Fatal(err)
	}
	return framer
}

func TestTheTapHearsAllInputInEveryProtocol(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var plain, encoded []byte
		var framed bytes.Buffer
		framer, want := spdyOpening(t, &framed), ""
		for _, typed := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 200), 0, 5).Draw(t, "input") {
			want += string(typed)
			at := rapid.IntRange(0, len(typed)).Draw(t, "split")
			fragments := func(encode func([]byte) []byte) []byte {
				const ping = finalBit | 0x9
				return slices.Concat(masked(opBinary, encode(typed[:at])), masked(ping, []byte("hi")),
					masked(finalBit, encode(typed[at:])))
			}
			plain = append(plain, fragments(func(part []byte) []byte { return append([]byte{0}, part...) })...)
			encoded = append(encoded, fragments(func(part []byte) []byte {
				return base64.StdEncoding.AppendEncode([]byte("0"), part)
			})...)
			if err := errors.Join(framer.WriteFrame(&spdy.DataFrame{StreamId: 3, Data: typed}),
				framer.WriteFrame(&spdy.PingFrame{Id: 1})); err != nil {
				t.Fatal(err)
			}
		}
		for protocol, sent := range map[string][]byte{
			"v5.channel.k8s.io": plain, "v4.base64.channel.k8s.io": encoded, "": framed.Bytes(),
		} {
			answer := http.Header{"Upgrade": {"websocket"}, "Sec-Websocket-Protocol": {protocol}}
			if protocol == "" {
				answer = http.Header{"Upgrade": {"SPDY/3.1"}}
			}
			if got, err := heard(answer, sent); err != nil || got != want {
				t.Fatalf("over %v the tap heard %q: %v", answer, got, err)
			}
		}
	})
}

func TestWhatCouldHideInputStopsATappedStream(t *testing.T) {
	const data = "\x00\x00\x00\x03\x00\x00\x00\x02id"
	for name, frames := range map[string]string{
		"a frame inside a ping": "\x80\x03\x00\x06\x00\x00\x00\x0e\x00\x00\x00\x01" + data,
		"an unknown stream":     "\x00\x00\x00\x09" + data[4:],
	} {
		var sent bytes.Buffer
		spdyOpening(t, &sent)
		if _, err := heard(http.Header{
			"Upgrade": {"SPDY/3.1"},
		}, append(sent.Bytes(), frames...)); !errors.Is(err, ErrUnreadable) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if _, err := heard(http.Header{
		"Upgrade": {"websocket"},
	}, masked(finalBit|0x40|opBinary, []byte("\x00x"))); err == nil {
		t.Error("a compressed frame passed")
	}
	hidden := slices.Concat(masked(opBinary, []byte{9}), masked(finalBit|opContinuation, []byte("\x00id")))
	if _, err := heard(http.Header{"Upgrade": {"websocket"}}, hidden); !errors.Is(err, ErrUnreadable) {
		t.Errorf("input in a fragment of another channel's message gave %v", err)
	}
}
