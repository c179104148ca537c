package kube

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/kube/execstream"
)

// maxResize is far above the length of one message with a terminal's size.
const maxResize = 256

// tap hands a shell's messages to its recorder, if it has one.
func tap(recorder *recording.Recorder) execstream.Tap {
	if recorder == nil {
		return nil
	}
	var sizes []byte // only the client's direction touches it
	return func(channel execstream.Channel, data []byte) error {
		switch channel {
		case execstream.Stdin:
			return recorder.Add(recording.Typed, data)
		case execstream.Stdout:
			return recorder.Add(recording.Shown, data)
		case execstream.Resize:
			var last []byte
			for message := range bytes.SplitAfterSeq(append(sizes, data...), []byte("}")) {
				var size struct{ Width, Height uint16 }
				sizes = message[:min(len(message), maxResize)]
				if json.Unmarshal(message, &size) == nil && size.Width > 0 {
					last = fmt.Appendf(nil, "%dx%d", size.Width, size.Height)
				}
			}
			return recorder.Add(recording.Sized, last)
		default:
			return recorder.Add(recording.Errors, data)
		}
	}
}
