-- name: InsertSignIn :exec
INSERT INTO sign_ins (id, tenant_id, account_id, address, user_agent, created_at, last_seen_at, expires_at, proof,
    lacks_factor)
VALUES (@id, @tenant_id, @account_id, @address, @user_agent, @created_at, @created_at, @expires_at, @proof,
    @lacks_factor);

-- name: FactorAdded :exec
UPDATE sign_ins SET lacks_factor = false, ended_at = CASE WHEN id <> @kept THEN @now::timestamptz END
WHERE account_id = @account_id AND lacks_factor AND ended_at IS NULL;

-- name: RecheckFactor :exec
UPDATE sign_ins s SET lacks_factor = true FROM tenants t
WHERE s.account_id = $1 AND s.ended_at IS NULL AND s.proof = 'password'
  AND t.id = s.tenant_id AND t.require_second_factor <> 'off';

-- name: LiveSignIn :one
SELECT s.id, s.tenant_id, s.account_id, least(s.expires_at, c.ends_at)::timestamptz AS expires_at, s.last_seen_at,
       t.slug AS tenant_slug, t.name AS tenant_name, s.proof, a.role, s.lacks_factor
FROM sign_ins s
JOIN tenants t ON t.id = s.tenant_id
JOIN accounts a ON a.id = s.account_id AND a.disabled_at IS NULL
LEFT JOIN confirmations c ON c.account_id = s.account_id AND s.proof <> 'operator'
WHERE s.id = @id AND s.ended_at IS NULL AND s.expires_at > @now AND (c.ends_at IS NULL OR c.ends_at > @now);

-- name: TouchSignIn :exec
UPDATE sign_ins SET last_seen_at = $2 WHERE id = $1;

-- name: EndSignIn :execrows
UPDATE sign_ins SET ended_at = $3 WHERE id = $1 AND account_id = $2 AND ended_at IS NULL;

-- name: EndSignIns :execrows
-- A terminal's sign-in is one that has refresh tokens.
UPDATE sign_ins s SET ended_at = @now::timestamptz
WHERE s.account_id = ANY (@account_ids::uuid[]) AND s.ended_at IS NULL AND s.proof = ANY (@proofs::text[])
  AND EXISTS (SELECT 1 FROM refresh_tokens r WHERE r.sign_in_id = s.id) = @terminals::boolean;

-- name: InsertToken :exec
INSERT INTO tokens (id, tenant_id, account_id, cluster_id, hash, created_by, created_at, expires_at, sign_in_id,
    trust_id, parent_id, run)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: TokenOrigin :one
SELECT trust_id, run, expires_at FROM tokens WHERE id = $1;

-- name: RevokeTrustTokens :exec
UPDATE tokens SET revoked_at = @now::timestamptz
WHERE account_id = @account_id AND trust_id = @trust_id::uuid AND revoked_at IS NULL;

-- name: LiveAPIToken :one
SELECT k.id, k.tenant_id, k.account_id, k.expires_at, coalesce(k.last_used_at, 'epoch')::timestamptz AS last_seen_at,
       t.slug AS tenant_slug, t.name AS tenant_name, ''::text AS proof, a.role, false AS lacks_factor
FROM tokens k
JOIN tenants t ON t.id = k.tenant_id
JOIN accounts a ON a.id = k.account_id AND a.disabled_at IS NULL
WHERE (k.hash = @hash OR k.id = @id) AND k.cluster_id IS NULL AND k.revoked_at IS NULL AND k.expires_at > @now;

-- name: TouchTokens :exec
-- At most once a minute each, and never waiting for a revoke that holds the row.
UPDATE tokens SET last_used_at = @at::timestamptz
WHERE id IN (SELECT t.id FROM tokens t
             WHERE t.id = ANY (@ids::uuid[])
               AND coalesce(t.last_used_at, '-infinity') + interval '1 minute' <= @at::timestamptz
             FOR NO KEY UPDATE SKIP LOCKED);

-- name: MoveTokens :exec
UPDATE tokens SET sign_in_id = @to_id::uuid WHERE sign_in_id = @from_id::uuid AND account_id = @account_id;

-- name: RevokeTokens :many
-- Expired tokens are revoked too, because a stream outlives its token's expiry. One token takes with it all that it
-- made, and all that those made.
WITH RECURSIVE family AS (
    SELECT t.id FROM tokens t WHERE t.id = sqlc.narg(id)::uuid
    UNION
    SELECT t.id FROM tokens t JOIN family f ON t.parent_id = f.id
)
UPDATE tokens k SET revoked_at = @now::timestamptz
FROM unrevoked_tokens u
WHERE u.id = k.id AND k.account_id = ANY (@account_ids::uuid[]) AND k.revoked_at IS NULL
  AND (sqlc.narg(id)::uuid IS NULL OR k.id IN (SELECT f.id FROM family f))
RETURNING k.id, u.short, u.cluster;

-- name: RevokeOrphanedSessions :many
UPDATE agent_sessions s SET revoked_at = @now::timestamptz
WHERE s.account_id = @account_id AND NOT is_over(s.ends_at, s.revoked_at, @now::timestamptz)
  AND s.parent_token_id IN (SELECT t.id FROM tokens t WHERE t.account_id = @account_id AND t.revoked_at IS NOT NULL)
RETURNING s.id, s.name;

-- name: InsertLink :exec
INSERT INTO password_links (hash, tenant_id, account_id, expires_at, by_operator, made_by)
VALUES ($1, $2, $3, $4, $5, $6);

-- name: SpendLinks :exec
UPDATE password_links SET used_at = @now::timestamptz WHERE account_id = ANY (@account_ids::uuid[]) AND used_at IS NULL;

-- name: DeleteLinks :exec
DELETE FROM password_links
WHERE account_id = ANY (@account_ids::uuid[]) AND used_at IS NULL AND (@operators_too::boolean OR NOT by_operator);

-- name: InsertAgentSession :exec
INSERT INTO agent_sessions (id, tenant_id, account_id, name, mode, secrets, created_by, starts_at, ends_at,
    parent_token_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: TouchAgentSession :exec
UPDATE agent_sessions SET last_used_at = $2 WHERE id = $1;

-- name: RevokeAgentSessions :many
UPDATE agent_sessions SET revoked_at = @now::timestamptz
WHERE account_id = ANY (@account_ids::uuid[]) AND (sqlc.narg(id)::uuid IS NULL OR id = sqlc.narg(id))
  AND NOT is_over(ends_at, revoked_at, @now::timestamptz)
RETURNING id, name;

-- name: InsertAgentToken :exec
INSERT INTO agent_tokens (hash, session_id, expires_at) VALUES ($1, $2, $3);

-- name: InsertRefreshToken :exec
INSERT INTO refresh_tokens (hash, sign_in_id, agent_session_id, client_id, replaces) VALUES ($1, $2, $3, $4, $5);

-- name: RefreshToken :one
SELECT * FROM refresh_tokens WHERE hash = $1;

-- name: LockTerminal :one
SELECT s.id, s.tenant_id, s.account_id, a.handle FROM sign_ins s JOIN accounts a ON a.id = s.account_id
WHERE s.id = (SELECT r.sign_in_id FROM refresh_tokens r WHERE r.hash = $1) AND s.ended_at IS NULL
FOR NO KEY UPDATE OF s;

-- name: SpendRefreshTokens :exec
UPDATE refresh_tokens SET spent = true
WHERE (hash = @replaced OR sign_in_id = sqlc.narg(sign_in_id)) AND hash <> @shown AND NOT spent;

-- name: Purge :exec
WITH links AS (DELETE FROM password_links l WHERE l.expires_at < @before),
     sessions AS (DELETE FROM agent_sessions g WHERE g.ends_at < @sessions_before),
     old_tokens AS (DELETE FROM tokens t WHERE t.expires_at < @before AND t.sign_in_id IS NULL)
DELETE FROM sign_ins s WHERE s.expires_at < @before;

-- name: DropSlackLinks :many
DELETE FROM slack_links WHERE account_id = ANY (@account_ids::uuid[]) RETURNING label;

-- name: InsertSlackLink :exec
INSERT INTO slack_links (account_id, tenant_id, team_id, user_id, label) VALUES ($1, $2, $3, $4, $5);

-- name: SlackLinkOf :one
SELECT label FROM slack_links WHERE account_id = $1;

-- name: LiveSlackLink :one
SELECT s.account_id, a.role, (c.account_id IS NOT NULL)::boolean AS signs_on FROM slack_links s
JOIN slack_apps app ON app.tenant_id = s.tenant_id AND app.team_id = s.team_id
JOIN accounts a ON a.id = s.account_id AND a.disabled_at IS NULL
LEFT JOIN confirmations c ON c.account_id = s.account_id
WHERE s.tenant_id = @tenant_id AND s.user_id = @user_id AND (c.ends_at IS NULL OR c.ends_at > @now);
