-- name: Insert :one
INSERT INTO accounts (id, tenant_id, kind, email, name, role, password_hash, language,
    time_zone, owner_id, created_by, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING *;

-- name: Get :one
SELECT * FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL;

-- name: GetEvenDeleted :one
SELECT * FROM accounts WHERE tenant_id = $1 AND id = $2;

-- name: ByHandle :one
SELECT * FROM accounts WHERE tenant_id = $1 AND handle = $2 AND deleted_at IS NULL AND NOT pending;

-- name: Lock :one
SELECT * FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR NO KEY UPDATE;

-- name: List :many
SELECT * FROM accounts
WHERE tenant_id = @tenant_id AND deleted_at IS NULL AND NOT pending AND handle > @after
  AND (@search::text = '' OR strpos(searchable(handle || ' ' || name), searchable(@search::text)) > 0)
ORDER BY handle LIMIT sqlc.arg('fetch')::int;

-- name: SetProfile :exec
UPDATE accounts SET name = $2, language = $3, time_zone = $4, email_notifications = $5, request_notifications = $6,
    slack_notifications = $7
WHERE id = $1;

-- name: LockWorkspace :exec
SELECT 1 FROM tenants WHERE id = $1 FOR NO KEY UPDATE;

-- name: HasAdmin :one
SELECT EXISTS (SELECT 1 FROM accounts
    WHERE tenant_id = $1 AND role = 'admin' AND kind = 'person' AND disabled_at IS NULL);

-- name: Update :exec
WITH back AS (
    INSERT INTO account_absences (account_id, since, until)
    SELECT was.id, was.disabled_at, @now::timestamptz FROM accounts was
    WHERE was.id = @id AND was.disabled_at IS NOT NULL AND NOT @disabled::bool
    ON CONFLICT (account_id, since) DO UPDATE SET until = excluded.until
)
UPDATE accounts a
SET role = @role, owner_id = @owner_id, disabled_at = CASE
    WHEN @disabled::bool THEN coalesce(a.disabled_at, @now::timestamptz) END
WHERE a.id = @id;

-- name: SetPassword :exec
UPDATE accounts SET password_hash = $2 WHERE id = $1;

-- name: Delete :exec
UPDATE accounts SET deleted_at = $2, password_hash = '' WHERE id = $1;

-- name: BotsOf :many
SELECT b.* FROM accounts b
WHERE b.tenant_id = @tenant_id AND b.kind = 'bot' AND b.disabled_at IS NULL AND b.id <> @id::uuid
  AND (b.owner_id = @id::uuid OR b.created_by = @id::uuid OR EXISTS (
      SELECT 1 FROM unrevoked_tokens t
      WHERE t.account_id = b.id AND t.created_by = @id::uuid 
          AND t.expires_at > @now::timestamptz))
ORDER BY b.name;

-- name: EverNamed :many
SELECT id FROM accounts WHERE tenant_id = $1 AND handle = $2;

-- name: InsertPending :exec
INSERT INTO accounts (id, tenant_id, kind, email, name, role, password_hash, time_zone, created_by, created_at,
    disabled_at, pending)
VALUES (@id, @tenant_id, 'person', @email, @email, 'member', '', 'UTC', @created_by, @now, @now, true);

-- name: LockPending :one
SELECT id, barred FROM accounts WHERE tenant_id = $1 AND handle = $2 AND deleted_at IS NULL AND pending
FOR NO KEY UPDATE;

-- name: Arrive :one
WITH awaited AS (
    INSERT INTO account_absences (account_id, since, until)
    SELECT was.id, was.disabled_at, @created_at FROM accounts was WHERE was.id = @id
)
UPDATE accounts a SET name = @name, role = @role, password_hash = @password_hash, language = @language,
    time_zone = @time_zone, created_at = @created_at, disabled_at = NULL, pending = false
WHERE a.id = @id RETURNING a.*;

-- name: SetBarred :execrows
UPDATE accounts SET barred = $3 WHERE tenant_id = $1 AND id = $2 AND pending AND barred <> $3;

-- name: SetAddress :exec
UPDATE accounts SET email = $2, name = $3 WHERE id = $1;
