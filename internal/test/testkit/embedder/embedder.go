// Package embedder stands in for an embeddings service. It is no model: it knows a few words in two languages.
package embedder

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// What the service asks for, and a word that makes it reject a whole batch.
const (
	APIKey = "embeddings-key-77aa"
	Poison = "unembeddable"
)

// Each row is a dimension.
var meanings = [][]string{{"disk", "almacenamiento"}, {"certificate", "credencial"}, {"network", "conectividad"}}

// Service answers at URL + /embeddings.
type Service struct {
	URL   string
	Down  atomic.Bool // while it is, the service answers 500 and quotes what it was sent
	Calls atomic.Int32
	// Longest, if it is set, is the most bytes in a text. A longer one gets 500, as it does from llama.cpp.
	Longest atomic.Int32
	// Unloaded holds up calls as Ollama does, until one has waited a little longer than a search would.
	Unloaded atomic.Bool
	Last     atomic.Pointer[string] // the latest texts, joined
}

// New serves until the test ends.
func New(t testing.TB) *Service {
	s := &Service{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", s.embed)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

type item struct {
	Index     int       `json:"index"`
	Embedding []float32 `json:"embedding"`
}

func (s *Service) embed(w http.ResponseWriter, r *http.Request) {
	s.Calls.Add(1)
	var request struct{ Input []string }
	err := json.NewDecoder(r.Body).Decode(&request)
	sent := strings.Join(request.Input, " ")
	s.Last.Store(&sent)
	if s.Unloaded.Load() {
		select {
		case <-time.After(3 * time.Second):
			s.Unloaded.Store(false)
		case <-r.Context().Done():
			return
		}
	}
	switch {
	case r.Header.Get("Authorization") != "Bearer "+APIKey:
		w.WriteHeader(http.StatusUnauthorized)
	case s.Down.Load(), slices.ContainsFunc(request.Input, s.tooLong):
		http.Error(w, sent+APIKey, http.StatusInternalServerError)
	case err != nil || strings.Contains(sent, Poison):
		http.Error(w, sent, http.StatusBadRequest)
	default:
		var items []item
		for i, text := range slices.Backward(request.Input) { // the API promises indexes, not an order
			items = append(items, item{i, vector(strings.ToLower(text))})
		}
		_ = json.NewEncoder(w).Encode(struct {
			Data []item `json:"data"`
		}{items})
	}
}

func vector(text string) []float32 {
	v := make([]float32, len(meanings)+1)
	v[len(meanings)] = 0.1
	for i, words := range meanings {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			v[i] = 1
		}
	}
	return v
}

func (s *Service) tooLong(text string) bool {
	longest := int(s.Longest.Load())
	return longest > 0 && len(text) > longest
}
