package knowledge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/knowledge/embedding"
	"github.com/curfew/curfew/internal/test/testkit/embedder"
)

func withEmbeddings(t *testing.T) (*world, *embedder.Service) {
	w, service := newWorld(t), embedder.New(t)
	w.Embeddings = &embedding.Client{URL: service.URL, Model: "first", APIKey: embedder.APIKey}
	w.put("host.md",
		"# Other\n\nThis is "+embedder.Poison+".\n\n# Space\n\nThe disk is full.\n\n# Peers\n\nThe network is slow.")
	w.put("tls.md", "Renew the certificate.")
	return w, service
}

func TestEmbeddingsAreMadeInTheBackgroundAndFusedIn(t *testing.T) {
	w, service := withEmbeddings(t)
	other := w.replica()
	other.finds("almacenamiento")
	if calls := service.Calls.Load(); calls != 0 {
		t.Errorf("%d calls before the job ran", calls)
	}
	check(t, w.EmbedPending(t.Context()))
	if got := other.finds("almacenamiento", "host.md")[0]; !strings.Contains(got.Text, "full") {
		t.Errorf("found %+v", got)
	}
	other.finds("renew conectividad", "host.md", "tls.md")
	other.finds("zebra")

	// Another model's vectors are not compared with this one's.
	w.Embeddings = &embedding.Client{URL: service.URL + "/embeddings/", Model: "second", APIKey: embedder.APIKey}
	restarted := w.replica()
	restarted.finds("almacenamiento")
	check(t, restarted.EmbedPending(t.Context()))
	restarted.finds("almacenamiento", "host.md")
}

func TestSearchFallsBackToWordsWhileTheServiceIsDown(t *testing.T) {
	w, service := withEmbeddings(t)
	check(t, w.EmbedPending(t.Context()))
	service.Down.Store(true)
	w.put("new.md", "The network is down.")
	err := w.EmbedPending(t.Context())
	if err == nil {
		t.Fatal("the job did not fail")
	}
	before := service.Calls.Load()
	w.finds("renew almacenamiento", "tls.md")
	w.finds("down", "new.md")
	if calls := service.Calls.Load() - before; calls != 2 {
		t.Errorf("%d calls, want only the first search's and its check of the service", calls)
	}
	if said := w.log.String() + err.Error(); !strings.Contains(said, "by words alone") ||
		strings.Contains(said, "almacenamiento") || strings.Contains(said, embedder.APIKey) {
		t.Errorf("the log should tell of the failure and quote nothing: %s", said)
	}

	service.Down.Store(false)
	w.now = w.now.Add(time.Minute)
	check(t, w.EmbedPending(t.Context()))
	w.finds("conectividad", "host.md", "new.md")
}

func TestAPassageThatTheServiceFailsOnHoldsUpNoOther(t *testing.T) {
	w, service := withEmbeddings(t)
	service.Longest.Store(300)
	w.put("long.md", "The network is slow. "+strings.Repeat("Then wait. ", 90))
	neighbour := w.replica()
	neighbour.admin = w.workspace()
	neighbour.put("disk.md", "The disk is full.")
	check(t, w.EmbedPending(t.Context()))
	neighbour.finds("almacenamiento", "disk.md")

	// A query that is too long does not turn vectors off for the next one.
	w.finds(strings.Repeat("zebra ", 100))
	w.finds("conectividad", "host.md", "long.md")
}

func TestAModelThatLoadsSlowlyIsWaitedForAndGetsItsPrefixes(t *testing.T) {
	w, service := withEmbeddings(t)
	w.Embeddings.Model = "nomic-embed-text:latest"
	check(t, w.EmbedPending(t.Context()))
	passage := *service.Last.Load()
	service.Unloaded.Store(true)
	w.finds("almacenamiento")
	for giveUp := time.Now().Add(time.Minute); service.Unloaded.Load(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("no call waited for the model")
		}
	}
	w.now = w.now.Add(time.Minute)
	w.finds("almacenamiento", "host.md")
	if query := *service.Last.Load(); query != "search_query: almacenamiento" ||
		!strings.HasPrefix(passage, "search_document: ") {
		t.Errorf("sent %q and %q", passage, query)
	}
}
