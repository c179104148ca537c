// Package embedding calls a service that speaks OpenAI's embeddings API.
package embedding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const maxAnswerBytes = 32 << 20

// ErrRejected means that the service answered with an error which the texts may have caused. Servers disagree on
// its status: llama.cpp answers 500 to a text that is too long.
var ErrRejected = errors.New("the embeddings service refused the request")

var errAnswer = errors.New("the embeddings service did not answer with one vector for each text")

// Client is the operator's service, so its address is not guarded.
type Client struct {
	URL    string // with or without the final /embeddings
	Model  string
	APIKey string
}

var e5 = regexp.MustCompile(`\be5-(small|base|large)(-v2)?($|[:@.])`)

// Prefixes are what the model was trained to find before a query and before a passage. Most have none.
func (c *Client) Prefixes() (query, passage string) {
	switch name := strings.ToLower(c.Model); {
	case strings.Contains(name, "nomic-embed-text"):
		return "search_query: ", "search_document: "
	case e5.MatchString(name):
		return "query: ", "passage: "
	}
	return "", ""
}

type request struct {
	Model string   `json:"model,omitempty"`
	Input []string `json:"input"`
}

type answer struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	} `json:"data"`
}

// Embed gives one vector for each text. Its errors never quote the service, which may quote a query or the key.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	call, err := c.request(ctx, texts)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		return nil, fmt.Errorf("call the embeddings service: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return vectors(io.LimitReader(response.Body, maxAnswerBytes), len(texts))
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		http.StatusInternalServerError, http.StatusFailedDependency:
		return nil, fmt.Errorf("%w with status %d", ErrRejected, response.StatusCode)
	}
	return nil, fmt.Errorf("the embeddings service answered with status %d", response.StatusCode)
}

func (c *Client) request(ctx context.Context, texts []string) (*http.Request, error) {
	address, err := url.Parse(c.URL)
	if err != nil {
		return nil, errors.New("the embeddings URL is malformed")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/embeddings") + "/embeddings"
	body, err := json.Marshal(request{Model: c.Model, Input: texts})
	if err != nil {
		return nil, fmt.Errorf("encode the texts to embed: %w", err)
	}
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the embeddings URL is malformed")
	}
	call.Header.Set("Content-Type", "application/json")
	if c.APIKey != "" {
		call.Header.Set("Authorization", "Bearer "+c.APIKey)
	}
	return call, nil
}

func vectors(body io.Reader, count int) ([][]float32, error) {
	var parsed answer
	if json.NewDecoder(body).Decode(&parsed) != nil || len(parsed.Data) != count {
		return nil, errAnswer
	}
	ordered := make([][]float32, count)
	for _, item := range parsed.Data {
		if item.Index < 0 || item.Index >= count || ordered[item.Index] != nil || len(item.Embedding) == 0 {
			return nil, errAnswer
		}
		ordered[item.Index] = item.Embedding
	}
	return ordered, nil
}
