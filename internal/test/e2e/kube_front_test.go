package e2e

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
)

const reviewsPath = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"

// front is a scene whose cluster stands behind a load balancer that offers HTTP/2, notes what reaches
// it, and can answer some paths itself.
type front struct {
	*kubeScene
	server *httptest.Server
	pass   http.HandlerFunc // on to the cluster

	mu       sync.Mutex // guards the fields below
	requests []*http.Request
	handlers map[string]http.HandlerFunc // by the start of the path
}

func newFront(t *testing.T) *front {
	t.Helper()
	cluster := sharedCluster(t)
	target, err := url.Parse(cluster.URL)
	must(t, err)
	secure, err := rest.TLSConfigFor(cluster.Config())
	must(t, err)
	quiet := log.New(io.Discard, "", 0)
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target); r.Out.Host = r.In.Host },
		Transport: &http.Transport{TLSClientConfig: secure, DisableCompression: true}, ErrorLog: quiet,
	}
	f := &front{pass: proxy.ServeHTTP, handlers: map[string]http.HandlerFunc{}}
	f.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, matched := f.pass, ""
		f.mu.Lock()
		f.requests = append(f.requests, r.Clone(context.Background()))
		for start, handler := range f.handlers {
			if strings.HasPrefix(r.URL.Path, start) && len(start) > len(matched) {
				answer, matched = handler, start
			}
		}
		f.mu.Unlock()
		answer(w, r)
	}))
	f.server.EnableHTTP2, f.server.Config.ErrorLog = true, quiet
	f.server.StartTLS()
	t.Cleanup(f.server.Close)
	f.kubeScene = newKubeSceneAt(t, f.server.URL, f.ca())
	return f
}

func (f *front) ca() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.server.Certificate().Raw})
}

func (f *front) handle(pathStart string, handler http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handlers[pathStart] = handler
}

// seen is what the gateway forwarded, without the calls that Curfew makes for itself.
func (f *front) seen() []*http.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.requests), func(r *http.Request) bool { return r.UserAgent() == "curfew" })
}

func (f *front) last() *http.Request {
	seen := f.seen()
	if len(seen) == 0 {
		f.t.Fatal("nothing reached the cluster")
	}
	return seen[len(seen)-1]
}

func (f *front) wantNothingForwarded() {
	f.t.Helper()
	for _, r := range f.seen() {
		f.t.Errorf("%s %s reached the cluster", r.Method, r.RequestURI)
	}
}

// answerReviews decides access reviews by their subresource, and reports what has been asked.
func (f *front) answerReviews(allow func(subresource string) bool) (asked func() []authorizationv1.ResourceAttributes) {
	var questions []authorizationv1.ResourceAttributes
	f.handle(reviewsPath, func(w http.ResponseWriter, r *http.Request) {
		var review authorizationv1.SelfSubjectAccessReview
		if json.NewDecoder(r.Body).Decode(&review) != nil || review.Spec.ResourceAttributes == nil {
			return
		}
		review.Status.Allowed = allow(review.Spec.ResourceAttributes.Subresource)
		_ = json.NewEncoder(w).Encode(review)
		if strings.HasSuffix(r.Header.Get("Impersonate-User"), "ana@acme.example") {
			f.mu.Lock()
			defer f.mu.Unlock()
			questions = append(questions, *review.Spec.ResourceAttributes)
		}
	})
	return func() []authorizationv1.ResourceAttributes {
		f.mu.Lock()
		defer f.mu.Unlock()
		return slices.Clone(questions)
	}
}
