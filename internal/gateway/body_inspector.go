package gateway

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/codec"
)

// maxObject is the most that the API server takes in a request.
const maxObject = 3 << 20

// bodyInspector learns what a request's address does not say: the name of what it creates, whether that is a
// ServiceAccount's token, and whether a delete is a dry run. It keeps nothing else.
type bodyInspector struct {
	q           Request
	contentType string

	io.ReadCloser            // the request's, as it is forwarded
	mu            sync.Mutex // the transport may still be reading when the answer comes
	sent          []byte
}

// inspectBodies gives nil for a request that has nothing to learn from.
func inspectBodies(q Request, out *http.Request) *bodyInspector {
	if !q.deletes() && !writesSecret(q) && (q.Verb != "create" || q.Name != "") || q.EntersPod() {
		return nil
	}
	b := &bodyInspector{q: q, contentType: out.Header.Get("Content-Type"), ReadCloser: out.Body}
	if out.Body != nil && out.Body != http.NoBody {
		out.Body = b
	}
	return b
}

func (b *bodyInspector) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sent = append(b.sent, p[:min(n, maxObject-len(b.sent))]...)
	return n, err
}

// auditDetails leaves the response as it found it. A nil one stands for no answer.
func (b *bodyInspector) auditDetails(response *http.Response) (answer audit.Answer) {
	if b == nil {
		return answer
	}
	b.mu.Lock()
	sent := b.sent
	b.mu.Unlock()
	if b.q.deletes() {
		var options metav1.DeleteOptions
		answer.DryRun = response != nil &&
			(len(sent) == 0 && b.q.dryRun || decode(b.contentType, sent, &options) && len(options.DryRun) > 0)
		return answer
	}
	var object metav1.PartialObjectMetadata
	decode(b.contentType, sent, &object)
	// The answer has the name that generateName gave, and the object that an apply's YAML made.
	created := response != nil && response.StatusCode == http.StatusCreated
	if created && (object.Name == "" || writesSecret(b.q)) {
		decode(response.Header.Get("Content-Type"), peek(response), &object)
	}
	answer.Name = clip(object.Name)
	uncertain := response == nil || response.StatusCode >= http.StatusInternalServerError
	answer.TokenSecret = (created || uncertain) && writesSecret(b.q) && object.Annotations[tokenOwner] != ""
	return answer
}

// tokenOwner is the annotation without which the API server takes no token Secret.
const tokenOwner = "kubernetes.io/service-account.name"

func writesSecret(q Request) bool {
	return q.APIGroup == "" && q.Resource == "secrets" && (q.Verb == "create" || q.Verb == "patch")
}

func peek(response *http.Response) []byte {
	body := response.Body
	start, _ := io.ReadAll(io.LimitReader(body, maxObject)) // the caller meets the same failure when it reads on
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), body), body}
	if zipped, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		start, _ = io.ReadAll(io.LimitReader(zipped, maxObject))
	}
	return start
}

// decode reads only the formats in which a body means the same here as to the API server.
func decode(contentType string, body []byte, into codec.Message) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	if mediaType != codec.Protobuf && mediaType != codec.JSON && mediaType != "" {
		return false
	}
	_, err := codec.Decode(body, into)
	return err == nil
}
