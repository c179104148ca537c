package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/input"
)

type tenantCreate struct {
	Slug          string         `required:"" help:"Short name, used in URLs and in clusters."`
	Name          string         `required:"" help:"Name that pages show."`
	AdminEmail    string         `required:"" help:"The first admin's e-mail address."`
	PasswordStdin bool           `required:"" help:"Read that admin's password from standard input."`
	Storage       storage.Config `embed:""`
}

func (tenantCreate) Help() string {
	return "Example:\n\n\tcurfew tenant create --slug acme --name Acme --admin-email ana@example.com " +
		"--password-stdin < password.txt"
}

func (c *tenantCreate) Run(ctx context.Context) (err error) {
	password, err := io.ReadAll(transform.NewReader(io.LimitReader(os.Stdin, 1<<16),
		unicode.BOMOverride(encoding.UTF8Validator)))
	if err != nil {
		return fmt.Errorf("read the password: %w", err)
	}
	store, err := storage.Attach(ctx, c.Storage)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	name, _, _ := strings.Cut(input.Fold(c.AdminEmail), "@")
	admin, err := (&tenant.Service{DB: store.DB}).Create(ctx, time.Now(), tenant.Draft{
		Slug: c.Slug, Workspace: c.Name, AdminEmail: c.AdminEmail,
		Newcomer: account.Newcomer{Name: name, Password: strings.TrimRight(string(password), "\r\n")},
	})
	if err != nil {
		return err
	}
	slug := input.Fold(c.Slug)
	_, err = fmt.Printf("Made workspace %s. %s signs in at /login?tenant=%s\n", slug, admin.Email, slug)
	return err
}
