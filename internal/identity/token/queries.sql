-- name: Holder :one
SELECT a.id, a.kind, a.role, a.handle, a.disabled_at, t.slug AS tenant_slug, t.token_lifetime_days
FROM accounts a JOIN tenants t ON t.id = a.tenant_id
WHERE a.tenant_id = $1 AND a.id = $2 AND a.deleted_at IS NULL
FOR SHARE OF a;

-- name: LockHolder :one
SELECT handle FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR NO KEY UPDATE;

-- name: Clusters :many
SELECT id, name FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY name;

-- name: List :many
SELECT k.id, k.account_id, a.handle AS account, k.cluster,
    k.created_at, k.expires_at, k.last_used_at
FROM unrevoked_tokens k JOIN accounts a ON a.id = k.account_id
WHERE k.account_id = @account_id AND k.expires_at > @now AND NOT k.short
  AND (k.created_at, k.id) < (@before::timestamptz, @before_id::uuid)
ORDER BY k.created_at DESC, k.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: Expiring :many
SELECT k.id, k.account_id, a.handle AS account, k.cluster,
    k.created_at, k.expires_at, k.last_used_at
FROM accounts a JOIN unrevoked_tokens k ON k.account_id = a.id
WHERE (a.id = @account_id OR a.owner_id = @account_id)
  AND k.expires_at > @now AND NOT k.short
  AND CASE WHEN a.id = @account_id THEN k.expires_at <= @own_before::timestamptz
      AND k.last_used_at > @used_since::timestamptz
           ELSE k.expires_at <= @bots_before::timestamptz END
ORDER BY k.expires_at, k.id LIMIT 100;
