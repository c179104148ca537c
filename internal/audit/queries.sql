-- name: Store :exec
-- An event that is already there gets its answer. That also makes a batch safe to send again.
INSERT INTO audit_events
    (id, tenant_id, at, action, actor_id, actor, address, token_id, account_id, cluster, status, details)
SELECT e.id, e.tenant_id, e.at, e.action, nullif(e.actor_id, @nobody::uuid), e.actor, e.address,
       nullif(e.token_id, @nobody::uuid), nullif(e.account_id, @nobody::uuid), e.cluster, nullif(e.status, 0), e.details
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@tenant_ids::uuid[]) AS tenant_id, unnest(@ats::timestamptz[]) AS at,
             unnest(@actions::text[]) AS action, unnest(@actor_ids::uuid[]) AS actor_id,
             unnest(@actors::text[]) AS actor, unnest(@addresses::text[]) AS address,
             unnest(@token_ids::uuid[]) AS token_id, unnest(@account_ids::uuid[]) AS account_id,
             unnest(@clusters::text[]) AS cluster, unnest(@statuses::int[]) AS status,
             unnest(@details::jsonb[]) AS details) e
ON CONFLICT (id) DO UPDATE SET status = excluded.status, details = audit_events.details || excluded.details;

-- name: Retentions :many
SELECT id, audit_retention_days FROM tenants;

-- name: Purge :execrows
DELETE FROM audit_events WHERE id IN (SELECT e.id FROM audit_events e WHERE e.tenant_id = $1 AND e.at < $2 LIMIT $3);

-- name: List :many
-- Two halves, events by the account and events about it, so that each walks its own index in order.
SELECT * FROM (
    (SELECT e.* FROM audit_events e
     WHERE e.tenant_id = @tenant_id AND e.at >= @since AND (e.at, e.id) < (@before::timestamptz, @before_id::uuid)
       AND (@action::text = '' OR e.action = @action) AND (@cluster::text = '' OR e.cluster = @cluster)
       AND (sqlc.narg(account_id)::uuid IS NULL OR e.actor_id = sqlc.narg(account_id))
     ORDER BY e.at DESC, e.id DESC LIMIT sqlc.arg('fetch')::int)
    UNION ALL
    (SELECT e.* FROM audit_events e
     WHERE e.tenant_id = @tenant_id AND e.at >= @since AND (e.at, e.id) < (@before::timestamptz, @before_id::uuid)
       AND (@action::text = '' OR e.action = @action) AND (@cluster::text = '' OR e.cluster = @cluster)
       AND e.account_id = sqlc.narg(account_id) AND e.actor_id IS DISTINCT FROM e.account_id
     ORDER BY e.at DESC, e.id DESC LIMIT sqlc.arg('fetch')::int)
) events
ORDER BY at DESC, id DESC LIMIT sqlc.arg('fetch')::int;
