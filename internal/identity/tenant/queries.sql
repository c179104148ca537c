-- name: Get :one
SELECT * FROM tenants WHERE id = $1;

-- name: Lock :one
SELECT * FROM tenants WHERE id = $1 FOR NO KEY UPDATE;

-- name: BySlug :one
SELECT * FROM tenants WHERE slug = @slug::text OR @slug::text = '' ORDER BY created_at, id LIMIT 1;

-- name: Any :one
SELECT EXISTS (SELECT 1 FROM tenants);

-- name: LockInstall :exec
SELECT 1 FROM install FOR UPDATE;

-- name: Insert :exec
INSERT INTO tenants (id, slug, name, created_at) VALUES ($1, $2, $3, $4);

-- name: Configure :exec
UPDATE tenants SET name = $2, token_lifetime_days = $3, audit_retention_days = $4,
    shell_notices = $5, max_request_days = $6 WHERE id = $1;
