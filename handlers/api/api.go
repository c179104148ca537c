// Package api is the JSON API. Each file adds one subject's routes, which call the same functions as its pages.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/buildinfo"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// API registers routes and describes them at /openapi.json.
type API struct {
	huma    huma.API
	db      *postgres.DB
	signIns *signin.Service
	log     *slog.Logger
	now     func() time.Time
}

// huma takes its error constructor from a package variable.
var useProblems = sync.OnceFunc(func() { huma.NewError = fromHuma })

// New makes an API with no routes yet.
func New(
	e *echo.Echo, publicURL string, db *postgres.DB, signIns *signin.Service, log *slog.Logger, now func() time.Time,
) *API {
	useProblems()
	config := huma.DefaultConfig("Curfew", buildinfo.Version())
	config.CreateHooks, config.DocsPath, config.SchemasPath, config.OpenAPIPath = nil, "", "", ""
	config.Formats = map[string]huma.Format{
		echo.MIMEApplicationJSON: {Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: input.UnmarshalJSON},
	}
	config.Formats["json"] = config.Formats[echo.MIMEApplicationJSON] // for types that end in +json
	config.Servers = []*huma.Server{{URL: publicURL}}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[uuid.UUID](), reflect.TypeFor[uuidSchema]())
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer", Description: "A JWT from POST /auth/login, or a bot's API token"},
	}
	a := &API{huma: humaecho.NewV4(e, config), db: db, signIns: signIns, log: log, now: now}
	description := sync.OnceValues(a.huma.OpenAPI().MarshalJSON)
	e.GET("/openapi.json", func(c echo.Context) error {
		body, err := description()
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, body)
	})
	return a
}

// schemaName puts the subject in front, since several have a type named Draft.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, subject := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	if t.PkgPath() == "" || subject == "api" || strings.HasPrefix(strings.ToLower(name), subject) {
		return name
	}
	return strings.ToUpper(subject[:1]) + subject[1:] + name
}

type uuidSchema struct{}

func (uuidSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "uuid"}
}

// route adds an operation. Its caller is judged before the body is read, again after it, and when a change commits.
func route[In, Out any](a *API, op operation, handle func(context.Context, call, *In) (*Out, error)) {
	op.Middlewares = append(huma.Middlewares{a.admit(op)}, op.Middlewares...)
	if op.audience != anyone {
		op.Security = []map[string][]string{{"bearer": {}}}
	}
	huma.Register(a.huma, op.Operation, func(ctx context.Context, in *In) (*Out, error) {
		c := ctx.Value(callKey{}).(call)
		c.Now = a.now() // after the body, which a client may be slow to send
		if op.audience != anyone {
			ctx = postgres.WithConnQuota(ctx, c.TenantID, c.ID, op.Method != http.MethodGet)
		}
		if op.audience != anyone && op.Method != http.MethodGet {
			ctx = credential.WithReauthorization(ctx, c.Actor, a.now)
			if err := credential.Reauthorize(ctx, a.db); err != nil {
				return nil, a.problem(ctx, err)
			}
		}
		out, err := handle(ctx, c, in)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return out, nil
	})
}
