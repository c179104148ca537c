package apiclient

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/platform/buildinfo"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	connectTimeout = 10 * time.Second
	callTimeout    = 30 * time.Second
	maxAnswer      = 32 << 20
)

// Server is a Curfew to call.
type Server struct {
	URL string `json:"url"`
	CA  string `json:"certificate_authority,omitempty"` // PEM; the system's authorities without it

	once   sync.Once
	client *http.Client
}

// Problem is the server's refusal.
type Problem struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Errors []struct {
		Field   string `json:"field"`
		Message string `json:"message"`
	} `json:"errors"`

	needsProof bool // the act is sensitive, and the sign-in's proof is too old
}

func (p *Problem) Error() string { return input.Clip(p.Detail, 2000) }

// StatusOf is the status of the refusal in err, or 0 when the server gave none.
func StatusOf(err error) int {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Status
	}
	return 0
}

// FieldOf is the first input that the refusal in err is about, or "".
func FieldOf(err error) string {
	if problem, ok := errors.AsType[*Problem](err); ok && len(problem.Errors) > 0 {
		return problem.Errors[0].Field
	}
	return ""
}

// IsTransient reports whether the same call may work later: the server was not reached, or failed.
func IsTransient(err error) bool {
	status := StatusOf(err)
	return err != nil && (status == 0 || status >= http.StatusInternalServerError)
}

// Nothing is the type of an answer that has no body, or whose body is of no use.
type Nothing = struct{}

// File is the type of an answer that is not JSON.
type File []byte

// Post makes a call that needs no sign-in.
func Post[Out, In any](ctx context.Context, s *Server, path string, in In) (Out, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return *new(Out), err
	}
	return send[Out](ctx, s, call{method: http.MethodPost, path: path, body: body, timeout: callTimeout})
}

type call struct {
	method, path, bearer string
	body                 []byte
	timeout              time.Duration
}

func send[Out any](ctx context.Context, s *Server, c call) (out Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, c.method, s.URL+c.path, bytes.NewReader(c.body))
	if err != nil {
		return out, err
	}
	request.Header.Set("User-Agent", "curfew/"+buildinfo.Version())
	if c.bearer != "" {
		request.Header.Set("Authorization", "Bearer "+c.bearer)
	}
	response, err := s.http().Do(request)
	if err != nil {
		return out, s.explain(err)
	}
	defer response.Body.Close()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if file, wanted := any(&out).(*File); wanted && response.StatusCode == http.StatusOK {
		*file, err = io.ReadAll(response.Body)
		if err != nil {
			err = s.explain(err)
		}
		return out, err
	}
	var problem Problem
	switch status := response.StatusCode; {
	case status == http.StatusNoContent, status < http.StatusMultipleChoices && answer.Decode(&out) == nil:
		return out, nil
	case response.Header.Get("Content-Type") == "application/problem+json" && answer.Decode(&problem) == nil:
		problem.Status = status
		problem.needsProof = strings.Contains(response.Header.Get("WWW-Authenticate"), "insufficient_user_authentication")
		return out, &problem
	case status == http.StatusRequestEntityTooLarge:
		return out, &Problem{
			Status: status, Detail: "a proxy in front of Curfew refuses a request of this size; raise its limit",
		}
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		return out, fmt.Errorf(
			"the proxy in front of %s cannot reach Curfew (status %d); try again shortly, or tell whoever runs it",
			s.URL, status,
		)
	case response.Header.Get("Location") != "":
		return out, fmt.Errorf("%s redirects to %s; use the address that Curfew's Home page shows",
			s.URL, input.Excerpt(response.Header.Get("Location")))
	default:
		return out, fmt.Errorf(
			"%s answered with status %d, and not as Curfew does; use the address that Curfew's Home page shows", s.URL, status,
		)
	}
}

func (s *Server) http() *http.Client {
	s.once.Do(func() {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
		if s.CA != "" {
			transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
			transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(s.CA))
		}
		// A redirect would carry a refresh token elsewhere.
		s.client = &http.Client{
			Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	})
	return s.client
}

func (s *Server) explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted (%w); for a private authority, give its PEM file with "+
			"--ca-file or CURFEW_CA_FILE", s.URL, untrusted.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak TLS; if that is intended, write its address with http://", s.URL)
	}
	return fmt.Errorf("cannot reach %s (%w); check the address, and your network or VPN", s.URL, err)
}
