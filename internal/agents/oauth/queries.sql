-- name: InsertClient :exec
INSERT INTO oauth_clients (id, name, redirect_uris, keep_until) VALUES ($1, $2, $3, $4);

-- name: Client :one
SELECT name, redirect_uris FROM oauth_clients WHERE id = $1;

-- name: KeepClient :exec
UPDATE oauth_clients SET keep_until = $2 WHERE id = $1;

-- name: PurgeClients :exec
DELETE FROM oauth_clients WHERE keep_until < $1;

-- name: InsertCode :exec
INSERT INTO oauth_tickets (hash, kind, client_id, session_id, redirect_uri, challenge, created_at)
VALUES ($1, 'code', $2, $3, $4, $5, $6);

-- name: LockCode :one
SELECT * FROM oauth_tickets WHERE hash = $1 AND kind = 'code' FOR UPDATE;

-- name: UseCode :exec
UPDATE oauth_tickets SET used_at = $2 WHERE hash = $1;
