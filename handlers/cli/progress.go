package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

const barWidth = 30

// progress counts finished steps and, on a terminal, keeps a bar on the last line.
type progress struct {
	total int

	mu           sync.Mutex // guards the counts and the line
	done, failed int
}

// step notes that one is over, and names it if it failed.
func (p *progress) step(name string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if err != nil {
		p.failed++
		p.erase()
		say("Failed: %s: %v", name, err)
	}
	if interactive(os.Stderr) {
		filled := barWidth * p.done / p.total
		fmt.Fprintf(os.Stderr, "\r[%s%s] %d/%d", strings.Repeat("#", filled),
			strings.Repeat("-", barWidth-filled), p.done, p.total)
	}
}

func (p *progress) erase() {
	if interactive(os.Stderr) {
		fmt.Fprintf(os.Stderr, "\r%*s\r", barWidth+20, "")
	}
}
