package mcp_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// beirSet is a retrieval set in the BEIR layout.
type beirSet struct {
	corpus, queries []beirText
	grades          map[string]map[string]int // by query, then by document
}

type beirText struct {
	ID          string `json:"_id"`
	Title, Text string
}

func readBEIR(b *testing.B) beirSet {
	if *beirDir == "" {
		b.Fatal("name a folder with -beir")
	}
	set := beirSet{corpus: readLines(b, "corpus.jsonl"), grades: map[string]map[string]int{}}
	labels, err := io.ReadAll(openFirst(b, "qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv"))
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(labels)) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 {
			if grade, err := strconv.Atoi(fields[2]); err == nil && grade > 0 {
				if set.grades[fields[0]] == nil {
					set.grades[fields[0]] = map[string]int{}
				}
				set.grades[fields[0]][fields[1]] = grade
			}
		}
	}
	set.queries = slices.DeleteFunc(readLines(b, "queries.jsonl"), func(q beirText) bool {
		return set.grades[q.ID] == nil
	})
	return set
}

func openFirst(b *testing.B, names ...string) io.Reader {
	for _, name := range names {
		file, err := os.Open(filepath.Join(*beirDir, name))
		if err != nil {
			continue
		}
		b.Cleanup(func() { file.Close() })
		if filepath.Ext(name) != ".gz" {
			return file
		}
		unpacked, err := gzip.NewReader(file)
		if err != nil {
			b.Fatal(err)
		}
		return unpacked
	}
	b.Fatalf("%s has none of %v", *beirDir, names)
	return nil
}

func readLines(b *testing.B, name string) (texts []beirText) {
	for decoder := json.NewDecoder(openFirst(b, name, name+".gz")); decoder.More(); {
		var text beirText
		if err := decoder.Decode(&text); err != nil {
			b.Fatal(err)
		}
		texts = append(texts, text)
	}
	return texts
}

func (t beirText) markdown() string {
	if t.Title == "" || strings.HasPrefix(t.Text, "# ") {
		return t.Text
	}
	return "# " + t.Title + "\n\n" + t.Text
}

// ndcg10 is as trec_eval has it: the gain is the grade.
func ndcg10(ranking []string, grades map[string]int) float64 {
	dcg := func(gains []int) (sum float64) {
		for rank, gain := range gains[:min(10, len(gains))] {
			sum += float64(gain) / math.Log2(float64(rank+2))
		}
		return sum
	}
	var got, ideal []int
	for _, id := range ranking {
		got = append(got, grades[id])
	}
	for _, grade := range grades {
		ideal = append(ideal, grade)
	}
	slices.SortFunc(ideal, func(a, b int) int { return b - a })
	return dcg(got) / dcg(ideal)
}

func TestNDCG(t *testing.T) {
	// (1/log2(3) + 2/log2(4)) / (2 + 1/log2(3))
	if got := ndcg10([]string{"x", "a", "b"}, map[string]int{"a": 1, "b": 2}); math.Abs(got-0.6199) > 1e-4 {
		t.Errorf("got %v", got)
	}
}
