-- name: List :many
SELECT * FROM named_invites
WHERE tenant_id = @tenant_id AND accepted_at IS NULL AND withdrawn_at IS NULL
  AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT sqlc.arg('fetch')::int;

-- name: ByHash :one
SELECT * FROM named_invites WHERE hash = $1;

-- name: Lock :exec
SELECT 1 FROM invites WHERE hash = $1 FOR UPDATE;

-- name: Insert :exec
INSERT INTO invites (id, tenant_id, email, role, language, hash, invited_by, created_at, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: WithdrawDead :exec
UPDATE invites i SET withdrawn_at = @now::timestamptz
FROM accounts a
WHERE a.id = i.invited_by AND i.tenant_id = @tenant_id AND i.email = @email AND i.accepted_at IS NULL
  AND i.withdrawn_at IS NULL
  AND (i.expires_at <= @now::timestamptz OR a.role <> 'admin' OR a.disabled_at IS NOT NULL);

-- name: Renew :one
UPDATE invites SET hash = $3, invited_by = $4, expires_at = $5
WHERE tenant_id = $1 AND id = $2 AND accepted_at IS NULL AND withdrawn_at IS NULL RETURNING id;

-- name: Withdraw :one
UPDATE invites SET withdrawn_at = $3 WHERE tenant_id = $1 AND id = $2 AND accepted_at IS NULL AND withdrawn_at IS NULL
RETURNING email, role;

-- name: OpenFor :one
SELECT * FROM named_invites WHERE tenant_id = $1 AND email = $2 AND accepted_at IS NULL AND withdrawn_at IS NULL;

-- name: Accept :one
UPDATE invites SET accepted_at = $2 WHERE id = $1 AND accepted_at IS NULL AND withdrawn_at IS NULL RETURNING id;

-- name: Purge :exec
DELETE FROM invites WHERE expires_at < $1;

-- name: Undelivered :many
-- Of each invitation's latest e-mail. A later attempt that works leaves the state "sent".
SELECT latest.about_id::uuid AS invite_id, latest.problem,
       (latest.state = 'pending')::boolean AS retrying FROM (
    SELECT DISTINCT ON (e.about_id) e.about_id, e.state, e.problem FROM emails e
    WHERE e.about_id = ANY (@ids::uuid[]) ORDER BY e.about_id, e.due_at DESC
) latest WHERE latest.state <> 'sent' AND latest.problem <> '';

-- name: AddGroup :execrows
INSERT INTO invite_groups (tenant_id, invite_id, group_id)
SELECT g.tenant_id, @invite_id, g.id FROM groups g
WHERE g.tenant_id = @tenant_id AND g.id = @group_id AND g.deleted_at IS NULL;

-- name: Groups :many
SELECT ig.invite_id, g.id, g.name FROM invite_groups ig JOIN groups g ON g.id = ig.group_id
WHERE ig.invite_id = ANY (@ids::uuid[]) AND g.deleted_at IS NULL ORDER BY lower(g.name);
