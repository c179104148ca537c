package kubecluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Do calls the API as the admin, with JSON both ways; in and out may be nil. PATCH is a merge patch.
func (c *Cluster) Do(ctx context.Context, method, path string, in, out any) error {
	return c.call(ctx, c.Token, method, path, in, func(body io.Reader) error {
		if out == nil {
			_, err := io.Copy(io.Discard, body)
			return err
		}
		return json.NewDecoder(body).Decode(out)
	})
}

func (c *Cluster) call(ctx context.Context, token, method, path string, in any, read func(io.Reader) error) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		message, _ := io.ReadAll(resp.Body)
		return fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, message)
	}
	return read(resp.Body)
}

// control calls react with each object under path, now and whenever it changes, until ctx is done.
// After an error it goes through all of them again.
func control[T any](ctx context.Context, c *Cluster, path string, react func(context.Context, *T) error) {
	c.loops.Go(func() {
		for ctx.Err() == nil {
			var failed error
			watch, restart := context.WithCancel(ctx)
			_ = c.call(watch, c.controllersToken(), http.MethodGet, path+"?watch=true", nil, func(body io.Reader) error {
				for events := json.NewDecoder(body); ; {
					var event struct {
						Type   string
						Object T
					}
					if err := events.Decode(&event); err != nil {
						return err
					}
					if event.Type != "ADDED" && event.Type != "MODIFIED" {
						continue
					}
					if err := react(ctx, &event.Object); err != nil && failed == nil {
						failed = err
						time.AfterFunc(200*time.Millisecond, restart)
					}
				}
			})
			restart()
			time.Sleep(20 * time.Millisecond)
		}
	})
}
