-- name: List :many
SELECT c.id, c.name, c.server, c.context, c.version, c.unverified_tls, c.problem, c.problem_detail, c.checked_at,
       c.credential_expires_at, c.created_at, c.deleted_at, c.namespaces, c.ceiling, c.connector_refusal,
       c.labels, protected_of(c.protected_namespaces, c.own_namespace)::text[] AS protected,
       c.down_since, (c.credential = '')::boolean AS through_connector,
       (c.next_connector_token IS NOT NULL)::boolean AS token_waiting,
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
    problem = '', problem_detail = '', fingerprint = $11, withheld = false, ceiling = NULL,
    connector_token = NULL, next_connector_token = NULL, connector_refusal = NULL, offered_fingerprint = ''
WHERE id = $1 AND deleted_at IS NULL;

-- name: SetHealth :execrows
UPDATE clusters
SET problem = @problem, problem_detail = @problem_detail, checked_at = @checked_at,
    version = coalesce(nullif(@version::text, ''), version), namespaces = coalesce(@namespaces::text[], namespaces),
    fingerprint = coalesce(nullif(fingerprint, ''), @fingerprint::text)
WHERE id = @id AND credential_version = @credential_version;

-- name: Lock :one
SELECT name, deleted_at, (credential = '' AND connector_token IS NULL)::boolean AS never_connected
FROM clusters WHERE tenant_id = $1 AND id = $2 AND credential IS NOT NULL FOR NO KEY UPDATE;

-- name: Delete :exec
UPDATE clusters SET deleted_at = @now::timestamptz WHERE id = @id;

-- name: Erase :execrows
UPDATE clusters SET credential = NULL, connector_token = NULL, next_connector_token = NULL
WHERE id = $1 AND credential IS NOT NULL;

-- name: WithCredential :many
SELECT id FROM clusters WHERE credential IS NOT NULL;

-- name: ForSync :one
SELECT tenant_id, name, credential_version, deleted_at, fingerprint, withheld, ceiling
FROM clusters WHERE id = $1 AND credential IS NOT NULL;

-- name: EverNamed :many
SELECT DISTINCT name FROM clusters WHERE tenant_id = $1 ORDER BY name;

-- name: Withhold :exec
-- A new credential_version makes every replica read the cluster again.
UPDATE clusters SET withheld = $2, credential_version = credential_version + 1 WHERE id = $1 AND withheld <> $2;

-- name: Identity :one
SELECT tenant_id, name, server, fingerprint FROM clusters WHERE id = $1 FOR NO KEY UPDATE;

-- name: NameByFingerprint :one
SELECT name FROM clusters WHERE tenant_id = $1 AND fingerprint = $2 AND deleted_at IS NULL ORDER BY name LIMIT 1;

-- name: LiveGrants :many
SELECT (account || group_name || ' (' || role || ', ' || namespace || ')')::text AS summary FROM named_grants
WHERE id IN (SELECT r.grant_id FROM grant_reach r WHERE r.cluster_id = @cluster_id AND r.left_at IS NULL)
  AND NOT is_over(ends_at, revoked_at, @now::timestamptz)
ORDER BY 1;

-- name: Alerts :many
WITH own AS (
    SELECT c.id, c.name, c.credential_expires_at, c.down_since, c.down_announced, c.back_at FROM clusters c
    WHERE c.tenant_id = @tenant_id AND c.deleted_at IS NULL)
SELECT id, name, 'expiring'::text AS kind, credential_expires_at::timestamptz AS at FROM own
WHERE credential_expires_at < @expires_before::timestamptz
UNION ALL SELECT id, name, 'unreachable', down_since FROM own WHERE down_announced
UNION ALL SELECT id, name, 'reachable', back_at FROM own WHERE NOT down_announced AND back_at > @back_after::timestamptz
ORDER BY at, name;

-- name: Ceilings :many
SELECT name, ceiling FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY name;

-- name: AwaitConnector :exec
UPDATE clusters SET credential = '', problem = 'connector' WHERE id = $1;

-- name: SetNextToken :exec
UPDATE clusters SET next_connector_token = $2, connector_refusal = NULL, offered_fingerprint = '' WHERE id = $1;

-- name: ByToken :one
SELECT id, (next_connector_token IS NOT DISTINCT FROM @hash::bytea)::boolean AS first
FROM clusters WHERE connector_token = @hash OR next_connector_token = @hash;

-- name: LockByToken :one
SELECT tenant_id, name, problem, ceiling, (next_connector_token IS NOT DISTINCT FROM @hash::bytea)::boolean AS first
FROM clusters WHERE connector_token = @hash OR next_connector_token = @hash FOR NO KEY UPDATE;

-- name: Promote :exec
UPDATE clusters
SET connector_token = next_connector_token, next_connector_token = NULL, fingerprint = $2,
    ceiling = coalesce(ceiling, '{}'), -- until the sync that follows stores the connector's
    credential = '', credential_version = credential_version + 1, credential_expires_at = NULL, withheld = false,
    server = '', context = '', own_namespace = 'curfew-system', unverified_tls = false
WHERE id = $1;

-- name: SetRefusal :exec
UPDATE clusters SET connector_refusal = $2, offered_fingerprint = $3 WHERE id = $1;

-- name: ClearRefusal :exec
UPDATE clusters SET connector_refusal = NULL, offered_fingerprint = '' WHERE id = $1 AND connector_refusal IS NOT NULL;

-- name: TakeOfferedFingerprint :execrows
UPDATE clusters SET fingerprint = offered_fingerprint, offered_fingerprint = '', connector_refusal = NULL
WHERE id = $1 AND offered_fingerprint <> '';

-- name: SetCeiling :execrows
UPDATE clusters SET ceiling = $2 WHERE id = $1 AND ceiling <> $2;

-- name: Outage :one
SELECT tenant_id, name, down_since, down_announced, back_at FROM clusters
WHERE id = $1 AND deleted_at IS NULL AND (credential <> '' OR connector_token IS NOT NULL);

-- name: SetOutage :exec
UPDATE clusters SET down_since = @down_since, down_announced = @down_announced, back_at = @back_at WHERE id = @id;

-- name: CountUnreachable :one
SELECT count(*) FROM clusters WHERE down_announced AND deleted_at IS NULL;

-- name: SetLabels :exec
UPDATE clusters SET labels = $2 WHERE id = $1;

-- name: SetProtected :exec
UPDATE clusters SET protected_namespaces = $2 WHERE id = $1;
