-- name: Get :one
SELECT ca_certificate, ca_key FROM install;

-- name: Insert :exec
INSERT INTO install (ca_certificate, ca_key) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: SetPublicURL :exec
UPDATE install SET public_url = $1;

-- name: PublicURL :one
SELECT public_url FROM install;
