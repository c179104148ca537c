-- name: Insert :exec
INSERT INTO roles (id, tenant_id, name, cluster_role, built_in, created_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: List :many
SELECT id, name, cluster_role, built_in FROM roles WHERE tenant_id = $1 AND deleted_at IS NULL
ORDER BY built_in DESC, CASE WHEN built_in THEN id END, name;

-- name: Delete :one
UPDATE roles SET deleted_at = $3 WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL RETURNING name, built_in;
