package execstream

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const line = "NOTICE"

// units are pieces of output that must never be parted.
var units = []string{
	"a", "\r\n", "ñ", "€", "😀", "\x1b[1;31m", "\x1b[?2004h", "\x1b(B", "\x1b7",
	"\x1b]0;título\a", "\x1b]8;;x\x1b\\", "\x1bP1$r\a0m\x1b\\",
	strings.Repeat("é", 70),
}

// received is what a client makes of a stream.
type received struct {
	channels [4]string
	closed   bool
}

// receive reads as a strict client does, with none of the package's code.
func receive(t rapid.TB, stream []byte) (r received) {
	var message []byte
	for open := false; len(stream) > 0; {
		first, length, at := stream[0], int(stream[1]), 2
		switch length {
		case 126:
			length, at = int(binary.BigEndian.Uint16(stream[2:])), 4
		case 127:
			length, at = int(binary.BigEndian.Uint64(stream[2:])), 10
		}
		payload := stream[at : at+length]
		stream = stream[at+length:]
		if op := first & 0x0f; op >= opClose {
			r.closed = op == opClose
			continue
		} else if r.closed || open != (op == opContinuation) {
			t.Fatalf("a frame with opcode %d is out of place", op)
		}
		message, open = append(message, payload...), first&finalBit == 0
		if !open {
			r.channels[message[0]] += string(message[1:])
			message = nil
		}
	}
	return r
}

// drawStream sends the output in messages and fragments cut anywhere, among pings and stderr.
func drawStream(t *rapid.T, output string) (stream []byte) {
	for output != "" {
		n := rapid.IntRange(1, len(output)).Draw(t, "message")
		payload := append([]byte{byte(Stdout)}, output[:n]...)
		output = output[n:]
		if rapid.Bool().Draw(t, "fragmented") {
			cut := rapid.IntRange(0, len(payload)).Draw(t, "fragment")
			stream = appendFrame(appendFrame(stream, opBinary, payload[:cut]), finalBit|0x9, []byte("\x01\x1b"))
			stream = appendFrame(stream, finalBit|opContinuation, payload[cut:])
		} else {
			stream = appendMessage(appendFrame(stream, finalBit|opBinary, payload), Stderr, []byte("\x1b["))
		}
	}
	return stream
}

func TestALineSaidAtAnyByteStandsAloneBetweenUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(units), 1, 6).Draw(t, "units")
		output := strings.Join(pieces, "")
		stream := drawStream(t, output)
		var allowed []string
		for i := range len(output) + 1 {
			before, after := output[:i], output[i:]
			if !endsOnAUnit(pieces, i) {
				continue
			}
			if before != "" && !strings.HasSuffix(before, "\n") {
				before += "\r\n"
			}
			allowed = append(allowed, before+line+"\r\n"+after)
		}
		for split := range len(stream) + 1 {
			var client bytes.Buffer
			w := NewWriter(&client, Stdout)
			_, _ = w.Write(stream[:split])
			_ = w.Say(line)
			for i := split; i < len(stream); i++ {
				_, _ = w.Write(stream[i : i+1])
			}
			got := receive(t, client.Bytes())
			if !slices.Contains(allowed, got.channels[Stdout]) || got.channels[Stderr] != receive(t, stream).channels[Stderr] {
				t.Fatalf("said at byte %d of %q: %q", split, stream, got.channels)
			}
		}
	})
}

// endsOnAUnit also allows a place between two printed characters of one piece.
func endsOnAUnit(pieces []string, at int) bool {
	for _, piece := range pieces {
		if at < len(piece) {
			return at == 0 || (piece[0] != '\x1b' && piece[at]&0xc0 != 0x80)
		}
		at -= len(piece)
	}
	return true
}

func TestAFailureAtAnyByteEndsTheStreamProperlyAndLeavesPipedOutputAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		output := string(rapid.SliceOfN(rapid.Byte(), 1, 200).Draw(t, "output"))
		stream := drawStream(t, output)
		for split := range len(stream) + 1 {
			var client bytes.Buffer
			w := NewWriter(&client, Stderr)
			_ = w.Say(line)
			_, _ = w.Write(stream[:split])
			_ = w.Fail([]byte("{}"))
			got := receive(t, client.Bytes())
			if !got.closed || got.channels[status] != "{}" || !strings.HasPrefix(output, got.channels[Stdout]) ||
				!strings.HasPrefix(got.channels[Stderr], line+"\n") || (split == len(stream) && got.channels[Stdout] != output) {
				t.Fatalf("cut at byte %d of %q: %+v", split, stream, got)
			}
		}
	})
}

func TestNothingIsAddedWhereItWouldCorruptTheStream(t *testing.T) {
	for name, stream := range map[string][]byte{
		"after the server's status":  appendMessage(nil, status, []byte(`{"status":"Success"}`)),
		"after its close":            appendFrame(nil, finalBit|opClose, nil),
		"in a compressed stream":     appendFrame(nil, finalBit|0x40|opBinary, []byte("\x01x")),
		"inside an oversize message": appendMessage(nil, Stdout, make([]byte, 2*maxHeld))[:maxHeld+100],
	} {
		var client bytes.Buffer
		w := NewWriter(&client, Stdout)
		_, _ = w.Write(stream)
		_, _ = w.Say(line), w.Fail([]byte("{}"))
		if !bytes.Equal(client.Bytes(), stream) {
			t.Errorf("%s: the client got %d bytes for %d", name, client.Len(), len(stream))
		}
	}
}

// Whatever the server sends, the client gets those bytes in order, with one message added at most.
func FuzzWriter(f *testing.F) {
	f.Add(appendMessage(appendMessage(nil, Stdout, []byte("a\x1b[")), Stdout, []byte("0m")), uint(6))
	f.Add([]byte{0x82, 127, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1}, uint(3))
	f.Add([]byte{0x02, 0, 0x89, 0, 0x80, 1, 1}, uint(2))
	f.Fuzz(func(t *testing.T, stream []byte, split uint) {
		if bytes.Contains(stream, []byte(line)) {
			return
		}
		split %= uint(len(stream)) + 1
		var client bytes.Buffer
		w := NewWriter(&client, Stdout)
		_, _ = w.Write(stream[:split])
		_ = w.Say(line)
		_, _ = w.Write(stream[split:])
		got := append(client.Bytes(), w.held...)
		for _, added := range []string{"\r\n" + line + "\r\n", line + "\r\n"} {
			got = bytes.Replace(got, appendMessage(nil, Stdout, []byte(added)), nil, 1)
		}
		if !bytes.Equal(got, stream) {
			t.Fatalf("sent %q, got %q", stream, got)
		}
	})
}
