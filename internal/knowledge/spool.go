package knowledge

import (
	"fmt"
	"os"
)

// spool is a temporary file that holds an upload or a download while it arrives and waits for its turn.
type spool struct{ *os.File }

func newSpool() (spool, error) {
	file, err := os.CreateTemp("", "curfew-knowledge-")
	if err != nil {
		return spool{}, fmt.Errorf("make a temporary file: %w", err)
	}
	// Without a name, the file goes away even if the process is killed. Windows refuses this while it is open.
	_ = os.Remove(file.Name())
	return spool{file}, nil
}

func (s spool) discard() {
	_ = s.Close()
	_ = os.Remove(s.Name())
}
