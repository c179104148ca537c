package kubecluster

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pod is the inside of a pod. Commands executed in it run in Dir; attaching to it reaches a new sh.
type Pod struct {
	Namespace, Name string
	Dir             string

	mu    sync.Mutex // guards the fields below
	log   []string
	prior []string      // the log of the run before, or nil if there was none
	grown chan struct{} // closed and replaced when the log grows
	ports map[int32]net.Listener
}

// CreateNamespace makes a namespace.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodPost, "/api/v1/namespaces", corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}, nil)
}

// NewPod makes a namespace with a random name, and in it a running pod named "web".
func (c *Cluster) NewPod(ctx context.Context) (*Pod, error) {
	namespace := "ns-" + strings.ToLower(rand.Text()[:8])
	if err := c.CreateNamespace(ctx, namespace); err != nil {
		return nil, err
	}
	return c.RunPod(ctx, namespace, "web", "nginx:1.29")
}

// RunPod makes a pod in an existing namespace and waits until it runs. The image is only shown.
func (c *Cluster) RunPod(ctx context.Context, namespace, name, image string) (*Pod, error) {
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PodSpec{
			NodeName: nodeName, Containers: []corev1.Container{{Name: "main", Image: image, Stdin: true}},
		},
	}
	if err := c.Do(ctx, http.MethodPost, "/api/v1/namespaces/"+namespace+"/pods", pod, nil); err != nil {
		return nil, err
	}
	return c.Pod(namespace, name), c.await(ctx, func(ctx context.Context) error {
		err := c.Do(ctx, http.MethodGet, podPath(namespace, name), nil, &pod)
		if err == nil && pod.Status.Phase != corev1.PodRunning {
			return errors.New("the pod is not running")
		}
		return err
	})
}

// Pod is the inside of any pod, such as one that a Deployment made.
func (c *Cluster) Pod(namespace, name string) *Pod { return c.node.pod(namespace, name) }

func (n *node) pod(namespace, name string) *Pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	dir := filepath.Join(n.dir, "pods", namespace, name)
	if n.pods[dir] == nil {
		_ = os.MkdirAll(dir, 0o700) // if it fails, so does each exec, with the reason
		n.pods[dir] = &Pod{
			Namespace: namespace, Name: name, Dir: dir, grown: make(chan struct{}), ports: map[int32]net.Listener{},
		}
	}
	return n.pods[dir]
}

// Log adds lines to what kubectl logs shows.
func (p *Pod) Log(lines ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = append(p.log, lines...)
	close(p.grown)
	p.grown = make(chan struct{})
}

// Restart begins a new log, and keeps the present one for kubectl logs --previous. Nobody may be following it.
func (p *Pod) Restart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prior, p.log = append([]string{}, p.log...), nil
}

func (p *Pod) loggedBefore() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.prior
}

func (p *Pod) logged() (lines []string, grown <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log, p.grown
}

// Listen opens a port of the pod to port-forward, until the cluster stops. No other port is reachable.
func (p *Pod) Listen(port int32) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ports[port] = listener
	}
	return listener, err
}

func (p *Pod) dial(port int32) (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ports[port] == nil {
		return nil, errors.New("connection refused")
	}
	return net.Dial("tcp", p.ports[port].Addr().String())
}

func (p *Pod) closePorts() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, listener := range p.ports {
		_ = listener.Close()
	}
}
