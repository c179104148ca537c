package execstream

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/moby/spdystream/spdy"
)

const (
	spdyHeader  = 8
	spdyControl = 0x80
	spdyFin     = 0x01
	// maxControl is far above the few headers that open a stream.
	maxControl = 16 << 10
	maxStreams = 16
)

// streamTypes are the names under which a client opens a stream for each channel.
var streamTypes = map[string]Channel{
	"stdin": Stdin, "stdout": Stdout, "stderr": Stderr, "error": status, "resize": Resize,
}

// streams are those of one connection. The client's direction learns their channels, and the server's uses them.
type streams struct {
	mu   sync.Mutex
	byID map[uint32]*stream
}

type stream struct {
	channel Channel
	open    bool // the server has accepted it, and has not finished with it
}

// spdyFrames follows one direction of a SPDY/3.1 connection.
type spdyFrames struct {
	*streams
	fromServer bool

	frame   bytes.Buffer // the present frame's header, or the whole of a control frame
	left    int          // of its payload
	framer  *spdy.Framer // reads the client's control frames, whose headers share one zlib state
	channel Channel
	closed  bool
}

func (s *spdyFrames) between() bool  { return s.frame.Len() == 0 }
func (s *spdyFrames) finished() bool { return s.closed }

func (s *spdyFrames) next(p []byte, take Tap) (n int, err error) {
	if s.frame.Len() < spdyHeader {
		n = min(len(p), spdyHeader-s.frame.Len())
		s.frame.Write(p[:n])
		if s.frame.Len() < spdyHeader {
			return n, nil
		} else if err := s.begin(); err != nil {
			return n, err
		}
	}
	payload := p[n:][:min(s.left, len(p)-n)]
	control := s.frame.Bytes()[0]&spdyControl != 0
	s.left -= len(payload)
	if control {
		s.frame.Write(payload)
	} else if len(payload) > 0 {
		err = take(s.channel, payload)
	}
	if s.left == 0 && err == nil {
		if control && s.fromServer {
			s.serverControl(s.frame.Bytes())
		} else if control {
			err = s.clientControl()
		}
		s.frame.Reset()
	}
	return n + len(payload), err
}

func (s *spdyFrames) begin() error {
	header := s.frame.Bytes()
	s.left = int(binary.BigEndian.Uint32(header[4:]) & 0xffffff)
	if header[0]&spdyControl != 0 {
		if s.left > maxControl {
			return ErrUnreadable
		}
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.byID[binary.BigEndian.Uint32(header)]
	if found == nil {
		return ErrUnreadable
	}
	s.channel, found.open = found.channel, found.open && (!s.fromServer || header[4]&spdyFin == 0)
	return nil
}

// clientControl reads a frame with the server's own parser. One that is longer than that reads could hide another.
func (s *spdyFrames) clientControl() (err error) {
	if s.framer == nil {
		s.framer, err = spdy.NewFramer(io.Discard, &s.frame)
		if err != nil {
			return err
		}
	}
	frame, err := s.framer.ReadFrame()
	if err != nil || s.frame.Len() > 0 {
		return ErrUnreadable
	}
	if opening, opens := frame.(*spdy.SynStreamFrame); opens {
		s.mu.Lock()
		defer s.mu.Unlock()
		channel, known := streamTypes[opening.Headers.Get("streamType")]
		if !known || len(s.byID) == maxStreams || s.byID[uint32(opening.StreamId)] != nil {
			return ErrUnreadable
		}
		s.byID[uint32(opening.StreamId)] = &stream{channel: channel}
	}
	return nil
}

func (s *spdyFrames) serverControl(frame []byte) {
	kind := spdy.ControlFrameType(binary.BigEndian.Uint16(frame[2:]))
	s.closed = s.closed || kind == spdy.TypeGoAway
	if (kind == spdy.TypeSynReply || kind == spdy.TypeRstStream) && len(frame) >= spdyHeader+4 {
		s.mu.Lock()
		defer s.mu.Unlock()
		if found := s.byID[binary.BigEndian.Uint32(frame[spdyHeader:])]; found != nil {
			found.open = kind == spdy.TypeSynReply && frame[4]&spdyFin == 0
		}
	}
}

func (s *streams) ready(channel Channel) bool { return len(s.appendData(nil, channel, 0, nil)) > 0 }

func (s *streams) appendMessage(to []byte, channel Channel, data []byte) []byte {
	return s.appendData(to, channel, 0, data)
}

func (s *streams) appendEnd(to []byte) []byte {
	for _, channel := range []Channel{Stdout, Stderr, status} {
		to = s.appendData(to, channel, spdyFin, nil)
	}
	return to
}

// appendData adds nothing for a channel that has no open stream.
func (s *streams) appendData(to []byte, channel Channel, flags uint32, data []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, found := range s.byID {
		if found.channel == channel && found.open {
			to = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(to, id), flags<<24|uint32(len(data)))
			to = append(to, data...)
		}
	}
	return to
}
