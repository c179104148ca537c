-- name: Holder :one
SELECT a.id, a.kind, a.handle, a.disabled_at, t.slug AS tenant_slug, t.token_lifetime_days
FROM accounts a JOIN tenants t ON t.id = a.tenant_id
WHERE a.tenant_id = $1 AND a.id = $2 AND a.deleted_at IS NULL
FOR SHARE OF a;

-- name: Clusters :many
SELECT id, name FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY name;

-- name: Insert :exec
INSERT INTO tokens (id, tenant_id, account_id, cluster_id, hash, created_by, created_at, expires_at, sign_in_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: List :many
SELECT k.id, k.account_id, a.handle AS account, coalesce(c.name, '')::text AS cluster,
    k.created_at, k.expires_at, k.last_used_at
FROM tokens k JOIN accounts a ON a.id = k.account_id LEFT JOIN clusters c ON c.id = k.cluster_id
WHERE k.account_id = @account_id AND k.revoked_at IS NULL AND k.expires_at > @now AND k.sign_in_id IS NULL
  AND (k.created_at, k.id) < (@before::timestamptz, @before_id::uuid)
ORDER BY k.created_at DESC, k.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: Revoke :many
UPDATE tokens k SET revoked_at = @now::timestamptz
WHERE k.account_id = @account_id AND k.revoked_at IS NULL AND (sqlc.narg(id)::uuid IS NULL OR k.id = sqlc.narg(id))
RETURNING k.id, k.sign_in_id, coalesce((SELECT c.name FROM clusters c WHERE c.id = k.cluster_id), '')::text AS cluster;

-- name: EndTerminals :execrows
UPDATE sign_ins s SET ended_at = $2
WHERE s.account_id = $1 AND s.ended_at IS NULL AND EXISTS (SELECT 1 FROM refresh_tokens r WHERE r.sign_in_id = s.id);

-- name: Expiring :many
SELECT k.id, k.account_id, a.handle AS account, coalesce(c.name, '')::text AS cluster,
    k.created_at, k.expires_at, k.last_used_at
FROM accounts a JOIN tokens k ON k.account_id = a.id LEFT JOIN clusters c ON c.id = k.cluster_id
WHERE (a.id = @account_id OR a.owner_id = @account_id) AND k.revoked_at IS NULL
  AND k.expires_at > @now AND k.sign_in_id IS NULL
  AND CASE WHEN a.id = @account_id THEN k.expires_at <= @own_before::timestamptz
      AND k.last_used_at > @used_since::timestamptz
           ELSE k.expires_at <= @bots_before::timestamptz END
ORDER BY k.expires_at, k.id LIMIT 100;
