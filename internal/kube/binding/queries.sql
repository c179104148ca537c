-- name: Cluster :one
SELECT c.id, c.tenant_id, t.slug AS tenant_slug, c.name, c.own_namespace, c.credential_version, c.ceiling, c.withheld,
       protected_of(c.protected_namespaces, c.own_namespace)::text[] AS protected
FROM clusters c JOIN tenants t ON t.id = c.tenant_id
WHERE c.id = $1;

-- name: Needs :many
SELECT n.role_id, n.namespace, r.name AS role, r.cluster_role, coalesce(b.reached, '{}')::text[] AS reached,
       coalesce(b.problem, 'pending')::text AS problem, coalesce(b.detail, '')::text AS detail
FROM (SELECT DISTINCT g.role_id, g.namespace FROM grant_reach gr JOIN grants g ON g.id = gr.grant_id
      WHERE gr.cluster_id = @cluster_id AND gr.left_at IS NULL
        AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
      UNION -- clean-up acts as the group of a grant that is over
      SELECT g.role_id, g.namespace FROM pending_cleanups o JOIN grants g ON g.id = o.grant_id
      WHERE o.cluster_id = @cluster_id) n
JOIN roles r ON r.id = n.role_id
LEFT JOIN bindings b
       ON b.cluster_id = @cluster_id AND b.role_id = n.role_id AND scope_key(b.namespace) = scope_key(n.namespace)
ORDER BY n.role_id, n.namespace;

-- name: Followed :many
SELECT DISTINCT gr.cluster_id FROM grant_reach gr
WHERE gr.left_at IS NULL AND gr.grant_id = ANY (ARRAY(
    SELECT g.id FROM grants g
    WHERE NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
      AND (g.cluster_selector <> '' OR g.namespace ~ ',|.[*]|[*].')));

-- name: SaveState :exec
INSERT INTO bindings (tenant_id, cluster_id, role_id, namespace, problem, detail, reached)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (cluster_id, role_id, scope_key(namespace))
DO UPDATE SET problem = excluded.problem, detail = excluded.detail, reached = excluded.reached;

-- name: ForgetUnneeded :exec
DELETE FROM bindings b WHERE b.cluster_id = @cluster_id AND NOT EXISTS (
    SELECT 1 FROM grant_reach gr JOIN grants g ON g.id = gr.grant_id
    WHERE gr.cluster_id = @cluster_id AND gr.left_at IS NULL AND g.role_id = b.role_id AND g.namespace = b.namespace
      AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz));

-- name: Foreign :many
SELECT namespace, name, subject, role_ref, found_at FROM foreign_bindings WHERE cluster_id = $1
ORDER BY namespace, name, subject;

-- name: SaveForeign :execrows
INSERT INTO foreign_bindings (tenant_id, cluster_id, namespace, name, subject, role_ref, found_at)
VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING;

-- name: ForgetForeign :exec
DELETE FROM foreign_bindings WHERE cluster_id = $1 AND namespace = $2 AND name = $3 AND subject = $4 AND role_ref = $5;

-- name: Forget :exec
WITH states AS (DELETE FROM bindings b WHERE b.cluster_id = $1)
DELETE FROM foreign_bindings f WHERE f.cluster_id = $1;
