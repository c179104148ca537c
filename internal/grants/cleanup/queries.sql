-- name: Insert :exec
INSERT INTO outliving_objects (id, tenant_id, cluster_id, account_id, at, grant_id, held_by, api_group, resource,
    namespace, name, label, command, cleanup, removable, retry_at, state)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, 'present');

-- name: Confirm :exec
UPDATE outliving_objects SET name = $2, uid = $3, label = $4, removable = $5, expires_at = $6, retry_at = 'epoch',
    state = 'present'
WHERE id = $1;

-- name: Delete :exec
DELETE FROM outliving_objects WHERE id = $1;

-- name: SetRemovable :one
UPDATE outliving_objects SET removable = @removable
WHERE uid = @uid AND cluster_id = @cluster_id AND account_id = @account_id AND cleanup AND state = 'present'
  AND held_by && @live::uuid[]
RETURNING held_by;

-- name: Due :many
-- Each cluster gets its share, so that one with many holds up no other.
SELECT * FROM outliving_objects WHERE id = ANY (ARRAY(
    SELECT due.id FROM (
        SELECT o.id, row_number() OVER (PARTITION BY o.cluster_id ORDER BY o.retry_at, o.id) AS place
        FROM pending_cleanups o JOIN accounts a ON a.id = o.account_id
        WHERE o.retry_at <= @now::timestamptz AND (a.disabled_at IS NOT NULL OR NOT EXISTS (
            SELECT 1 FROM holdings h JOIN grant_reach r ON r.grant_id = h.grant_id
            WHERE h.account_id = o.account_id AND h.grant_id = ANY (o.held_by) AND r.grant_id = ANY (o.held_by)
              AND r.cluster_id = o.cluster_id AND r.left_at IS NULL
              AND is_live(h.waits_until, h.ends_at, h.revoked_at, @now::timestamptz)))
    ) due WHERE due.place <= 1000));

-- name: Claim :one
UPDATE outliving_objects o SET claimed = true, retry_at = @until
FROM accounts a, clusters c
WHERE o.id = @id AND o.state = 'present' AND o.retry_at <= @now::timestamptz AND a.id = o.account_id
  AND c.id = o.cluster_id
RETURNING a.handle, (a.disabled_at IS NOT NULL)::boolean AS disabled, c.name AS cluster;

-- name: Settle :exec
UPDATE outliving_objects SET claimed = false, retry_at = $2, refusals = $3, removable = $4, held_by = $5, state = $6,
    checked_at = $7
WHERE id = $1 AND state <> 'kept';

-- name: Grants :many
SELECT g.id, g.role_id, r.cluster_role, g.namespace FROM grants g JOIN roles r ON r.id = g.role_id
WHERE g.id = ANY (@ids::uuid[]);

-- name: AnyPending :one
SELECT EXISTS (SELECT 1 FROM pending_cleanups WHERE cluster_id = $1);

-- name: Abandon :exec
UPDATE outliving_objects SET cleanup = false WHERE cluster_id = $1 AND cleanup;

-- name: Get :many
SELECT * FROM outliving_objects WHERE tenant_id = @tenant_id AND id = ANY (@ids::uuid[]);

-- name: Notice :exec
INSERT INTO outliving_objects (id, tenant_id, cluster_id, account_id, at, grant_id, api_group, resource, namespace,
    name, state)
SELECT @id, c.tenant_id, c.id, @account_id, @at, r.grant_id, @api_group, @resource, @namespace, @name, 'unknown'
FROM grant_reach r JOIN clusters c ON c.id = r.cluster_id
WHERE r.grant_id = @grant_id AND c.name = @cluster AND c.created_at <= @at
ORDER BY c.created_at DESC LIMIT 1 ON CONFLICT DO NOTHING;

-- name: Checked :exec
UPDATE outliving_objects SET state = $2, changed = $3, checked_at = $4
WHERE id = $1 AND state IN ('present', 'unknown') AND NOT claimed;

-- name: Keep :many
-- Clean-up may know the same object by another call, such as the one that made what this one changed or read.
UPDATE outliving_objects o SET state = 'kept', kept_by = @kept_by, note = @note
FROM outliving_objects chosen
WHERE chosen.tenant_id = @tenant_id AND chosen.id = @id AND chosen.state IN ('present', 'unknown')
  AND o.tenant_id = chosen.tenant_id
  AND (o.id = chosen.id OR o.cleanup AND o.removable AND o.state = 'present' AND o.name <> ''
       AND (o.cluster_id, o.api_group, o.resource, o.namespace, o.name)
         = (chosen.cluster_id, chosen.api_group, chosen.resource, chosen.namespace, chosen.name))
RETURNING o.account_id, (o.claimed AND o.retry_at > @now::timestamptz)::boolean AS being_deleted;

-- name: Purge :exec
DELETE FROM outliving_objects
WHERE tenant_id = $1 AND at < $2 AND NOT (cleanup AND removable AND state = 'present');
