-- name: Insert :exec
INSERT INTO audit_events (id, tenant_id, at, action, actor_id, actor, address, token_id,
    account_id, cluster, status, details)
VALUES (@id, @tenant_id, @at, @action, @actor_id, @actor, @address, @token_id, @account_id,
    @cluster, nullif(@status::int, 0), @details);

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
