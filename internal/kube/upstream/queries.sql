-- name: Credential :one
SELECT credential, credential_version FROM clusters WHERE id = $1 AND credential IS NOT NULL;
