-- name: SetToken :exec
INSERT INTO scim_tokens (tenant_id, hash, created_at) VALUES ($1, $2, $3)
ON CONFLICT (tenant_id) DO UPDATE SET hash = $2, created_at = $3, last_error = '', failed_at = NULL;

-- name: DeleteToken :one
DELETE FROM scim_tokens WHERE tenant_id = $1 RETURNING tenant_id;

-- name: Status :one
SELECT last_call_at, last_error, failed_at FROM scim_tokens WHERE tenant_id = $1;

-- name: Authenticate :one
SELECT s.tenant_id FROM scim_tokens s JOIN tenants t ON t.id = s.tenant_id WHERE s.hash = $1 AND t.slug = $2;

-- name: NoteCall :exec
UPDATE scim_tokens SET last_call_at = @now::timestamptz
WHERE tenant_id = @tenant_id AND coalesce(last_call_at, 'epoch') + interval '10 seconds' < @now::timestamptz;

-- name: NoteError :exec
UPDATE scim_tokens SET last_error = $2, failed_at = $3 WHERE tenant_id = $1;

-- name: LockName :exec
SELECT pg_advisory_xact_lock(hashtextextended('SCIM user ' || (@tenant_id::uuid)::text || sqlc.arg(name)::text, 0));

-- name: Users :many
SELECT a.id, a.email, a.name, a.role, a.created_at, (a.disabled_at IS NULL)::boolean AS enabled, u.attributes,
       coalesce(u.disabled_at = a.disabled_at, false)::boolean AS deactivated, count(*) OVER () AS total
FROM accounts a LEFT JOIN scim_users u ON u.account_id = a.id
WHERE a.tenant_id = @tenant_id AND a.kind = 'person' AND a.deleted_at IS NULL AND NOT a.pending
  AND (sqlc.narg(ids)::uuid[] IS NULL OR a.id = ANY (sqlc.narg(ids)::uuid[]))
ORDER BY a.created_at, a.id OFFSET sqlc.arg(skip)::int LIMIT sqlc.arg(most)::int;

-- name: UsersNamed :many
SELECT u.account_id FROM scim_users u WHERE u.tenant_id = @tenant_id AND u.user_name = @name
UNION
SELECT a.id FROM accounts a WHERE a.tenant_id = @tenant_id AND a.handle = @name AND a.deleted_at IS NULL;

-- name: UsersByExternalID :many
SELECT account_id FROM scim_users WHERE tenant_id = $1 AND external_id = $2;

-- name: SaveUser :exec
INSERT INTO scim_users (account_id, tenant_id, user_name, external_id, attributes, disabled_at)
VALUES (@account_id, @tenant_id, @user_name, @external_id, @attributes,
        (SELECT a.disabled_at FROM accounts a WHERE a.id = @account_id AND @disabled::boolean))
ON CONFLICT (account_id) DO UPDATE SET user_name = excluded.user_name, external_id = excluded.external_id,
    attributes = excluded.attributes, disabled_at = excluded.disabled_at;

-- name: Groups :many
SELECT g.id, g.name, g.created_at, s.external_id, count(*) OVER () AS total
FROM scim_groups s JOIN groups g ON g.id = s.group_id
WHERE s.tenant_id = @tenant_id AND g.deleted_at IS NULL
  AND (sqlc.narg(id)::uuid IS NULL OR g.id = sqlc.narg(id))
  AND (sqlc.narg(name)::text IS NULL OR lower(g.name) = lower(sqlc.narg(name)))
  AND (sqlc.narg(external_id)::text IS NULL OR s.external_id = sqlc.narg(external_id))
  AND (sqlc.narg(member_id)::uuid IS NULL OR EXISTS (SELECT 1 FROM memberships m
      WHERE m.group_id = g.id AND m.account_id = sqlc.narg(member_id) AND m.left_at IS NULL))
ORDER BY g.created_at, g.id OFFSET sqlc.arg(skip)::int LIMIT sqlc.arg(most)::int;

-- name: LockGroup :one
SELECT s.external_id FROM scim_groups s JOIN groups g ON g.id = s.group_id
WHERE s.tenant_id = $1 AND s.group_id = $2 AND g.deleted_at IS NULL FOR UPDATE OF s;

-- name: SaveGroup :exec
INSERT INTO scim_groups (group_id, tenant_id, external_id) VALUES ($1, $2, $3)
ON CONFLICT (group_id) DO UPDATE SET external_id = $3;

-- name: Members :many
SELECT m.account_id, a.email, m.source FROM memberships m JOIN accounts a ON a.id = m.account_id
WHERE m.group_id = $1 AND m.left_at IS NULL AND a.kind = 'person' AND NOT a.pending AND m.source <> 'schedule'
ORDER BY a.email;
