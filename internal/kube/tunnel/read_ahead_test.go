package tunnel

import (
	"bytes"
	"crypto/rand"
	"io"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

func TestReadingAheadKeepsEveryByteAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		content := make([]byte, 5*maxFrame)
		_, _ = rand.Read(content)
		if got, err := io.ReadAll(newReadAhead(iotest.HalfReader(bytes.NewReader(content)))); !bytes.Equal(got, content) {
			t.Errorf("%d of %d bytes passed: %v", len(got), len(content), err)
		}

		source := bytes.NewReader(content)
		stalled := newReadAhead(source)
		defer stalled.Close() // or its goroutine would be left, and fail the test
		synctest.Wait()
		if held := len(content) - source.Len(); held != maxFrame {
			t.Errorf("it holds %d bytes that nobody reads", held)
		}
	})
}
