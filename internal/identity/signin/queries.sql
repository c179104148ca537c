-- name: Password :one
SELECT id, password_hash FROM accounts
WHERE tenant_id = $1 AND handle = $2 AND kind = 'person' AND deleted_at IS NULL AND disabled_at IS NULL;

-- name: HoldPassword :one
SELECT password_hash FROM accounts WHERE id = $1 AND kind = 'person' AND disabled_at IS NULL FOR SHARE;

-- name: SetPassword :exec
UPDATE accounts SET password_hash = $2 WHERE id = $1;

-- name: Insert :exec
INSERT INTO sign_ins (id, tenant_id, account_id, address, user_agent, created_at, last_seen_at, expires_at, proof)
VALUES (@id, @tenant_id, @account_id, @address, @user_agent, @created_at, @created_at, @expires_at, @proof);

-- name: Live :one
SELECT s.id, s.tenant_id, s.account_id, least(s.expires_at, c.ends_at)::timestamptz AS expires_at, s.last_seen_at,
       t.slug AS tenant_slug, t.name AS tenant_name, s.proof
FROM sign_ins s JOIN tenants t ON t.id = s.tenant_id
LEFT JOIN confirmations c ON c.account_id = s.account_id AND s.proof <> 'operator'
WHERE s.id = @id AND s.ended_at IS NULL AND s.expires_at > @now AND (c.ends_at IS NULL OR c.ends_at > @now);

-- name: HoldSignOn :one
SELECT required_at FROM sso_providers WHERE tenant_id = $1 FOR SHARE;

-- name: Lapsed :one
SELECT EXISTS (SELECT 1 FROM confirmations WHERE account_id = $1 AND ends_at <= $2);

-- name: LiveAPIToken :one
SELECT k.id, k.tenant_id, k.account_id, k.expires_at, coalesce(k.last_used_at, 'epoch')::timestamptz AS last_seen_at,
       t.slug AS tenant_slug, t.name AS tenant_name, ''::text AS proof
FROM tokens k JOIN tenants t ON t.id = k.tenant_id
WHERE k.hash = @hash AND k.cluster_id IS NULL AND k.revoked_at IS NULL AND k.expires_at > @now;

-- name: Touch :exec
UPDATE sign_ins SET last_seen_at = $2 WHERE id = $1;

-- name: TouchToken :exec
UPDATE tokens SET last_used_at = $2 WHERE id = $1;

-- name: List :many
SELECT id, address, user_agent, created_at, last_seen_at, expires_at FROM sign_ins
WHERE account_id = @account_id AND ended_at IS NULL AND expires_at > @now
  AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT sqlc.arg('fetch')::int;

-- name: End :one
UPDATE sign_ins SET ended_at = $3 WHERE id = $1 AND account_id = $2 AND ended_at IS NULL RETURNING id;

-- name: EndAll :exec
WITH spent AS (UPDATE password_links l SET used_at = @now::timestamptz
    WHERE l.account_id = @account_id AND l.used_at IS NULL),
     agents AS (UPDATE agent_sessions g SET revoked_at = @now::timestamptz
                WHERE g.account_id = @account_id AND g.revoked_at IS NULL AND g.ends_at > @now::timestamptz)
UPDATE sign_ins s SET ended_at = @now::timestamptz WHERE s.account_id = @account_id AND s.ended_at IS NULL;

-- name: InsertLink :exec
INSERT INTO password_links (hash, tenant_id, account_id, expires_at, by_operator, made_by)
VALUES ($1, $2, $3, $4, $5, $6);

-- name: Link :one
SELECT l.tenant_id, l.account_id, l.expires_at, l.used_at, l.by_operator,
       EXISTS (SELECT 1 FROM accounts a
           WHERE a.id = l.made_by AND (a.role <> 'admin' OR a.disabled_at IS NOT NULL)) AS withdrawn
FROM password_links l WHERE l.hash = $1 FOR UPDATE;
