-- name: Insert :one
INSERT INTO accounts (id, tenant_id, kind, email, name, role, password_hash, language,
    time_zone, owner_id, created_by, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING *;

-- name: Get :one
SELECT * FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL;

-- name: ByHandle :one
SELECT * FROM accounts WHERE tenant_id = $1 AND handle = $2 AND deleted_at IS NULL;

-- name: Lock :one
SELECT * FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR NO KEY UPDATE;

-- name: List :many
SELECT * FROM accounts
WHERE tenant_id = @tenant_id AND deleted_at IS NULL AND handle > @after
  AND (strpos(handle, @search::text) > 0 OR strpos(lower(name), @search::text) > 0)
ORDER BY handle LIMIT sqlc.arg('fetch')::int;

-- name: SetProfile :exec
UPDATE accounts SET name = $2, language = $3, time_zone = $4, email_notifications = $5, request_notifications = $6
WHERE id = $1;

-- name: LockWorkspace :exec
SELECT 1 FROM tenants WHERE id = $1 FOR NO KEY UPDATE;

-- name: HasAdmin :one
SELECT EXISTS (SELECT 1 FROM accounts
    WHERE tenant_id = $1 AND role = 'admin' AND kind = 'person' AND disabled_at IS NULL);

-- name: Update :exec
UPDATE accounts
SET role = @role, owner_id = @owner_id, disabled_at = CASE
    WHEN @disabled::bool THEN coalesce(disabled_at, @now::timestamptz) END
WHERE id = @id;

-- name: EndCredentials :exec
WITH signed_out AS (UPDATE sign_ins s SET ended_at = @now::timestamptz
    WHERE s.account_id = @account_id AND s.ended_at IS NULL),
     agents AS (UPDATE agent_sessions g SET revoked_at = @now::timestamptz
                WHERE g.account_id = @account_id AND g.revoked_at IS NULL AND g.ends_at > @now::timestamptz),
     unlinked AS (DELETE FROM password_links l WHERE l.account_id = @account_id AND l.used_at IS NULL)
UPDATE tokens t SET revoked_at = @now::timestamptz WHERE t.account_id = @account_id AND t.revoked_at IS NULL;

-- name: Delete :exec
WITH deleted AS (UPDATE accounts a SET deleted_at = @now::timestamptz, password_hash = '' WHERE a.id = @id)
UPDATE memberships m SET left_at = @now::timestamptz, removed_by = @removed_by
WHERE m.account_id = @id AND m.left_at IS NULL;

-- name: BotsOf :many
SELECT b.* FROM accounts b
WHERE b.tenant_id = @tenant_id AND b.kind = 'bot' AND b.disabled_at IS NULL AND b.id <> @id::uuid
  AND (b.owner_id = @id::uuid OR b.created_by = @id::uuid OR EXISTS (
      SELECT 1 FROM tokens t
      WHERE t.account_id = b.id AND t.created_by = @id::uuid AND t.revoked_at IS NULL
          AND t.expires_at > @now::timestamptz))
ORDER BY b.name;

-- name: EverNamed :one
SELECT id FROM accounts WHERE tenant_id = $1 AND handle = $2 ORDER BY created_at DESC LIMIT 1;
