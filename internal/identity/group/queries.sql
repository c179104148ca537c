-- name: List :many
SELECT g.id, g.name, g.created_at, (SELECT count(*) FROM memberships m
    WHERE m.group_id = g.id AND m.left_at IS NULL) AS member_count
FROM groups g WHERE g.tenant_id = @tenant_id AND g.deleted_at IS NULL AND lower(g.name) > lower(@after::text)
ORDER BY lower(g.name) LIMIT sqlc.arg('fetch')::int;

-- name: Find :one
SELECT g.id, g.name, g.created_at, (SELECT count(*) FROM memberships m
    WHERE m.group_id = g.id AND m.left_at IS NULL) AS member_count
FROM groups g WHERE g.tenant_id = @tenant_id AND g.deleted_at IS NULL
  AND (g.id = @id OR lower(g.name) = lower(@name::text));

-- name: Insert :exec
INSERT INTO groups (id, tenant_id, name, created_at) VALUES ($1, $2, $3, $4);

-- name: Delete :one
UPDATE groups SET deleted_at = $3 WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL RETURNING name;

-- name: Empty :exec
UPDATE memberships SET left_at = $2, removed_by = $3 WHERE group_id = $1 AND left_at IS NULL;

-- name: Members :many
SELECT m.account_id, a.handle AS account, a.name, m.joined_at, coalesce(author.handle, 'curfew')::text AS added_by,
       m.waiting, m.ends_at, keeping_source(m.source, m.tenant_id)::text AS source, a.pending
FROM memberships m JOIN accounts a ON a.id = m.account_id LEFT JOIN accounts author ON author.id = m.added_by
WHERE m.group_id = @group_id AND m.left_at IS NULL AND a.handle > @after
ORDER BY a.handle LIMIT sqlc.arg('fetch')::int;

-- name: Of :many
SELECT g.id, g.name, m.waiting, m.waits_until, m.ends_at FROM memberships m JOIN groups g ON g.id = m.group_id
WHERE m.tenant_id = $1 AND m.account_id = $2 AND m.left_at IS NULL ORDER BY lower(g.name);

-- name: Hold :one
SELECT g.name, a.handle FROM groups g JOIN accounts a ON a.tenant_id = g.tenant_id
WHERE g.tenant_id = @tenant_id AND g.id = @group_id AND a.id = @account_id AND g.deleted_at IS NULL
  AND a.deleted_at IS NULL
FOR SHARE;

-- name: Join :execrows
INSERT INTO memberships (id, tenant_id, group_id, account_id, joined_at, added_by, waits_until, waiting, ends_at, source)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING;

-- name: TakeOver :exec
UPDATE memberships SET source = $2, added_by = $3 WHERE id = $1;

-- name: Current :one
SELECT id, waits_until, ends_at, keeping_source(source, tenant_id)::text AS source FROM memberships
WHERE group_id = $1 AND account_id = $2 AND left_at IS NULL FOR NO KEY UPDATE;

-- name: SetTerm :exec
UPDATE memberships
SET joined_at = coalesce(sqlc.narg(joined_at), joined_at), ends_at = @ends_at,
    waits_until = CASE WHEN sqlc.narg(joined_at)::timestamptz IS NULL THEN waits_until ELSE @waits_until END,
    waiting = @waiting
WHERE id = @id;

-- name: Begin :exec
UPDATE memberships SET waiting = false WHERE waiting AND left_at IS NULL AND waits_until <= @now::timestamptz;

-- name: Lapsed :many
SELECT tenant_id, group_id, account_id FROM memberships WHERE left_at IS NULL AND ends_at <= @now::timestamptz
LIMIT 500;

-- name: Leave :one
UPDATE memberships SET left_at = $3, removed_by = $4 WHERE group_id = $1 AND account_id = $2 AND left_at IS NULL
RETURNING id;

-- name: LeaveAll :exec
UPDATE memberships SET left_at = $2, removed_by = $3 WHERE account_id = $1 AND left_at IS NULL;

-- name: Rename :one
UPDATE groups g SET name = @name FROM groups was
WHERE g.tenant_id = @tenant_id AND g.id = @id AND g.deleted_at IS NULL AND was.id = g.id RETURNING was.name;

-- name: Lock :one
SELECT name FROM groups WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR NO KEY UPDATE;

-- name: Owners :many
SELECT a.id, a.handle FROM group_owners o JOIN accounts a ON a.id = o.account_id
WHERE o.group_id = $1 AND a.deleted_at IS NULL ORDER BY a.handle;

-- name: Accounts :many
SELECT id, handle FROM accounts
WHERE tenant_id = @tenant_id AND id = ANY (@ids::uuid[]) AND deleted_at IS NULL ORDER BY handle;

-- name: SetOwners :exec
WITH former AS (DELETE FROM group_owners o WHERE o.group_id = @group_id AND o.account_id <> ALL (@ids::uuid[]))
INSERT INTO group_owners (tenant_id, group_id, account_id) SELECT @tenant_id, @group_id, unnest(@ids::uuid[])
ON CONFLICT DO NOTHING;

-- name: Owned :many
SELECT g.id, g.name FROM group_owners o JOIN groups g ON g.id = o.group_id
WHERE o.account_id = $1 AND g.deleted_at IS NULL ORDER BY lower(g.name);
