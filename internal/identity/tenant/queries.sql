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

-- name: IDs :many
SELECT id FROM tenants;

-- name: Holds :many
SELECT h.*, (to_jsonb(t)->>h.setting)::int AS days FROM retention_holds h JOIN tenants t ON t.id = h.tenant_id
WHERE h.tenant_id = $1 AND h.until > $2 ORDER BY h.setting;

-- name: Hold :exec
-- Lowering again keeps as much as before, and starts the wait afresh.
INSERT INTO retention_holds AS h (tenant_id, setting, keeps_days, until, lowered_by)
VALUES (@tenant_id, @setting, @keeps_days, @until, @lowered_by)
ON CONFLICT (tenant_id, setting) DO UPDATE
SET keeps_days = CASE WHEN h.until > @now::timestamptz THEN h.keeps_days ELSE excluded.keeps_days END,
    until = excluded.until, lowered_by = excluded.lowered_by;

-- name: Release :exec
DELETE FROM retention_holds WHERE tenant_id = $1 AND setting = $2 AND keeps_days <= $3;

-- name: Overseers :many
SELECT id FROM accounts
WHERE tenant_id = $1 AND role IN ('admin', 'auditor') AND kind = 'person' AND disabled_at IS NULL;
