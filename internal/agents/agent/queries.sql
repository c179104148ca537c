-- name: Holder :one
SELECT kind, disabled_at FROM accounts WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR SHARE;

-- name: AddGrants :exec
INSERT INTO agent_session_grants (session_id, grant_id) SELECT @session_id, unnest(@grant_ids::uuid[]) ON CONFLICT
DO NOTHING;

-- name: Follow :exec
-- Other members' sessions hold a group's grant too, hence the account.
INSERT INTO agent_session_grants (session_id, grant_id)
SELECT s.id, @given_id FROM agent_sessions s
WHERE s.account_id = @account_id AND NOT is_over(s.ends_at, s.revoked_at, @now::timestamptz)
  AND (s.id = sqlc.narg(asker_id)
      OR EXISTS (SELECT 1 FROM agent_session_grants g WHERE g.session_id = s.id AND g.grant_id = sqlc.narg(old_id)))
ON CONFLICT DO NOTHING;

-- name: Get :one
SELECT * FROM named_agent_sessions WHERE id = $1;

-- name: Usable :one
SELECT s.* FROM named_agent_sessions s
WHERE s.id = @id AND NOT is_over(s.ends_at, s.revoked_at, @now::timestamptz) AND s.account_disabled_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM confirmations c WHERE c.account_id = s.account_id AND c.ends_at <= @now);

-- name: List :many
SELECT * FROM named_agent_sessions
WHERE tenant_id = @tenant_id AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = sqlc.narg(account_id))
  AND (starts_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY starts_at DESC, id DESC LIMIT sqlc.arg('fetch')::int;

-- name: SessionOfToken :one
SELECT session_id FROM agent_tokens WHERE hash = @hash AND expires_at > @now;

-- name: InsertCall :exec
INSERT INTO agent_calls (id, session_id, at, tool, cluster, target, outcome)
VALUES (@id, @session_id, @at::timestamptz, @tool, @cluster, @target, @outcome);

-- name: Calls :many
SELECT s.name AS agent, c.at, c.tool, c.cluster, c.target, c.outcome
FROM agent_sessions s,
     LATERAL (SELECT * FROM agent_calls WHERE session_id = s.id ORDER BY at DESC, id DESC
         LIMIT sqlc.arg('fetch')::int) c
WHERE s.id = ANY(@session_ids::uuid[])
ORDER BY c.at DESC, c.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: LockSession :exec
SELECT 1 FROM agent_sessions WHERE id = $1 FOR NO KEY UPDATE;

-- name: InsertApproval :one
INSERT INTO agent_approvals (id, session_id, tool, cluster, call_mac, state_mac, stamp,
    changes, status, created_at, expires_at, premises)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'pending', $9, $10, $11) RETURNING *;

-- name: OpenApproval :one
SELECT * FROM agent_approvals WHERE session_id = $1 AND call_mac = $2 AND NOT closed;

-- name: CountPending :one
SELECT count(*) FROM agent_approvals WHERE session_id = @session_id AND status = 'pending' AND expires_at > @now;

-- name: CloseApproval :execrows
-- Only one that is still approved can be used: it may have been withdrawn just now.
UPDATE agent_approvals SET closed = true, status = @status
WHERE id = @id AND NOT closed AND (@status <> 'used' OR status = 'approved');

-- name: Approval :one
SELECT sqlc.embed(p), sqlc.embed(s) FROM agent_approvals p JOIN named_agent_sessions s ON s.id = p.session_id
WHERE p.id = @id AND s.account_id = @account_id;

-- name: PendingApprovals :many
SELECT sqlc.embed(p), sqlc.embed(s) FROM agent_approvals p JOIN named_agent_sessions s ON s.id = p.session_id
WHERE s.account_id = @account_id AND NOT is_over(s.ends_at, s.revoked_at, @now::timestamptz)
  AND p.status = 'pending' AND p.expires_at > @now
ORDER BY p.created_at, p.id LIMIT 50;

-- name: Decide :execrows
UPDATE agent_approvals SET status = $2, expires_at = $3 WHERE id = $1 AND status = @was AND NOT closed;
