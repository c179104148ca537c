-- name: Get :one
SELECT * FROM webhooks WHERE tenant_id = $1;

-- name: Lock :one
SELECT * FROM webhooks WHERE tenant_id = $1 FOR UPDATE;

-- name: Set :exec
INSERT INTO webhooks (tenant_id, target, host, language, format) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (tenant_id) DO UPDATE
SET target = excluded.target, host = excluded.host, language = excluded.language, format = excluded.format,
    delivered_at = NULL, failure = '', failed_at = NULL;

-- name: Delete :one
DELETE FROM webhooks WHERE tenant_id = $1 RETURNING host;

-- name: Delivered :exec
UPDATE webhooks SET delivered_at = $2, failure = '', failed_at = NULL WHERE tenant_id = $1;

-- name: Failed :exec
UPDATE webhooks SET failure = $2, failed_at = $3 WHERE tenant_id = $1;
