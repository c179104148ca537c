package mcp_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode"
)

var (
	beirDir     = flag.String("beir", "", "a folder in the BEIR layout")
	runbooksDir = flag.String("runbooks", "", "a folder of runbooks, each named after its alert")
)

// BenchmarkQuality ranks each document by its best passage. The files have numbers for names, which give no hint.
func BenchmarkQuality(b *testing.B) {
	set, p := readBEIR(b), startProcess(b, emptyLibrary(b))
	ids := map[string]string{}
	for i, document := range set.corpus {
		name := fmt.Sprintf("doc%d.md", i)
		ids[name] = document.ID
		p.upload(name, document.markdown())
	}
	rank := func(query string) (ranking []string) {
		found, _ := p.search(query, 50)
		for _, result := range found {
			if !slices.Contains(ranking, ids[result.SourceFile]) {
				ranking = append(ranking, ids[result.SourceFile])
			}
		}
		return ranking
	}
	// The ranking's weights were chosen on the even-numbered queries, so only the odd ones are a fair test.
	var sum, heldOut, withSlip, sameFirst float64
	for b.Loop() {
		sum, heldOut, withSlip, sameFirst = 0, 0, 0, 0
		random := rand.New(rand.NewPCG(1, 1))
		for i, query := range set.queries {
			right, wrong := rank(query.Text), rank(mistype(query.Text, random))
			score := ndcg10(right, set.grades[query.ID])
			sum, heldOut = sum+score, heldOut+score*float64(i%2)
			withSlip += ndcg10(wrong, set.grades[query.ID])
			if slices.Equal(right[:min(1, len(right))], wrong[:min(1, len(wrong))]) {
				sameFirst++
			}
		}
	}
	queries := float64(len(set.queries))
	b.ReportMetric(sum/queries, "nDCG@10")
	b.ReportMetric(heldOut/float64(len(set.queries)/2), "held-out-nDCG@10")
	b.ReportMetric(withSlip/queries, "mistyped-nDCG@10")
	b.ReportMetric(100*sameFirst/queries, "%same-first")
}

// mistype drops, adds, changes or swaps a letter anywhere in a query's longest word.
func mistype(query string, random *rand.Rand) string {
	words := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) })
	longest := slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) })
	word := []rune(longest)
	if len(word) < 2 {
		return query
	}
	at, letter := random.IntN(len(word)), 'a'+random.Int32N(26)
	switch random.IntN(4) {
	case 0:
		word = slices.Delete(word, at, at+1)
	case 1:
		word = slices.Insert(word, at, letter)
	case 2:
		word[at] = letter
	default:
		at = max(at, 1)
		word[at-1], word[at] = word[at], word[at-1]
	}
	return strings.Replace(query, longest, string(word), 1)
}

// BenchmarkRunbooks searches for each alert's name and counts how often its own runbook comes first, both as it is
// written and in lower case with a slip.
func BenchmarkRunbooks(b *testing.B) {
	p, folder := startProcess(b, emptyLibrary(b)), os.DirFS(*runbooksDir)
	var alerts []string
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		if p.upload(name, string(text)); !strings.HasPrefix(path.Base(name), "_") {
			alerts = append(alerts, name)
		}
		return err
	})
	if err != nil {
		b.Fatalf("name a folder with -runbooks: %v", err)
	}
	var first, withSlip float64
	findsFirst := func(query, name string) float64 {
		if found, _ := p.search(query, 1); len(found) == 1 && found[0].SourceFile == name {
			return 1
		}
		return 0
	}
	for b.Loop() {
		first, withSlip = 0, 0
		random := rand.New(rand.NewPCG(1, 1))
		for _, name := range alerts {
			alert := strings.TrimSuffix(path.Base(name), ".md")
			first += findsFirst(alert, name)
			withSlip += findsFirst(mistype(strings.ToLower(alert), random), name)
		}
	}
	b.ReportMetric(float64(len(alerts)), "alerts")
	b.ReportMetric(100*first/float64(len(alerts)), "%first")
	b.ReportMetric(100*withSlip/float64(len(alerts)), "%first-mistyped")
}

// BenchmarkScale repeats a corpus until there are 100,000 passages, and times whole calls from one client.
func BenchmarkScale(b *testing.B) {
	set, p := readBEIR(b), startProcess(b, emptyLibrary(b))
	for i, passages := 0, 0; passages < 100_000; i++ {
		passages += p.upload(fmt.Sprintf("doc%d.md", i), set.corpus[i%len(set.corpus)].markdown())
	}
	_, load := p.search("first", 5)
	calls := func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			for i := range 2000 {
				_, took := p.search(set.queries[i%len(set.queries)].Text, 5)
				times = append(times, took)
			}
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1e3, "p50-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1e3, "p95-ms")
		process{b: b, pid: p.pid}.reportMemory()
	}
	b.Run("calls", func(b *testing.B) {
		calls(b)
		b.ReportMetric(load.Seconds(), "load-s")
	})
	added := 0
	b.Run("add one and search", func(b *testing.B) {
		for b.Loop() {
			added++
			p.upload(fmt.Sprintf("new%d.md", added), diskRunbook)
			p.search("journal", 5)
		}
	})
	b.Run("calls beside wrong keys", func(b *testing.B) {
		stop := p.sendWrongKeys(32)
		calls(b)
		b.ReportMetric(float64(stop())/b.Elapsed().Seconds(), "wrong/s")
	})
}

// sendWrongKeys has clients send keys with the right prefix as fast as they are refused. stop counts them.
func (p process) sendWrongKeys(clients int) (stop func() int64) {
	ctx, cancel := context.WithCancel(p.b.Context())
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	var sent atomic.Int64
	var senders sync.WaitGroup
	for range clients {
		senders.Go(func() {
			for ctx.Err() == nil {
				if answer, err := client.Do(p.request(http.MethodPost, "/mcp/acme",
					fmt.Sprintf("%s%028x", p.key[:8], sent.Add(1)), "")); err == nil {
					_, _ = io.Copy(io.Discard, answer.Body)
					answer.Body.Close()
				}
			}
		})
	}
	return func() int64 {
		cancel()
		senders.Wait()
		client.CloseIdleConnections()
		return sent.Load()
	}
}
