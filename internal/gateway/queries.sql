-- name: StoreEvents :exec
-- An event that is already there gets its answer. That also makes a batch safe to send again.
INSERT INTO audit_events (id, tenant_id, at, action, actor_id, actor, address, token_id, cluster, status, details)
SELECT e.id, e.tenant_id, e.at, @action, e.actor_id, e.actor, e.address,
       nullif(e.token_id, '00000000-0000-0000-0000-000000000000'), e.cluster, nullif(e.status, 0), e.details
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@tenant_ids::uuid[]) AS tenant_id, unnest(@ats::timestamptz[]) AS at,
             unnest(@actor_ids::uuid[]) AS actor_id, unnest(@actors::text[]) AS actor,
                 unnest(@addresses::text[]) AS address,
             unnest(@token_ids::uuid[]) AS token_id, unnest(@clusters::text[]) AS cluster,
             unnest(@statuses::int[]) AS status, unnest(@details::jsonb[]) AS details) e
ON CONFLICT (id) DO UPDATE SET status = excluded.status, details = audit_events.details || excluded.details;

-- name: TouchTokens :exec
-- At most once a minute each, and never waiting for a revoke that holds the row.
UPDATE tokens SET last_used_at = @at::timestamptz
WHERE id IN (SELECT t.id FROM tokens t
             WHERE t.id = ANY (@ids::uuid[])
                 AND coalesce(t.last_used_at, '-infinity') + interval '1 minute' < @at::timestamptz
             FOR NO KEY UPDATE SKIP LOCKED);
