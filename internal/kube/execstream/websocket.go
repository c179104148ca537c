package execstream

import (
	"encoding/base64"
	"errors"
)

// ErrUnreadable stops a stream that has a tap.
var ErrUnreadable = errors.New("the stream holds a frame that cannot be read")

// socket follows one direction of a WebSocket, in which each message begins with its channel.
type socket struct {
	encoded bool // the channel is a digit, and the rest is in base64

	header    header
	left      uint64 // of the present frame's payload
	done      uint64 // likewise
	inMessage bool
	channel   Channel
	named     bool   // the message's first byte has come
	starting  bool   // the next byte names a channel
	digits    []byte // of base64 that is not yet a whole group
	closed    bool
}

func (s *socket) between() bool        { return s.header.n == 0 && !s.inMessage }
func (s *socket) finished() bool       { return s.closed }
func (s *socket) ready(_ Channel) bool { return true }

func (s *socket) next(p []byte, take Tap) (n int, err error) {
	for s.left == 0 {
		if n == len(p) {
			return n, nil
		}
		n++
		if s.header.add(p[n-1]) {
			if err := s.begin(); err != nil {
				return n, err
			}
			break
		}
	}
	payload := p[n : n+int(min(s.left, uint64(len(p)-n)))]
	if s.header.opcode()&controlBit == 0 {
		err = s.read(s.unmask(payload), take)
	}
	s.left -= uint64(len(payload))
	if s.left == 0 {
		s.inMessage = s.inMessage && (s.header.opcode()&controlBit != 0 || !s.header.final())
		s.header = header{}
	}
	return n + len(payload), err
}

func (s *socket) begin() error {
	op := s.header.opcode()
	s.left, s.done, s.closed = s.header.length(), 0, s.closed || op == opClose
	if !s.header.plain() || op == opContinuation && !s.inMessage {
		return ErrUnreadable
	}
	if op&controlBit != 0 {
		return nil
	}
	if op != opContinuation {
		s.inMessage, s.named = true, false
	}
	// The API server takes each of a client's fragments for a message of its own, which names its channel again.
	if op != opContinuation || s.header.mask() != nil {
		s.starting, s.digits = true, nil
	}
	return nil
}

func (s *socket) unmask(payload []byte) []byte {
	mask := s.header.mask()
	if mask == nil {
		return payload
	}
	plain := make([]byte, len(payload))
	for i, b := range payload {
		plain[i] = b ^ mask[(s.done+uint64(i))%4]
	}
	s.done += uint64(len(payload))
	return plain
}

func (s *socket) read(payload []byte, take Tap) (err error) {
	if len(payload) > 0 && s.starting {
		channel := Channel(payload[0])
		if s.encoded {
			channel -= '0'
		}
		if s.named && channel != s.channel { // whether it is input depends on whether anything on the way joins fragments
			return ErrUnreadable
		}
		s.channel, s.named, s.starting = channel, true, false
		payload = payload[1:]
	}
	if s.encoded {
		s.digits = append(s.digits, payload...)
		whole := len(s.digits) &^ 3
		payload, err = base64.StdEncoding.AppendDecode(nil, s.digits[:whole])
		if err != nil {
			return ErrUnreadable
		}
		s.digits = append(s.digits[:0], s.digits[whole:]...)
	}
	if len(payload) == 0 {
		return nil
	}
	return take(s.channel, payload)
}

func (s *socket) appendMessage(to []byte, channel Channel, data []byte) []byte {
	if s.encoded {
		return appendFrame(to, finalBit|opText, base64.StdEncoding.AppendEncode([]byte{'0' + byte(channel)}, data))
	}
	return appendMessage(to, channel, data)
}

func (s *socket) appendEnd(to []byte) []byte {
	const normalClosure = "\x03\xe8"
	return appendFrame(to, finalBit|opClose, []byte(normalClosure))
}
