-- name: Get :one
SELECT * FROM slack_apps WHERE tenant_id = $1;

-- name: Versions :many
SELECT tenant_id, version, list_at FROM slack_apps;

-- name: Save :exec
INSERT INTO slack_apps (tenant_id, version, tokens, app_token_hash, team_id, team, channel, language, list_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (tenant_id) DO UPDATE
SET version = $2, tokens = $3, app_token_hash = $4, team_id = $5, team = $6, channel = $7, language = $8, list_at = $9,
    listening_at = NULL, failure = '', failed_at = NULL;

-- name: Delete :one
DELETE FROM slack_apps WHERE tenant_id = $1 RETURNING team;

-- name: DeleteIfOtherTeam :exec
DELETE FROM slack_apps WHERE tenant_id = $1 AND team_id <> $2;

-- name: Listening :exec
UPDATE slack_apps SET listening_at = $2 WHERE tenant_id = $1;

-- name: Delivered :exec
UPDATE slack_apps SET delivered_at = $2 WHERE tenant_id = $1;

-- name: Failed :exec
UPDATE slack_apps SET failure = $2, failed_at = $3 WHERE tenant_id = $1;

-- name: ClaimListing :execrows
UPDATE slack_apps SET list_at = @next WHERE tenant_id = @tenant_id AND list_at <= @now::timestamptz;

-- name: CountPeople :one
SELECT count(*) FROM accounts WHERE tenant_id = $1 AND kind = 'person' AND disabled_at IS NULL;

-- name: ReserveCall :one
INSERT INTO slack_rates AS r (tenant_id, name, free_at)
VALUES (@tenant_id, @name, sqlc.arg(now)::timestamptz + sqlc.arg(seconds)::float8 * interval '1 second')
ON CONFLICT (tenant_id, name) DO UPDATE
SET free_at = greatest(r.free_at, sqlc.arg(now)::timestamptz) + sqlc.arg(seconds)::float8 * interval '1 second'
RETURNING free_at;

-- name: DelayCalls :exec
UPDATE slack_rates SET free_at = greatest(free_at, @until::timestamptz) WHERE tenant_id = @tenant_id AND name = @name;

-- name: UserOf :one
SELECT a.email, t.user_id AS linked, known.user_id AS found FROM accounts a
LEFT JOIN slack_links t ON t.account_id = a.id AND t.team_id = @team_id
LEFT JOIN slack_addresses known
       ON known.tenant_id = a.tenant_id AND known.email = a.email AND known.expires_at > @now::timestamptz
WHERE a.id = @account_id;

-- name: SaveAddresses :exec
INSERT INTO slack_addresses (tenant_id, email, user_id, expires_at)
SELECT DISTINCT ON (a.email) a.tenant_id, a.email, listed.user_id, @expires_at::timestamptz
FROM (SELECT unnest(@emails::text[]) AS email, unnest(@user_ids::text[]) AS user_id) listed
JOIN accounts a ON a.tenant_id = @tenant_id AND a.handle = listed.email AND a.deleted_at IS NULL
ON CONFLICT (tenant_id, email) DO UPDATE SET user_id = excluded.user_id, expires_at = excluded.expires_at;

-- name: Queue :exec
INSERT INTO slack_messages (id, tenant_id, key, kind, account_id, channel, about_id, cluster_id, role_id, namespace,
    ends_at, due_at, created_at)
SELECT @id, app.tenant_id, @key, @kind, sqlc.narg(account_id), @channel, sqlc.narg(about_id), @cluster_id, @role_id,
       @namespace, @ends_at, @now, @now
FROM slack_apps app WHERE app.tenant_id = @tenant_id FOR KEY SHARE
ON CONFLICT DO NOTHING;

-- name: Revise :exec
UPDATE slack_messages SET revision = revision + 1
WHERE about_id = @about_id::uuid AND kind = 'request' AND (ts <> '' OR settled < revision);

-- name: DueLanes :many
SELECT DISTINCT tenant_id, lane FROM slack_messages WHERE settled < revision AND due_at <= @now::timestamptz;

-- name: Claim :one
-- A request goes before a crowd of notices.
UPDATE slack_messages SET due_at = @until WHERE id = (
    SELECT m.id FROM slack_messages m
    WHERE m.tenant_id = @tenant_id AND m.lane = @lane AND m.settled < m.revision AND m.due_at <= @now::timestamptz
    ORDER BY m.kind = 'notice', m.due_at, m.ends_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
RETURNING *;

-- name: Settle :exec
UPDATE slack_messages SET settled = $2, channel = $3, ts = $4, attempts = $5, due_at = $6 WHERE id = $1;

-- name: Drop :exec
DELETE FROM slack_messages WHERE id = $1;

-- name: Purge :exec
DELETE FROM slack_messages WHERE created_at < $1;
