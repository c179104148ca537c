package web

import (
	"cmp"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/pages"
)

// clusterPages is Admin → Clusters.
type clusterPages struct{ Clusters *cluster.Service }

const clustersPath = "/admin/clusters"

// Clusters registers the pages.
func (s *Site) Clusters(clusters *cluster.Service) {
	p := clusterPages{clusters}
	s.get(clustersPath, p.list)
	s.get(clustersPath+"/new", p.form)
	s.get(clustersPath+"/new/direct", p.directForm)
	s.post(clustersPath+"/new", p.create)
	p.connectors(s)
	s.get(clustersPath+"/:id", p.show)
	s.post(clustersPath+"/:id/credential", func(r *request) error {
		file, err := givenKubeconfig(r)
		if err == nil {
			_, err = p.Clusters.ReplaceCredential(r.ctx, r.Actor, r.now, r.id("id"),
				cluster.Replacement{Kubeconfig: file, Rebuilt: r.value(cluster.RebuiltField) == "true"})
		}
		return r.done(err, clustersPath+"/"+r.id("id").String(), "cluster.replaced", p.show)
	})
	s.post(clustersPath+"/:id/labels", p.mark)
	s.post(clustersPath+"/:id/check", func(r *request) error {
		_, err := p.Clusters.CheckNow(r.ctx, r.Actor, r.now, r.id("id"))
		return r.done(err, clustersPath+"/"+r.id("id").String(), "", p.show)
	})
	s.post(clustersPath+"/:id/delete", func(r *request) error {
		return r.done(p.Clusters.Delete(r.ctx, r.Actor, r.now, r.id("id"), r.value("force") == "true"),
			clustersPath, "cluster.deleted", p.list)
	})
}

func (p clusterPages) list(r *request) error {
	present, leaving, err := p.Clusters.List(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	page, err := paging.Of(r.paging(), present, func(c cluster.Cluster) string { return c.Name })
	if err != nil {
		return err
	}
	return r.page("nav.clusters", pages.Clusters(page.Items, leaving, page.Next))
}

func (p clusterPages) form(r *request) error {
	return r.page("cluster.add", pages.NewCluster(r.value("name"), r.site.signIns.PublicURL, p.typedConnector(r)))
}

func (p clusterPages) directForm(r *request) error {
	return r.page("cluster.add", pages.NewDirectCluster(r.value("name"), r.site.signIns.PublicURL))
}

func (p clusterPages) create(r *request) error {
	file, err := givenKubeconfig(r)
	if err != nil {
		return r.retry(err, p.directForm)
	}
	made, err := p.Clusters.Create(r.ctx, r.Actor, r.now, cluster.Draft{Name: r.value("name"), Kubeconfig: file})
	return r.done(err, clustersPath+"/"+made.ID.String(), "cluster.added", p.directForm)
}

func givenKubeconfig(r *request) (string, error) {
	uploaded, err := r.file("file")
	if uploaded != "" && input.Fold(r.value("kubeconfig")) != "" {
		return "", fault.Field("kubeconfig", "cluster.file_or_text")
	}
	return cmp.Or(uploaded, r.value("kubeconfig")), err
}

// mark saves labels and protected namespaces. If that changes who has access or may take it, it first shows who.
func (p clusterPages) mark(r *request) error {
	stored, _, err := p.Clusters.Get(r.ctx, r.Actor, r.id("id"))
	if err == nil {
		err = r.reconcile(pages.StoredMarks(stored).Values())
	}
	var marks cluster.Marks
	if typed := r.changed("protected_namespaces"); typed != nil {
		marks.ProtectedNamespaces = append([]string{}, scope.Split(*typed)...)
	}
	if typed := r.changed("labels"); err == nil && typed != nil {
		marks.Labels, err = scope.ReadLabels("labels", *typed)
	}
	if err != nil {
		return r.retry(err, p.show)
	}
	marked, shift, err := p.Clusters.PreviewMarks(r.ctx, r.Actor, r.now, stored.ID, marks)
	if err != nil {
		return r.retry(err, p.show)
	}
	preview := pages.MarksPreview{Shift: shift}
	preview.Rules, err = rule.ComingToMatch(r.ctx, r.site.db, r.Actor, stored.Labels, marked.Labels)
	if err != nil {
		return err
	}
	if key := preview.Key(); key != "" && key != r.value("previewed") {
		return p.showWith(r, &preview)
	}
	_, _, err = p.Clusters.Mark(r.ctx, r.Actor, r.now, stored.ID, marks)
	return r.done(err, clustersPath+"/"+stored.ID.String(), "ui.saved", p.show)
}

func (p clusterPages) show(r *request) error { return p.showWith(r, nil) }

func (p clusterPages) showWith(r *request, preview *pages.MarksPreview) error {
	found, foreign, err := p.Clusters.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	stored := pages.StoredMarks(found)
	return r.pageOf(found.Name, pages.Cluster(found, foreign, p.typedConnector(r), pages.MarksForm{
		Labels: r.typedOr("labels", stored.Labels), Protected: r.typedOr("protected_namespaces", stored.Protected),
		Preview: preview,
	}))
}
