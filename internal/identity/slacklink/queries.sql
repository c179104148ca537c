-- name: Insert :exec
INSERT INTO slack_codes (hash, tenant_id, team_id, user_id, label, expires_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: Look :one
SELECT label FROM slack_codes WHERE hash = $1 AND tenant_id = $2 AND expires_at > $3;

-- name: Spend :one
DELETE FROM slack_codes WHERE hash = $1 AND tenant_id = $2 AND expires_at > $3 RETURNING team_id, user_id, label;

-- name: Purge :exec
DELETE FROM slack_codes WHERE expires_at <= $1;

-- name: HoldAccount :exec
SELECT 1 FROM accounts WHERE id = $1 FOR SHARE;
