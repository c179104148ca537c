package index_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/index"
)

func document(path string) index.Document {
	return index.Document{ID: uuid.NewSHA1(uuid.Nil, []byte(path)), Path: path}
}

func sample() *index.Index {
	x := index.New()
	for path, text := range map[string]string{
		"crash":   "KubePodCrashLooping fires when a container restarts.",
		"pod":     "A pod of kube may crash, or keep looping, behind a proxy.",
		"etcd":    "Watch etcd_disk_wal_fsync_duration_seconds on the leader.",
		"proxy":   "Restart kube-proxy.service on 10.0.0.12 to mend the rules.",
		"api":     "KubeAPIDown means that PVCs stay unbound.",
		"spanish": "La rotación de las réplicas está en el almacén.",
		"chinese": "重启节点",
	} {
		x.Put(document(path), []index.Passage{{Text: text}})
	}
	return x
}

func TestWordsAndIdentifiersAreFoundInAnyForm(t *testing.T) {
	x := sample()
	for want, queries := range map[string][]string{
		"crash":   {"KubePodCrashLooping", "kubepodcrashlooping", "kube_pod_crash_looping", "container crash loops"},
		"etcd":    {"etcd_disk_wal_fsync", "wal fsync", "EtcdDiskWalFsync"},
		"proxy":   {"kube-proxy", "KubeProxy", "kubeproxy", "10.0.0.12", "`kube-proxy`?"},
		"api":     {"api down", "pvc"},
		"spanish": {"ROTACION", "rotaciones", "rotacio\u0301n", "rotar replica"},
		"chinese": {"节点"},
	} {
		for _, query := range queries {
			if hits := x.Search(query, index.Vector{}, 3); len(hits) == 0 || hits[0].Path != want {
				t.Errorf("%q finds %+v, want %s first", query, hits, want)
			}
		}
	}
	for _, query := range []string{"zebra", "the of la", "?!", ""} {
		if hits := x.Search(query, index.Vector{}, 3); len(hits) != 0 {
			t.Errorf("%q finds %+v", query, hits)
		}
	}
}

func TestAWeakBestMatchScoresLow(t *testing.T) {
	x := sample()
	strong := x.Search("etcd leader", index.Vector{}, 1)[0].Similarity
	weak := x.Search("who is the leader of the opposition party in the Danish parliament", index.Vector{}, 1)[0].Similarity
	if strong < 0.6 || weak > 0.3 {
		t.Errorf("a full match scores %v and one word in five %v", strong, weak)
	}
}

func TestAPassageGainsFromTheRestOfItsDocument(t *testing.T) {
	x := index.New()
	x.Put(document("a"), []index.Passage{{Text: "rotate keys"}, {Text: "paint walls"}})
	x.Put(document("b"), []index.Passage{{Text: "rotate keys"}, {Text: "vault walls"}})
	hits := x.Search("rotate vault keys", index.Vector{}, 5)
	if len(hits) != 3 || hits[0].Path != "b" || hits[0].Ordinal != 0 {
		t.Errorf("got %+v", hits)
	}
}

func TestVectorsFindWhatWordsCannot(t *testing.T) {
	vector := func(values ...float32) index.Vector { return index.NewVector(index.Quantize(values)) }
	x := index.New()
	// The third dimension makes every pair look alike, as some models do.
	x.Put(document("near"), []index.Passage{{Text: "alpha", Vector: vector(1, 0, 2)}})
	x.Put(document("far"), slices.Repeat([]index.Passage{{Text: "beta", Vector: vector(0, 1, 2)}}, 30))
	x.Put(document("other model"), []index.Passage{{Text: "gamma", Vector: vector(1, 0)}, {Text: "delta"}})
	var paths []string
	for _, hit := range x.Search("delta", vector(1, 0, 2), 5) {
		paths = append(paths, hit.Path)
	}
	if want := []string{"near", "other model"}; !slices.Equal(paths, want) {
		t.Errorf("got %v, want %v", paths, want)
	}
}

func TestHighlightMarksWhatMatched(t *testing.T) {
	var marked strings.Builder
	for _, fragment := range index.Highlight("The KubePodCrashLooping alert: crashes in kube-proxy, y la rotación.",
		"the crash KubeProxy rotacion") {
		if fragment.Match {
			fragment.Text = "[" + fragment.Text + "]"
		}
		marked.WriteString(fragment.Text)
	}
	if want := "The KubePod[Crash]Looping alert: [crashes] in [kube-proxy], y la [rotación]."; marked.String() != want {
		t.Errorf("got %s", marked.String())
	}
}

func BenchmarkVectors(b *testing.B) {
	random := rand.NewChaCha8([32]byte{})
	vector := func() index.Vector {
		values := make([]byte, 384)
		_, _ = random.Read(values)
		return index.NewVector(values)
	}
	passages := make([]index.Passage, 100_000)
	for i := range passages {
		passages[i].Vector = vector()
	}
	x, query := index.New(), vector()
	x.Put(document("a"), passages)
	for b.Loop() {
		x.Search("", query, 5)
	}
}

func TestAMistypedWordIsCorrected(t *testing.T) {
	x := sample()
	x.Put(document("loop"), []index.Passage{{Text: "CrashLoopBackOff: renew the certificate on node-12"}})
	for typed, want := range map[string]string{
		"why crashlopbackoff?": "why crashloopbackoff?", "CrashLopBakOff": "crashloopbackoff",
		"certificaet of the leadre": "certificate of the leader", "rotacoin": "rotacion",
		"rashloopbackoff": "crashloopbackoff", "header": "header",
		"node-13": "node-13", "pud": "pud", "certificates": "certificates", "zebra": "zebra",
	} {
		if got := x.Correct(typed); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
	x.Put(document("loop"), []index.Passage{{Text: "gone"}})
	if got := x.Correct("certificaet"); got != "certificaet" {
		t.Errorf("a removed word is still offered: %q", got)
	}
}

func TestWordsThatStandTogetherRankHigher(t *testing.T) {
	x := index.New()
	x.Put(document("a"), []index.Passage{{Text: "replica one two three four five six seven eight nine read"}})
	x.Put(document("b"), []index.Passage{{Text: "one two three four five six seven eight nine read replica"}})
	if hits := x.Search("read replica", index.Vector{}, 2); hits[0].Path != "b" {
		t.Errorf("got %+v", hits)
	}
}

func TestTheBestMatchIsTheWholeAddressOrVersion(t *testing.T) {
	const text = "a | 192.168.10.10 | 1.3.2\nb | 192.168.28.10 | 3.2.1\nc | 192.168.10.28 | 1.2.3\n"
	for _, query := range []string{"192.168.10.28", "1.2.3", "host 192.168.28.10"} {
		want := strings.Index(text, strings.TrimPrefix(query, "host "))
		if got := index.BestMatch(text, query); got != want {
			t.Errorf("%s is found at %d, want %d", query, got, want)
		}
	}
}
