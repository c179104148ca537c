-- name: Get :one
-- As JSON, so that a new setting needs no new query.
SELECT to_jsonb(t) FROM tenants t WHERE id = $1;

-- name: Lock :one
SELECT to_jsonb(t) FROM tenants t WHERE id = $1 FOR NO KEY UPDATE;

-- name: BySlug :one
SELECT to_jsonb(t) FROM tenants t WHERE slug = @slug::text OR @slug::text = '' ORDER BY created_at, id LIMIT 1;

-- name: Any :one
SELECT EXISTS (SELECT 1 FROM tenants);

-- name: LockInstall :exec
SELECT 1 FROM install FOR UPDATE;

-- name: Insert :exec
INSERT INTO tenants (id, slug, name, created_at) VALUES ($1, $2, $3, $4);
