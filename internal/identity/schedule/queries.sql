-- name: HoldGroup :one
SELECT name FROM groups WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR SHARE;

-- name: Get :one
SELECT s.* FROM schedules s JOIN groups g ON g.id = s.group_id AND g.deleted_at IS NULL
WHERE s.tenant_id = $1 AND s.group_id = $2;

-- name: Lock :one
SELECT * FROM schedules WHERE group_id = $1 FOR UPDATE;

-- name: Save :one
INSERT INTO schedules (group_id, tenant_id, version, feed, host, schedule_ids, margin_seconds, sync_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (group_id) DO UPDATE
SET version = $3, feed = $4, host = $5, schedule_ids = $6, margin_seconds = $7, sync_at = $8
RETURNING *;

-- name: Delete :one
DELETE FROM schedules WHERE group_id = $1 RETURNING host;

-- name: DeleteOfDeletedGroups :exec
DELETE FROM schedules s USING groups g WHERE g.id = s.group_id AND g.deleted_at IS NOT NULL;

-- name: Claim :one
UPDATE schedules SET sync_at = @next WHERE group_id = (
    SELECT due.group_id FROM schedules due WHERE due.sync_at <= @now::timestamptz
    ORDER BY due.sync_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
RETURNING *;

-- name: Synced :exec
UPDATE schedules
SET synced_at = $2, unmatched = $3, empty_ids = $4, problem = '', problem_detail = '', failing_since = NULL,
    alerted = false
WHERE group_id = $1;

-- name: Failed :exec
UPDATE schedules SET problem = $2, problem_detail = $3, failing_since = $4, alerted = $5 WHERE group_id = $1;

-- name: People :many
SELECT id, handle FROM accounts
WHERE tenant_id = @tenant_id AND handle = ANY (@handles::text[]) AND kind = 'person' AND disabled_at IS NULL;

-- name: DropShifts :exec
DELETE FROM shifts WHERE group_id = $1;

-- name: AddShifts :exec
INSERT INTO shifts (tenant_id, group_id, account_id, starts_at, ends_at)
SELECT @tenant_id, @group_id, unnest(@account_ids::uuid[]), unnest(@starts::timestamptz[]), unnest(@ends::timestamptz[]);

-- name: Shifts :many
SELECT s.account_id, a.handle AS account, s.starts_at, s.ends_at FROM shifts s JOIN accounts a ON a.id = s.account_id
WHERE s.group_id = @group_id AND s.ends_at > @now AND s.starts_at < @until ORDER BY s.starts_at, a.handle;

-- name: NextShifts :many
SELECT DISTINCT ON (s.account_id) s.account_id, s.starts_at, s.ends_at
FROM shifts s JOIN accounts a ON a.id = s.account_id AND a.deleted_at IS NULL
WHERE s.group_id = @group_id AND s.ends_at > @now ORDER BY s.account_id, s.starts_at;

-- name: Kept :many
SELECT account_id FROM memberships WHERE group_id = $1 AND left_at IS NULL AND source = 'schedule' ORDER BY account_id;

-- name: Behind :many
-- The groups in which someone has a shift to come and no membership.
SELECT DISTINCT s.tenant_id, s.group_id FROM shifts s
JOIN accounts a ON a.id = s.account_id AND a.deleted_at IS NULL
JOIN groups g ON g.id = s.group_id AND g.deleted_at IS NULL
WHERE s.ends_at > @now AND NOT EXISTS (
    SELECT 1 FROM memberships m WHERE m.group_id = s.group_id AND m.account_id = s.account_id AND m.left_at IS NULL);
