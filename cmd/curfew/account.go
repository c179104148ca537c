package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/workflow/storage"
)

type resetPassword struct {
	Tenant    string         `help:"The workspace's slug. Default: the first workspace."`
	Email     string         `required:"" help:"The person's e-mail address."`
	PublicURL string         `env:"CURFEW_PUBLIC_URL" placeholder:"URL" help:"Where the link leads. Default: the address of the server that started last."`
	Storage   storage.Config `embed:""`
}

func (c *resetPassword) Run(ctx context.Context) (err error) {
	if err := c.Storage.MustHaveData(); err != nil {
		return err
	}
	store, err := storage.Attach(ctx, c.Storage)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	served, err := install.PublicURL(ctx, store.DB)
	if err != nil {
		return err
	}
	signIns := signin.Service{DB: store.DB, PublicURL: cmp.Or(strings.TrimRight(strings.TrimSpace(c.PublicURL), "/"),
		served, "http://127.0.0.1:8080")}
	link, err := signIns.OperatorLink(ctx, time.Now(), c.Tenant, c.Email)
	if err != nil {
		return err
	}
	_, err = fmt.Println(link.URL)
	return err
}

type resetFactors struct {
	Tenant  string         `help:"The workspace's slug. Default: the first workspace."`
	Email   string         `required:"" help:"The person's e-mail address."`
	Storage storage.Config `embed:""`
}

func (c *resetFactors) Run(ctx context.Context) (err error) {
	if err := c.Storage.MustHaveData(); err != nil {
		return err
	}
	store, err := storage.Attach(ctx, c.Storage)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	signIns := signin.Service{DB: store.DB}
	person, err := signIns.OperatorFinds(ctx, c.Tenant, c.Email)
	if err != nil {
		return err
	}
	if err := signIns.Factors().Reset(ctx, actor.Operator(person.TenantID), time.Now(), person.ID); err != nil {
		return err
	}
	_, err = fmt.Println("The second factors of", person.Handle, "are gone. Their password now signs them in.")
	return err
}
