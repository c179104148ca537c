package execstream

// scanner follows the server's frames, in pieces of any size.
type scanner struct {
	watched Channel
	text    text // of the watched channel

	header    header
	left      uint64 // of the present frame's payload
	inMessage bool
	channel   Channel
	named     bool // the message's first byte, its channel, has come
	// over is set once nothing may be added: the server has said its last, or cannot be followed.
	over bool
}

func (s *scanner) between() bool { return s.header.n == 0 && !s.inMessage }

// next reads p as far as the end of one frame, and returns how much that was.
func (s *scanner) next(p []byte) (n int) {
	for s.left == 0 {
		if n == len(p) {
			return n
		}
		n++
		if s.header.add(p[n-1]) {
			s.begin()
			break
		}
	}
	payload := p[n : n+int(min(s.left, uint64(len(p)-n)))]
	if s.header.opcode()&controlBit == 0 {
		s.read(payload)
	}
	if s.left -= uint64(len(payload)); s.left == 0 {
		s.inMessage = s.inMessage && (s.header.opcode()&controlBit != 0 || !s.header.final())
		s.header = header{}
	}
	return n + len(payload)
}

func (s *scanner) begin() {
	s.left = s.header.length()
	s.over = s.over || !s.header.plain() || s.header.opcode() == opClose
	if op := s.header.opcode(); op != opContinuation && op&controlBit == 0 {
		s.inMessage, s.named = true, false
	}
}

func (s *scanner) read(payload []byte) {
	if len(payload) > 0 && !s.named {
		s.channel, s.named, payload = Channel(payload[0]), true, payload[1:]
	}
	switch {
	case len(payload) == 0:
	case s.channel == status:
		s.over = true
	case s.channel == s.watched:
		s.text.read(payload)
	}
}
