package kube

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatTheClusterSaysAfterACutIsNotPassedOn(t *testing.T) {
	ctx, cut := context.WithCancel(t.Context())
	kubectl, client := net.Pipe()
	apiServer, cluster := net.Pipe()
	go splice(ctx, client, cluster)

	output := make([]byte, 6)
	_, _ = io.WriteString(apiServer, "output")
	if _, err := io.ReadFull(kubectl, output); err != nil || string(output) != "output" {
		t.Fatalf("before the cut: %q, %v", output, err)
	}
	cut()
	_, _ = io.WriteString(apiServer, "success")
	_ = apiServer.Close()
	if rest, _ := io.ReadAll(kubectl); len(rest) > 0 {
		t.Errorf("after the cut: %q", rest)
	}
}

// halfClosable is a connection that stays readable after CloseWrite, as a socket does.
type halfClosable struct{ net.Conn }

func (halfClosable) CloseWrite() error { return nil }

func TestASlowClientIsNotClosedUntilItHasReadTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kubectl, client := net.Pipe()
		apiServer, cluster := net.Pipe()
		go func() {
			splice(t.Context(), halfClosable{client}, cluster)
			_ = client.Close()
		}()
		_ = apiServer.Close()
		for range 12 {
			time.Sleep(5 * time.Second)
			if _, err := io.WriteString(kubectl, "ping"); err != nil {
				t.Fatal(err)
			}
		}
		_ = kubectl.Close()
	})
}
