package gitfetch

import (
	"context"
	"io"
	"net/http"
	"time"
)

// LongestSilence is how long a git server may send nothing before it counts as unreachable.
const LongestSilence = 30 * time.Second

// idleTimeoutTransport ends a request whose answer has stopped arriving.
type idleTimeoutTransport struct{ http.RoundTripper }

func (t idleTimeoutTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	silence := time.AfterFunc(LongestSilence, cancel)
	response, err := t.RoundTripper.RoundTrip(request.WithContext(ctx))
	if err != nil {
		silence.Stop()
		cancel()
		return nil, err
	}
	response.Body = watchedBody{response.Body, silence}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	silence *time.Timer
}

func (b watchedBody) Read(into []byte) (int, error) {
	b.silence.Reset(LongestSilence)
	return b.ReadCloser.Read(into)
}

func (b watchedBody) Close() error {
	defer b.silence.Reset(0)
	return b.ReadCloser.Close()
}
