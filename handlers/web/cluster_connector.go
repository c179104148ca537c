package web

import (
	"errors"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/views/pages"
)

func (p clusterPages) connectors(s *Site) {
	s.post(clustersPath+"/new/connector", p.createForConnector)
	s.post(clustersPath+"/:id/connector", p.installConnector)
	s.post(clustersPath+"/:id/connector-token", func(r *request) error {
		ticket, err := p.Clusters.NewTicket(r.ctx, r.Actor, r.now, r.id("id"))
		if err != nil {
			return err
		}
		return p.showTicket(r, r.id("id"), pages.ConnectorTicket{Ticket: ticket, Command: ticket.Rotation()})
	})
	s.post(clustersPath+"/:id/rebuilt", func(r *request) error {
		return r.done(p.Clusters.ConfirmRebuilt(r.ctx, r.Actor, r.now, r.id("id")),
			clustersPath+"/"+r.id("id").String(), "connector.rebuilt_confirmed", p.show)
	})
	s.get(clustersPath+"/:id/connector", func(r *request) error {
		found, _, err := p.Clusters.Get(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		return r.draw(pages.ConnectorStatus(found))
	})
}

func (p clusterPages) typedConnector(r *request) pages.ConnectorForm {
	return pages.ConnectorForm{Image: r.typedOr("image", p.Clusters.Connectors.Image), Settings: ceiling.Settings{
		Roles: r.value("roles"), ClusterWideRoles: r.value("cluster_wide_roles"), DenyNamespaces: r.value("deny_namespaces"),
		ViewOnlyNamespaces: r.value("view_only_namespaces"),
	}}
}

func (p clusterPages) readInstall(r *request) (connector.Install, error) {
	form := p.typedConnector(r)
	image, imageErr := connector.ImageName(form.Image)
	limit, limitErr := form.Parse()
	return connector.Install{Image: image, Ceiling: limit}, errors.Join(imageErr, limitErr)
}

func (p clusterPages) createForConnector(r *request) error {
	install, err := p.readInstall(r)
	var made cluster.Cluster
	if err == nil {
		made, install.Ticket, err = p.Clusters.CreateForConnector(r.ctx, r.Actor, r.now, cluster.Draft{Name: r.value("name")})
	}
	if err != nil {
		return r.retry(err, p.form)
	}
	return p.showInstall(r, made.ID, install)
}

func (p clusterPages) installConnector(r *request) error {
	install, err := p.readInstall(r)
	if err == nil {
		install.Ticket, err = p.Clusters.NewTicket(r.ctx, r.Actor, r.now, r.id("id"))
	}
	if err != nil {
		return r.retry(err, p.show)
	}
	return p.showInstall(r, r.id("id"), install)
}

func (p clusterPages) showInstall(r *request, id uuid.UUID, install connector.Install) error {
	command, err := install.Command()
	if err != nil {
		return err
	}
	return p.showTicket(r, id, pages.ConnectorTicket{Ticket: install.Ticket, Command: command, Ceiling: &install.Ceiling})
}

func (p clusterPages) showTicket(r *request, id uuid.UUID, page pages.ConnectorTicket) error {
	found, _, err := p.Clusters.Get(r.ctx, r.Actor, id)
	if err != nil {
		return err
	}
	page.Cluster = found
	return r.pageOf(found.Name, pages.InstallConnector(page))
}
