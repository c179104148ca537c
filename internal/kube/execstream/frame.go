package execstream

import "encoding/binary"

// RFC 6455, section 5.2. A client's frames are masked, and a server's are not.
const (
	finalBit   = 0x80
	maskBit    = 0x80
	controlBit = 0x08

	opContinuation = 0x0
	opText         = 0x1
	opBinary       = 0x2
	opClose        = 0x8
)

// header is the start of a frame, collected a byte at a time.
type header struct {
	bytes [14]byte
	n     int
}

// add reports whether the header is now whole.
func (h *header) add(b byte) bool {
	h.bytes[h.n] = b
	h.n++
	return h.n >= 2 && h.n == 2+h.lengthSize()+len(h.mask())
}

func (h *header) lengthSize() int {
	switch h.bytes[1] &^ maskBit {
	case 126:
		return 2
	case 127:
		return 8
	}
	return 0
}

func (h *header) mask() []byte {
	if h.bytes[1]&maskBit == 0 {
		return nil
	}
	return h.bytes[2+h.lengthSize():][:4]
}

func (h *header) opcode() byte { return h.bytes[0] & 0x0f }
func (h *header) final() bool  { return h.bytes[0]&finalBit != 0 }

// plain is false for an extension's bits, behind which the payload cannot be read.
func (h *header) plain() bool { return h.bytes[0]&0x70 == 0 }

func (h *header) length() uint64 {
	switch h.lengthSize() {
	case 2:
		return uint64(binary.BigEndian.Uint16(h.bytes[2:]))
	case 8:
		return binary.BigEndian.Uint64(h.bytes[2:])
	}
	return uint64(h.bytes[1] &^ maskBit)
}

func appendFrame(to []byte, first byte, payload []byte) []byte {
	switch n := len(payload); {
	case n < 126:
		to = append(to, first, byte(n))
	case n < 1<<16:
		to = binary.BigEndian.AppendUint16(append(to, first, 126), uint16(n))
	default:
		to = binary.BigEndian.AppendUint64(append(to, first, 127), uint64(n))
	}
	return append(to, payload...)
}

func appendMessage(to []byte, channel Channel, data []byte) []byte {
	return appendFrame(to, finalBit|opBinary, append([]byte{byte(channel)}, data...))
}
