-- name: Store :exec
-- An event that is already there gets its answer, once. That also makes a batch safe to send again.
WITH stored AS (
    INSERT INTO audit_events (id, tenant_id, at, action, actor_id, actor, address, token_id, account_id, cluster,
                              status, details, answer, grant_list_id)
    SELECT e.id, e.tenant_id, e.at, e.action, nullif(e.actor_id, @nobody::uuid), e.actor, e.address,
           nullif(e.token_id, @nobody::uuid), nullif(e.account_id, @nobody::uuid), e.cluster, nullif(e.status, 0),
           e.details, '{}', nullif(e.grant_list_id, @nobody::uuid)
    FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@tenant_ids::uuid[]) AS tenant_id,
                 unnest(@ats::timestamptz[]) AS at, unnest(@actions::text[]) AS action,
                 unnest(@actor_ids::uuid[]) AS actor_id, unnest(@actors::text[]) AS actor,
                 unnest(@addresses::text[]) AS address, unnest(@token_ids::uuid[]) AS token_id,
                 unnest(@account_ids::uuid[]) AS account_id, unnest(@clusters::text[]) AS cluster,
                 unnest(@statuses::int[]) AS status, unnest(@details::jsonb[]) AS details,
                 unnest(@grant_list_ids::uuid[]) AS grant_list_id) e
    ON CONFLICT (id) DO UPDATE SET status = excluded.status, answer = excluded.details
    WHERE audit_events.status IS NULL AND excluded.status IS NOT NULL
    RETURNING tenant_id, id, status
)
INSERT INTO audit_unsealed (tenant_id, event_id, answered) SELECT tenant_id, id, status IS NOT NULL FROM stored;

-- name: RaiseAlert :exec
WITH raised AS (
    INSERT INTO alerts (id, tenant_id, at, kind, actor, event, readers)
    VALUES (@id, @tenant_id, @at, @kind, @actor, @event, ARRAY(
        SELECT a.id FROM accounts a
        WHERE a.tenant_id = @tenant_id AND a.kind = 'person'
          AND (a.role = 'admin' AND a.disabled_at IS NULL OR a.id = @former_admin::uuid)
          AND a.id <> ALL (@aware::uuid[])))
    RETURNING id, actor, kind, readers
)
INSERT INTO unseen_alerts (account_id, actor, kind, alert_id)
SELECT unnest(readers), actor, kind, id FROM raised WHERE @until_seen::boolean;

-- name: MarkAlertsSeen :exec
DELETE FROM unseen_alerts u USING alerts a
WHERE u.account_id = @account_id AND a.id = u.alert_id AND a.at <= @until;

-- A bulletin has the id of its latest alert.
-- name: GatherAlerts :execrows
UPDATE alerts a SET bulletin_id = latest.id, told_at = @now::timestamptz FROM alerts latest
WHERE latest.id = @id AND latest.told_at IS NULL AND a.told_at IS NULL
  AND (a.tenant_id, a.actor, a.kind) = (latest.tenant_id, latest.actor, latest.kind)
  AND (a.id = latest.id OR a.id < latest.id AND a.kind <> 'emergency');

-- name: PurgeAlerts :exec
DELETE FROM alerts WHERE at < $1 AND kind <> 'emergency';

-- name: StoreGrantList :exec
INSERT INTO audit_grant_lists (id, tenant_id, until, grant_ids) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: PurgeGrantLists :exec
DELETE FROM audit_grant_lists WHERE tenant_id = $1 AND until <= $2;

-- name: TakeUnsealed :many
-- A cluster request that has no answer yet is given five seconds to get one, so that most are sealed once.
DELETE FROM audit_unsealed WHERE ctid = ANY (ARRAY(
    SELECT u.ctid FROM audit_unsealed u
    WHERE u.tenant_id = @tenant_id AND (u.answered OR u.queued_at < now() - interval '5 seconds' OR NOT coalesce((
        SELECT e.action = 'kube.request' AND e.status IS NULL FROM audit_events e WHERE e.id = u.event_id), false))
    ORDER BY u.event_id LIMIT sqlc.arg('fetch')::int))
RETURNING event_id, answered, earlier;

-- name: ByID :many
SELECT * FROM audit_rows WHERE id = ANY (@ids::uuid[]);

-- name: CountBefore :one
SELECT count(*) FROM (SELECT 1 FROM audit_events e WHERE e.tenant_id = $1 AND e.at < $2 LIMIT $3) found;

-- name: Purge :execrows
DELETE FROM audit_events WHERE id IN (SELECT e.id FROM audit_events e WHERE e.tenant_id = $1 AND e.at < $2 LIMIT $3);

-- name: List :many
-- The conditions are all in matching. The parts after it only choose the index to walk.
WITH matching AS NOT MATERIALIZED (
    SELECT e.* FROM audit_events e
    WHERE e.tenant_id = @tenant_id AND e.at >= @since AND (e.at, e.id) < (@before::timestamptz, @before_id::uuid)
      AND (@action::text = '' OR e.action = @action) AND (@cluster::text = '' OR e.cluster = @cluster)
      AND (@namespace::text = '' OR e.details->>'namespace' = @namespace)
      AND (@operation::text = '' OR audit_operation(e.details) = @operation)
      AND (@resource::text = '' OR e.details->>'resource' = @resource)
      AND (@api_group::text = '' OR e.details->>'api_group' = @api_group)
      AND (@subresource::text = '' OR e.details->>'subresource' = @subresource)
      AND (@name::text = '' OR coalesce(e.details->>'name', e.answer->>'name') = @name)
      AND (@outcome::text <> 'refused' OR e.status IN (401, 403, 429))
      AND (@outcome::text <> 'allowed' OR e.status NOT IN (401, 403, 429))
      AND (NOT @hide_discovery::boolean OR e.details ? 'resource' OR e.details->>'verb' IS DISTINCT FROM 'get'
           OR e.status IN (401, 403, 429) OR e.details->>'path' !~ '^/(api|apis|version|openapi)(/|$)')
)
SELECT * FROM audit_rows WHERE id IN (
    (SELECT m.id FROM matching m WHERE sqlc.narg(grant_id)::uuid IS NULL AND cardinality(@account_ids::uuid[]) = 0
         AND @handle::text = ''
     ORDER BY m.at DESC, m.id DESC LIMIT sqlc.arg('fetch')::int)
    UNION ALL
    (SELECT m.id FROM grant_events g JOIN matching m ON m.id = g.event_id
     WHERE g.grant_id = sqlc.narg(grant_id) AND g.at >= @since AND g.at <= @before::timestamptz
       AND (cardinality(@account_ids::uuid[]) = 0 AND @handle::text = ''
            OR m.actor_id = ANY (@account_ids::uuid[]) OR m.account_id = ANY (@account_ids::uuid[]))
     ORDER BY g.at DESC, g.event_id DESC LIMIT sqlc.arg('fetch')::int)
    UNION ALL
    -- The first account stands apart, so that the plan knows how busy it is. Few addresses have had a second.
    (SELECT m.id FROM matching m WHERE sqlc.narg(grant_id)::uuid IS NULL AND m.actor_id = (@account_ids::uuid[])[1]
     ORDER BY m.at DESC, m.id DESC LIMIT sqlc.arg('fetch')::int)
    UNION ALL
    (SELECT own.id FROM unnest(@account_ids::uuid[]) AS a (id), LATERAL (
        (SELECT m.id FROM matching m WHERE m.actor_id = a.id AND a.id <> (@account_ids::uuid[])[1]
         ORDER BY m.at DESC, m.id DESC LIMIT sqlc.arg('fetch')::int)
        UNION ALL
        (SELECT m.id FROM matching m WHERE m.account_id = a.id
         ORDER BY m.at DESC, m.id DESC LIMIT sqlc.arg('fetch')::int)) own
     WHERE sqlc.narg(grant_id)::uuid IS NULL)
    UNION ALL
    (SELECT m.id FROM matching m
     WHERE sqlc.narg(grant_id)::uuid IS NULL AND @handle::text <> '' AND m.details->>'account' = @handle
       AND m.action IN ('invite.create', 'invite.resend', 'invite.withdraw'))
)
ORDER BY at DESC, id DESC LIMIT sqlc.arg('fetch')::int;
