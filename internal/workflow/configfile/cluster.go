package configfile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/scope"
)

func (p *planner) cluster(c Cluster, it ref) {
	id := p.find(c.Entry, "name", KindCluster, c.Name)
	if id == nil || !p.ok(c.Entry, cluster.Marks{Labels: c.Labels, ProtectedNamespaces: c.ProtectedNamespaces}.Check()) {
		return
	}
	p.keep(it, *id)
	was := p.fleet.Of(grant.Target{ClusterID: *id})[0]
	var marks cluster.Marks
	var details []string
	if c.relabels(was) {
		marks.Labels = c.Labels
		details = append(details, "labels "+difference(scope.WriteLabels(was.Labels), scope.WriteLabels(c.Labels)))
	}
	protected, _ := scope.Patterns("", c.ProtectedNamespaces) // checked above
	if c.ProtectedNamespaces != nil && !slices.Equal(protected, was.Protected) {
		marks.ProtectedNamespaces = protected
		details = append(details, "protected "+difference(strings.Join(was.Protected, ", "), strings.Join(protected, ", ")))
	}
	if details == nil {
		return
	}
	if marks.Labels != nil {
		details = append(details, p.shift(was, marks.Labels)...)
	}
	p.touched[*id] = true
	p.add(c.Entry, Update, it, strings.Join(details, "; "), func(ctx context.Context) error {
		_, _, err := p.Clusters.StoreMarks(ctx, p.by, p.now, *id, marks)
		return err
	})
}

func (c Cluster) relabels(was grant.Labelled) bool {
	return c.Labels != nil && !maps.Equal(c.Labels, was.Labels)
}

// shift says who gains and who loses a cluster by its new labels.
func (p *planner) shift(was grant.Labelled, after labels.Set) []string {
	var gains, losses []string
	for _, g := range p.grants {
		selector := scope.Parsed(g.ClusterSelector)
		before, matches := selector.Matches(was.Labels), selector.Matches(after)
		taken, byRule := p.unmatched[g.ID]
		takenBack := byRule && *g.ClusterID == was.ID && (taken.KeepsUntil == nil || grant.Later(g.EndsAt, taken.KeepsUntil))
		if matches && !before {
			gains = append(gains, g.Account+g.GroupName+" gains "+g.Role)
		} else if before && !matches || takenBack {
			losses = append(losses, g.Account+g.GroupName+" loses "+g.Role)
		}
	}
	slices.Sort(gains)
	slices.Sort(losses)
	return append(gains, losses...)
}
