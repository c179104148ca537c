-- name: Insert :exec
INSERT INTO trusts (id, tenant_id, account_id, issuer, audience, claims, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: List :many
SELECT * FROM trusts WHERE account_id = $1 ORDER BY created_at, id;

-- name: Delete :one
DELETE FROM trusts WHERE account_id = $1 AND id = $2 RETURNING issuer;

-- name: LockBot :exec
SELECT 1 FROM accounts WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE;

-- name: StillTrusted :one
SELECT t.id FROM trusts t JOIN accounts a ON a.id = t.account_id WHERE t.id = $1 AND a.disabled_at IS NULL;

-- name: NoteRefusal :exec
INSERT INTO trust_refusals (account_id, at, cause, claim, value) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (account_id) DO UPDATE
SET at = excluded.at, cause = excluded.cause, claim = excluded.claim, value = excluded.value;

-- name: LastRefusal :one
SELECT at, cause, claim, value FROM trust_refusals WHERE account_id = $1;

-- name: All :many
SELECT t.* FROM trusts t JOIN accounts a ON a.id = t.account_id WHERE t.tenant_id = $1 AND a.deleted_at IS NULL;
