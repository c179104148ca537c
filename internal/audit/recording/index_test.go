package recording

import "testing"

func TestIndexingGivesUpOnAVeryLongTranscriptAndHidesNothing(t *testing.T) {
	read := 0
	lines := func(yield func(Line, error) bool) {
		for read < 1000 && yield(Line{Text: "0123456789"}, nil) {
			read++
		}
	}
	filter, err := newWordFilter(lines, 100)
	if err != nil || read != 10 || !filter.mayHoldAll([]uint64{hashOf("quokka")}) {
		t.Errorf("after %d lines the filter is %x: %v", read, filter, err)
	}
}
