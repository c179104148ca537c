package kubecluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
)

const idleLimit, setUpLimit = time.Hour, 30 * time.Second

func (n *node) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(*Pod, http.ResponseWriter, *http.Request){
		"/containerLogs/{namespace}/{pod}/{container}": serveLogs,
		"/exec/{namespace}/{pod}/{container}":          serveCommand,
		"/attach/{namespace}/{pod}/{container}":        serveCommand,
		"/portForward/{namespace}/{pod}":               servePorts,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			n.handlers.Add(1)
			defer n.handlers.Done()
			ctx, hangUp := context.WithCancel(r.Context())
			defer hangUp()
			serve(n.pod(r.PathValue("namespace"), r.PathValue("pod")), watchedWriter{w, ctx, hangUp}, r.WithContext(ctx))
		})
	}
	return mux
}

func serveLogs(pod *Pod, w http.ResponseWriter, r *http.Request) {
	lines, grown := pod.logged()
	previous := r.FormValue("previous") == "true"
	if previous {
		lines = pod.loggedBefore()
		if lines == nil {
			http.Error(w, fmt.Sprintf("previous terminated container %q in pod %q not found",
				r.PathValue("container"), pod.Name), http.StatusBadRequest)
			return
		}
	}
	sent := 0
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
		sent = max(0, len(lines)-tail)
	}
	for {
		for ; sent < len(lines); sent++ {
			fmt.Fprintln(w, lines[sent])
		}
		if previous || r.FormValue("follow") != "true" || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-grown:
			lines, grown = pod.logged()
		}
	}
}

func serveCommand(pod *Pod, w http.ResponseWriter, r *http.Request) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	command := r.URL.Query()["command"]
	if len(command) == 0 {
		command = []string{"sh"}
	}
	remotecommand.ServeExec(w, r, inside{
		pod, r.Context(),
	}, pod.Name, "", "", command, options, idleLimit, setUpLimit, remotecommand.SupportedStreamingProtocols)
}

func servePorts(pod *Pod, w http.ResponseWriter, r *http.Request) {
	options, err := portforward.NewV4Options(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	portforward.ServePortForward(w, r, inside{
		pod, r.Context(),
	}, pod.Name, "", options, idleLimit, setUpLimit, portforward.SupportedProtocols)
}

// inside is a pod for as long as one connection to it lasts.
type inside struct {
	*Pod
	ctx context.Context
}

func (p inside) PortForward(_ context.Context, _, _ string, port int32, stream io.ReadWriteCloser) error {
	conn, err := p.dial(port)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(p.ctx, func() { _ = conn.Close() })()
	go func() {
		_, _ = io.Copy(conn, stream)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	_, err = io.Copy(stream, conn)
	return err
}

// watchedWriter ties a hijacked connection to the request's context both ways, which net/http does not.
type watchedWriter struct {
	http.ResponseWriter
	ctx    context.Context
	hangUp context.CancelFunc
}

func (w watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w watchedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(w.ctx, func() { _ = conn.Close() })
	return watchedConn{conn, w.hangUp}, buffered, nil
}

type watchedConn struct {
	net.Conn
	hangUp context.CancelFunc
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.hangUp()
	}
	return n, err
}
