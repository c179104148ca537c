-- name: List :many
SELECT c.id, c.name, c.server, c.context, c.version, c.unverified_tls, c.problem, c.problem_detail, c.checked_at,
       c.credential_expires_at, c.created_at, c.deleted_at, c.namespaces,
       (SELECT count(*) FROM foreign_bindings f WHERE f.cluster_id = c.id) AS foreign_bindings
FROM clusters c
WHERE c.tenant_id = @tenant_id AND c.credential IS NOT NULL AND (sqlc.narg(id)::uuid IS NULL OR c.id = sqlc.narg(id))
ORDER BY c.name;

-- name: Names :many
SELECT name FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY name;

-- name: Insert :exec
INSERT INTO clusters (id, tenant_id, name, created_at, checked_at, credential_version,
    server, context, own_namespace, unverified_tls, version, namespaces)
VALUES (@id, @tenant_id, @name, @now, @now, 0, '', '', '', false, '', '{}');

-- name: SetCredential :exec
UPDATE clusters
SET server = $2, context = $3, credential = $4, credential_expires_at = $5, own_namespace = $6, unverified_tls = $7,
    version = $8, namespaces = $9, checked_at = $10, credential_version = credential_version + 1,
    problem = '', problem_detail = '', fingerprint = $11, withheld = false
WHERE id = $1 AND deleted_at IS NULL;

-- name: SetHealth :exec
UPDATE clusters
SET problem = @problem, problem_detail = @problem_detail, checked_at = @checked_at,
    version = coalesce(nullif(@version::text, ''), version), namespaces = coalesce(@namespaces::text[], namespaces),
    fingerprint = coalesce(nullif(@fingerprint::text, ''), fingerprint)
WHERE id = @id AND credential_version = @credential_version;

-- name: Lock :one
SELECT name, deleted_at FROM clusters WHERE tenant_id = $1 AND id = $2 AND credential IS NOT NULL FOR NO KEY UPDATE;

-- name: Delete :exec
UPDATE clusters SET deleted_at = @now::timestamptz WHERE id = @id;

-- name: Erase :execrows
UPDATE clusters SET credential = NULL WHERE id = $1 AND credential IS NOT NULL;

-- name: WithCredential :many
SELECT id FROM clusters WHERE credential IS NOT NULL;

-- name: ForSync :one
SELECT tenant_id, name, credential_version, deleted_at, fingerprint, withheld
FROM clusters WHERE id = $1 AND credential IS NOT NULL;

-- name: EverNamed :many
SELECT DISTINCT name FROM clusters WHERE tenant_id = $1 ORDER BY name;

-- name: Withhold :exec
-- A new credential_version makes every replica read the cluster again.
UPDATE clusters SET withheld = $3, credential_version = credential_version + 1
WHERE id = $1 AND credential_version = $2 AND withheld <> $3;

-- name: Identity :one
SELECT tenant_id, name, server, fingerprint FROM clusters WHERE id = $1 FOR NO KEY UPDATE;

-- name: NameByFingerprint :one
SELECT name FROM clusters WHERE tenant_id = $1 AND fingerprint = $2 AND deleted_at IS NULL ORDER BY name LIMIT 1;

-- name: LiveGrants :many
SELECT (account || group_name || ' (' || role || ', ' || namespace || ')')::text AS summary FROM named_grants
WHERE cluster_id = @cluster_id AND revoked_at IS NULL AND (ends_at IS NULL OR ends_at > @now::timestamptz)
ORDER BY 1;

-- name: Alerts :many
SELECT id, name, 'expiring'::text AS kind, credential_expires_at::timestamptz AS at FROM clusters
WHERE tenant_id = @tenant_id AND deleted_at IS NULL AND credential_expires_at < @expires_before::timestamptz
ORDER BY at, name;
