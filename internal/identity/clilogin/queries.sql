-- name: Begin :exec
INSERT INTO terminal_logins (id, challenge, port, user_code, workspace, device, address, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Purge :exec
DELETE FROM terminal_logins WHERE expires_at < $1;

-- name: Waiting :one
-- One that has a code is found by the code alone, so that a link cannot stand in for typing it.
SELECT * FROM terminal_logins
WHERE (user_code = @user_code::text OR id = @id AND user_code IS NULL) AND expires_at > @now
  AND NOT denied AND allowed_by IS NULL;

-- name: Answer :one
UPDATE terminal_logins SET denied = $2, allowed_by = $3, code_hash = $4
WHERE id = $1 AND NOT denied AND allowed_by IS NULL RETURNING id;

-- name: Get :one
SELECT * FROM terminal_logins WHERE id = $1;

-- name: Finish :one
DELETE FROM terminal_logins WHERE id = $1 RETURNING id;

-- name: InsertRefreshToken :exec
INSERT INTO refresh_tokens (hash, sign_in_id) VALUES ($1, $2);

-- name: LockSignIn :one
SELECT s.id, s.tenant_id, s.account_id, a.handle FROM sign_ins s JOIN accounts a ON a.id = s.account_id
WHERE s.id = (SELECT r.sign_in_id FROM refresh_tokens r WHERE r.hash = $1) AND s.ended_at IS NULL
FOR NO KEY UPDATE OF s;

-- name: Spent :one
SELECT spent FROM refresh_tokens WHERE hash = $1;

-- name: SpendOthers :exec
UPDATE refresh_tokens SET spent = true WHERE sign_in_id = $1 AND hash <> $2 AND NOT spent;

-- name: EndSignIn :exec
UPDATE sign_ins SET ended_at = $2 WHERE id = $1;

-- name: MoveTokens :exec
UPDATE tokens SET sign_in_id = @to_id::uuid WHERE sign_in_id = @from_id::uuid AND account_id = @account_id;
