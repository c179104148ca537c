-- name: LockPerson :one
SELECT id FROM accounts WHERE id = $1 FOR NO KEY UPDATE;

-- name: Held :one
SELECT EXISTS (SELECT 1 FROM authenticators a WHERE a.account_id = @id::uuid AND a.secret IS NOT NULL) AS totp,
       (SELECT count(*) FROM recovery_codes r WHERE r.account_id = @id::uuid)::int AS recovery_codes;

-- name: Authenticator :one
SELECT secret, pending FROM authenticators WHERE account_id = $1;

-- name: Propose :exec
INSERT INTO authenticators (account_id, pending) VALUES ($1, $2)
ON CONFLICT (account_id) DO UPDATE SET pending = excluded.pending;

-- name: Confirm :exec
UPDATE authenticators SET secret = pending, pending = NULL, last_step = $2 WHERE account_id = $1;

-- name: SpendStep :execrows
UPDATE authenticators SET last_step = $2 WHERE account_id = $1 AND last_step < $2;

-- name: DeleteAuthenticator :execrows
DELETE FROM authenticators WHERE account_id = $1;

-- name: AddRecoveryCode :exec
INSERT INTO recovery_codes (account_id, hash) VALUES ($1, $2);

-- name: SpendRecoveryCode :execrows
DELETE FROM recovery_codes WHERE account_id = $1 AND hash = $2;

-- name: DeleteRecoveryCodes :exec
DELETE FROM recovery_codes WHERE account_id = $1;

-- name: Passkeys :many
SELECT id, name, created_at, last_used_at, credential_id FROM passkeys WHERE account_id = $1 ORDER BY created_at, id;

-- name: Passkey :one
SELECT id, tenant_id, account_id, credential FROM passkeys WHERE credential_id = $1;

-- name: AddPasskey :exec
INSERT INTO passkeys (id, tenant_id, account_id, credential_id, credential, name, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: UsePasskey :exec
UPDATE passkeys SET credential = $2, last_used_at = $3 WHERE id = $1;

-- name: DeletePasskeys :execrows
DELETE FROM passkeys WHERE account_id = @account_id AND (sqlc.narg(id)::uuid IS NULL OR id = sqlc.narg(id));

-- name: Holders :many
SELECT a.id FROM accounts a WHERE a.tenant_id = @tenant_id AND a.id = ANY (@ids::uuid[])
  AND (EXISTS (SELECT 1 FROM authenticators t WHERE t.account_id = a.id AND t.secret IS NOT NULL)
       OR EXISTS (SELECT 1 FROM passkeys p WHERE p.account_id = a.id));
