package kubecluster

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

const nodeName = "node-1"

// node answers the API server as a kubelet would.
type node struct {
	dir      string
	server   *http.Server
	cancel   context.CancelFunc
	handlers sync.WaitGroup

	mu   sync.Mutex // guards pods
	pods map[string]*Pod
}

func (c *Cluster) startNode(ctx context.Context) error {
	// The streaming library logs each closed connection as an error.
	klog.SetLogger(klog.Logger{})
	config, err := c.identity.mutualTLS()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	n := &node{dir: c.dir, cancel: cancel, pods: map[string]*Pod{}}
	n.server = &http.Server{
		Handler: n.routes(), ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	c.node = n
	n.handlers.Go(func() { _ = n.server.Serve(tls.NewListener(listener, config)) })

	registered := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}, Status: corev1.NodeStatus{
		Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(portOf(listener))}},
		Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
	}}
	if err := c.Do(ctx, http.MethodPost, "/api/v1/nodes", registered, nil); err != nil {
		return err
	}
	control(ctx, c, "/api/v1/pods", c.advance)
	return nil
}

func (n *node) stop() {
	n.cancel()
	_ = n.server.Close()
	n.handlers.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, pod := range n.pods {
		pod.closePorts()
	}
}

// advance takes a pod one step, as the scheduler and the kubelet would.
func (c *Cluster) advance(ctx context.Context, pod *corev1.Pod) error {
	path := podPath(pod.Namespace, pod.Name)
	switch {
	case pod.Spec.NodeName != "" && pod.Spec.NodeName != nodeName: // no kubelet is there to start or to stop it
		return nil
	case pod.DeletionTimestamp != nil:
		return c.Do(ctx, http.MethodDelete, path+"?gracePeriodSeconds=0", nil, nil)
	case pod.Spec.NodeName == "":
		binding := corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: nodeName},
		}
		return c.Do(ctx, http.MethodPost, path+"/binding", binding, nil)
	case pod.Status.Phase != corev1.PodPending:
		return nil
	}
	now := metav1.Now()
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: now},
	}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	return c.Do(ctx, http.MethodPut, path+"/status", pod, nil)
}

func podPath(namespace, name string) string {
	return "/api/v1/namespaces/" + namespace + "/pods/" + name
}
