-- name: Begin :exec
INSERT INTO terminal_logins (id, challenge, port, user_code, workspace, device, address, expires_at, reauthenticate)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: Purge :exec
DELETE FROM terminal_logins WHERE expires_at < $1;

-- name: Waiting :one
-- One that has a code is found by the code alone, so that a link cannot stand in for typing it.
SELECT * FROM terminal_logins
WHERE (user_code = @user_code::text OR id = @id AND user_code IS NULL) AND expires_at > @now
  AND NOT denied AND allowed_by IS NULL;

-- name: Answer :one
UPDATE terminal_logins SET denied = $2, allowed_by = $3, code_hash = $4, proved_until = $5
WHERE id = $1 AND NOT denied AND allowed_by IS NULL RETURNING id;

-- name: Get :one
SELECT * FROM terminal_logins WHERE id = $1;

-- name: Finish :one
DELETE FROM terminal_logins WHERE id = $1 RETURNING id;
