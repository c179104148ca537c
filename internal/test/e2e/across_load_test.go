package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// grantNamespaces makes some namespaces whose names start as the scene's does, and lets ana view them.
func (s *kubeScene) grantNamespaces(suffixes ...string) grant.Grant {
	for _, suffix := range suffixes {
		must(s.t, sharedCluster(s.t).CreateNamespace(s.ctx, s.namespace+"-"+suffix))
	}
	draft := grant.Draft{AccountID: &s.ana.Account.ID, End: grant.End{Duration: "1h"}}.
		For(grant.Typed("prod", "", "viewer", s.namespace+"-*"))
	made := harness.Decode[struct{ Grant grant.Grant }](s.admin.Create("/tenants/me/grants", harness.JSON(draft)))
	return made.Grant
}

func (s *kubeScene) putConfigMap(suffix, name string, size int) {
	must(s.t, sharedCluster(s.t).Do(s.ctx, http.MethodPost, "/api/v1/namespaces/"+s.namespace+"-"+suffix+"/configmaps",
		corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"a": strings.Repeat("x", size)}},
		nil))
}

func TestAJoinedWatchThatIsResumedGivesEveryEventOrA410(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grantNamespaces("a", "b")
	listed := harness.Decode[corev1.ConfigMapList](s.get("/api/v1/configmaps").Want(http.StatusOK))
	s.putConfigMap("a", "first", 1)
	s.putConfigMap("b", "second", 1)
	const watch = "/api/v1/configmaps?watch=1&resourceVersion="
	for range 2 { // as when a connection breaks before the first event
		events := bufio.NewReader(s.open(http.StatusOK, watch+listed.ResourceVersion))
		one, _ := events.ReadString('\n')
		other, _ := events.ReadString('\n')
		wantWithin(t, "the events", one+other, "first")
		wantWithin(t, "the events", one+other, "second")
	}
	second := harness.Decode[corev1.ConfigMap](s.get("/api/v1/namespaces/" + s.namespace + "-b/configmaps/second"))
	s.get(watch+second.ResourceVersion+"&timeoutSeconds=1").Want(http.StatusOK, `"code":410`, "only from a list")

	following := s.start("get", "configmaps", "-A", "-w")
	following.await("second")
	s.putConfigMap("a", "third", 1)
	following.await("third")

	s.answered(func(e audit.Event) bool { return e.Reason == audit.Joined && e.Verb == "watch" })
	harness.Eventually(t, "the reads on the receipt", func() bool { return s.receipt(g).Reads >= 9 })
	if refused := s.receipt(g).Refused; refused != 0 {
		t.Errorf("the receipt counts %d refusals", refused)
	}
}

func TestLargeJoinedListsPassWholeInEitherFormatAndDoNotRefuseEachOther(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t, func(c *server.Config) { c.AccountCalls = 3 })
	s.grantNamespaces("a", "b", "c", "d", "e")
	var want []string
	for _, part := range []struct {
		suffix      string
		count, size int
	}{{"a", 1, 1}, {"b", 2, 1}, {"c", 5, 900_000}, {"e", 2, 1}} {
		for n := range part.count {
			want = append(want, fmt.Sprint(part.suffix, n))
			s.putConfigMap(part.suffix, want[len(want)-1], part.size)
		}
	}
	var lists sync.WaitGroup
	for _, accept := range []string{codec.JSON, codec.Protobuf, codec.Protobuf + ", " + codec.JSON} {
		lists.Go(func() {
			var list corev1.ConfigMapList
			answer := s.get("/api/v1/configmaps", "Accept", accept)
			_, err := codec.Decode([]byte(answer.Body), &list)
			var names []string
			for _, item := range list.Items {
				names = append(names, item.Name)
			}
			wantText(t, accept, fmt.Sprint(names, err), fmt.Sprint(want, nil))
		})
	}
	lists.Wait()
	for _, size := range []string{"1", "3", "6"} {
		got := s.kubectl("get", "cm", "-A", "--chunk-size="+size, "-o", "jsonpath={.items[*].metadata.name}")
		wantText(t, "pages of "+size, got.stdout, strings.Join(want, " "))
	}
}

func TestNothingPassesWhileARevokeIsBeingJudged(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	developer := f.grant("developer", "1h")
	asked := make(chan struct{})
	f.handle(f.pods, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-asked:
			fmt.Fprintln(w, "after the revoke")
		case <-r.Context().Done():
		}
	})
	watch := f.open(http.StatusOK, f.pods+"?watch=true")
	var once sync.Once
	f.handle(reviewsPath, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Impersonate-User"), f.ana.Account.Email) { // a check of the cluster's health
			f.pass(w, r)
			return
		}
		once.Do(func() { close(asked) })
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	f.revoke(developer)
	if passed, _ := io.ReadAll(watch); strings.Contains(string(passed), "after the revoke") {
		t.Errorf("the client got %q", passed)
	}
}
