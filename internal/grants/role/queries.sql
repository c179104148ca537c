-- name: Insert :exec
INSERT INTO roles (id, tenant_id, name, cluster_role, built_in, created_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: List :many
SELECT roles.id, name, cluster_role, built_in, (SELECT count(*) FROM live_rules l WHERE l.role_id = roles.id) AS rules
FROM roles WHERE roles.tenant_id = $1 AND roles.deleted_at IS NULL
ORDER BY built_in DESC, CASE WHEN built_in THEN roles.id END, name;

-- name: Delete :one
UPDATE roles SET deleted_at = $3 WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL RETURNING name, built_in;

