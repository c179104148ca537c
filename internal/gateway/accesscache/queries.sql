-- name: Token :one
SELECT t.id, t.tenant_id, t.account_id, c.id AS cluster_id, t.expires_at, t.revoked_at, t.parent_id, t.run,
       s.expires_at AS sign_in_expires_at, s.ended_at AS sign_in_ended_at
FROM tokens t
JOIN clusters c ON c.id = t.cluster_id
LEFT JOIN sign_ins s ON s.id = t.sign_in_id
WHERE t.hash = $1;

-- name: Holder :one
SELECT a.tenant_id, t.slug, t.shell_notices, t.shell_recording, a.kind, a.role, a.handle, a.disabled_at,
    c.name AS cluster, c.credential_version, c.withheld, c.deleted_at,
       protected_of(c.protected_namespaces, c.own_namespace)::text[] AS protected,
       f.ends_at AS confirmed_until, f.warn_at AS confirm_from
FROM accounts a
JOIN tenants t ON t.id = a.tenant_id
JOIN clusters c ON c.tenant_id = a.tenant_id
LEFT JOIN confirmations f ON f.account_id = a.id
WHERE a.id = @account_id AND c.id = @cluster_id;

-- name: Grants :many
-- Those that had not stopped by @since and, however old, the last that had.
-- A cluster that stops matching a selector reads as a revoke.
WITH held AS (
    SELECT h.grant_id, h.role_id, h.namespace, h.cluster_selector, h.starts_at, h.ends_at, h.revoked_at, h.waits_until,
           gc.left_at, coalesce(least(h.revoked_at, h.ends_at, gc.left_at), 'infinity') AS stops_at
    FROM holdings h
    LEFT JOIN grant_clusters gc ON gc.grant_id = h.grant_id AND gc.cluster_id = @cluster_id::uuid
    WHERE h.account_id = @account_id::uuid AND (h.cluster_id = @cluster_id::uuid OR gc.id IS NOT NULL)
      AND (gc.left_at IS NULL OR gc.left_at >= h.held_from)
)
SELECT grant_id, held.role_id, r.name AS role, r.cluster_role, held.namespace, cluster_selector, starts_at, ends_at,
       revoked_at, left_at, waits_until, coalesce(b.reached, '{}')::text[] AS reached,
       (revoked_at IS NOT NULL AND (SELECT n.given_back FROM named_grants n WHERE n.id = held.grant_id))::boolean
           AS given_back,
       (SELECT g.cleanup FROM grants g WHERE g.id = held.grant_id)::boolean AS cleanup,
       ARRAY(SELECT o.label FROM pending_cleanups o
             WHERE o.account_id = @account_id::uuid AND o.cluster_id = @cluster_id::uuid
               AND held.grant_id = ANY (o.held_by) ORDER BY o.at LIMIT 1000)::text[] AS deletes
FROM held
JOIN roles r ON r.id = held.role_id
LEFT JOIN bindings b ON b.cluster_id = @cluster_id::uuid AND b.role_id = held.role_id
                    AND scope_key(b.namespace) = scope_key(held.namespace)
WHERE stops_at > @since::timestamptz
  OR stops_at = (SELECT max(stops_at) FROM held WHERE stops_at <= @since::timestamptz)
ORDER BY grant_id;

-- name: Changes :many
-- Always at least one row, for the snapshot. A row with a workspace and no account stands for everyone there.
SELECT DISTINCT pg_current_snapshot()::text AS snapshot, current_setting('transaction_read_only')::boolean AS read_only,
       c.tenant_id, c.account_id, m.account_id AS member_id, (c.group_id IS NOT NULL)::boolean AS of_group
FROM (SELECT 1) one
LEFT JOIN access_changes c
       ON c.xid >= pg_snapshot_xmin(CAST(@last::text AS pg_snapshot))
      AND NOT pg_visible_in_snapshot(c.xid, CAST(@last::text AS pg_snapshot))
LEFT JOIN memberships m ON m.group_id = c.group_id AND m.left_at IS NULL;

-- name: OwnChanges :many
-- Those of the transaction that asks.
SELECT DISTINCT CAST(CAST(c.xid AS text) AS bigint) AS xid, c.tenant_id, c.account_id, m.account_id AS member_id
FROM access_changes c
LEFT JOIN memberships m ON m.group_id = c.group_id AND m.left_at IS NULL
WHERE c.xid = (SELECT pg_current_xact_id_if_assigned())
  AND (c.group_id IS NULL OR coalesce(c.account_id, m.account_id) IS NOT NULL);

-- name: Purge :exec
DELETE FROM access_changes WHERE at < $1;
