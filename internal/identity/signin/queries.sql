-- name: Password :one
SELECT id, password_hash FROM accounts
WHERE tenant_id = $1 AND handle = $2 AND kind = 'person' AND deleted_at IS NULL AND disabled_at IS NULL;

-- name: HoldPassword :one
SELECT password_hash FROM accounts WHERE id = $1 AND kind = 'person' AND disabled_at IS NULL FOR SHARE;

-- name: HoldSignOn :one
SELECT required_at FROM sso_providers WHERE tenant_id = $1 FOR SHARE;

-- name: Lapsed :one
SELECT EXISTS (SELECT 1 FROM confirmations WHERE account_id = $1 AND ends_at <= $2);

-- name: List :many
SELECT id, address, user_agent, created_at, last_seen_at, expires_at FROM sign_ins
WHERE account_id = @account_id AND ended_at IS NULL AND expires_at > @now
  AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT sqlc.arg('fetch')::int;

-- name: Link :one
SELECT l.tenant_id, l.account_id, l.expires_at, l.used_at, l.by_operator,
       EXISTS (SELECT 1 FROM accounts a
           WHERE a.id = l.made_by AND (a.role <> 'admin' OR a.disabled_at IS NOT NULL)) AS withdrawn
FROM password_links l WHERE l.hash = $1 FOR UPDATE;

-- name: WorkspacesOf :many
-- Those that let the address sign in with a password, oldest first.
SELECT t.slug FROM tenants t JOIN accounts a ON a.tenant_id = t.id
WHERE a.handle = $1 AND a.kind = 'person' AND a.deleted_at IS NULL AND a.disabled_at IS NULL AND a.password_hash <> ''
  AND NOT EXISTS (SELECT 1 FROM sso_providers p WHERE p.tenant_id = t.id AND p.required_at IS NOT NULL)
ORDER BY t.created_at, t.id LIMIT 5;
