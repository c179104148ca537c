-- name: ClusterByName :one
SELECT id, ceiling FROM clusters WHERE tenant_id = $1 AND name = $2 AND deleted_at IS NULL;

-- name: Fleet :many
SELECT id, name, labels, ceiling, protected_of(protected_namespaces, own_namespace)::text[] AS protected
FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY name;

-- name: Seen :many
SELECT id, namespaces, ceiling FROM clusters WHERE id = ANY (@ids::uuid[]);

-- name: HoldLabels :exec
SELECT pg_advisory_xact_lock_shared(hashtextextended('labels of ' || (@tenant_id::uuid)::text, 0));

-- name: LockLabels :exec
SELECT pg_advisory_xact_lock(hashtextextended('labels of ' || (@tenant_id::uuid)::text, 0));

-- name: Selecting :many
SELECT sqlc.embed(g), EXISTS (
    SELECT 1 FROM grant_clusters c WHERE c.grant_id = g.id AND c.cluster_id = @cluster_id AND c.left_at IS NULL
) AS reaches
FROM named_grants g
WHERE g.tenant_id = @tenant_id AND g.cluster_selector <> ''
  AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
ORDER BY g.account, g.group_name, g.id;

-- name: JoinClusters :exec
INSERT INTO grant_clusters (tenant_id, grant_id, cluster_id, joined_at)
SELECT @tenant_id, @grant_id, unnest(@cluster_ids::uuid[]), @now::timestamptz;

-- name: LeaveCluster :exec
UPDATE grant_clusters SET left_at = @now::timestamptz
WHERE grant_id = @grant_id AND cluster_id = @cluster_id AND left_at IS NULL;

-- name: ReachedClusters :many
SELECT r.grant_id, r.cluster_id, c.name, coalesce(b.reached, '{}')::text[] AS reached,
       coalesce(b.problem, 'pending')::text AS problem, coalesce(b.detail, '')::text AS detail
FROM grants g
JOIN grant_reach r ON r.grant_id = g.id AND r.left_at IS NULL
JOIN clusters c ON c.id = r.cluster_id
LEFT JOIN bindings b
       ON b.cluster_id = r.cluster_id AND b.role_id = g.role_id AND scope_key(b.namespace) = scope_key(g.namespace)
WHERE g.id = ANY (@ids::uuid[]) AND r.grant_id = ANY (@ids::uuid[]);

-- name: Any :one
SELECT EXISTS (SELECT 1 FROM grants WHERE tenant_id = $1);

-- name: Stays :many
SELECT c.name AS cluster, r.joined_at, r.left_at FROM grant_clusters r JOIN clusters c ON c.id = r.cluster_id
WHERE r.grant_id = $1 ORDER BY c.name, r.joined_at;

-- name: RoleNames :many
SELECT name FROM roles WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY built_in DESC, id LIMIT 30;

-- name: SetStart :exec
UPDATE grants SET starts_at = $2, waits_until = $3, ends_at = $4, email_at = $5 WHERE id = $1;

-- name: RoleByName :one
SELECT id, cluster_role FROM roles WHERE tenant_id = $1 AND name = $2 AND deleted_at IS NULL FOR SHARE;

-- name: HoldAccount :one
SELECT (disabled_at IS NOT NULL AND NOT pending)::boolean FROM accounts
WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR SHARE;

-- name: HoldGroup :one
SELECT id FROM groups WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR SHARE;

-- name: Insert :exec
INSERT INTO grants (id, tenant_id, account_id, group_id, cluster_id, role_id, namespace, starts_at, ends_at, reason,
                    granted_by, email_at, waits_until, continues, cluster_selector, cleanup)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16);

-- name: Get :one
SELECT * FROM named_grants WHERE tenant_id = $1 AND id = $2;

-- name: Lock :exec
SELECT 1 FROM grants WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE;

-- name: Holds :one
SELECT EXISTS (SELECT 1 FROM holdings
    WHERE grant_id = @grant_id AND account_id = @account_id::uuid AND revoked_at IS NULL);

-- Once the time that was owed to a group is cut off, the grant no longer depends on it.
-- name: SetEnd :exec
WITH freed AS (DELETE FROM grant_ties t WHERE t.grant_id = $1 AND t.keeps_until >= $2)
UPDATE grants g SET ends_at = $2, email_at = $3 WHERE g.id = $1;

-- name: Revoke :exec
UPDATE grants SET revoked_at = $2 WHERE id = $1;

-- name: ActiveOf :many
-- Only a role's grants have no index, so only for a role are all of the workspace's read.
SELECT g.id FROM grants g
WHERE g.tenant_id = @tenant_id AND g.id = ANY (ARRAY(
        SELECT o.id FROM grants o WHERE o.account_id = @owner_id::uuid OR o.group_id = @owner_id::uuid
            OR o.cluster_id = @owner_id::uuid AND o.revoked_at IS NULL
        UNION ALL
        SELECT o.id FROM grants o WHERE o.tenant_id = @tenant_id AND o.role_id = @owner_id::uuid
            AND EXISTS (SELECT 1 FROM roles r WHERE r.id = @owner_id::uuid)))
  AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
ORDER BY g.id FOR NO KEY UPDATE;

-- name: InsertChange :exec
INSERT INTO grant_changes (id, tenant_id, grant_id, at, author_id, kind, ends_at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: Changes :many
SELECT c.at, coalesce(a.handle, 'curfew')::text AS author, c.kind, c.ends_at
FROM grant_changes c LEFT JOIN accounts a ON a.id = c.author_id
WHERE c.grant_id = $1 ORDER BY c.id;

-- List takes these ids rather than the names, so that its plan can depend on how many there are.
-- name: Matching :one
-- The accounts stop at 201. With so many, List does better to walk the newest grants and look at their holders.
SELECT ARRAY(SELECT c.id FROM clusters c WHERE c.tenant_id = @tenant_id AND c.name = @cluster)::uuid[] AS cluster_ids,
       ARRAY(SELECT a.id FROM accounts a WHERE @holder::text <> '' AND a.tenant_id = @tenant_id
           AND strpos(searchable(a.handle), searchable(@holder)) > 0 LIMIT 201)::uuid[] AS account_ids,
       ARRAY(SELECT g.id FROM groups g WHERE @holder::text <> '' AND g.tenant_id = @tenant_id
           AND strpos(searchable(g.name), searchable(@holder)) > 0)::uuid[] AS group_ids;

-- name: List :many
SELECT g.* FROM named_grants g
WHERE g.tenant_id = @tenant_id AND (g.starts_at, g.id) < (@before::timestamptz, @before_id::uuid)
  AND (@cluster::text = '' OR g.cluster_id = ANY (@cluster_ids::uuid[]) OR g.id = ANY (ARRAY(
      SELECT c.grant_id FROM grant_clusters c WHERE c.cluster_id = ANY (@cluster_ids::uuid[]) AND c.left_at IS NULL)))
  AND (sqlc.narg(holder_id)::uuid IS NULL OR g.account_id = sqlc.narg(holder_id) OR g.group_id = sqlc.narg(holder_id))
  AND (@holder::text = '' OR g.account_id = ANY (@account_ids::uuid[]) OR g.group_id = ANY (@group_ids::uuid[])
       OR cardinality(@account_ids::uuid[]) > 200 AND (
           SELECT strpos(searchable(a.handle), searchable(@holder)) > 0 FROM accounts a WHERE a.id = g.account_id))
  AND (sqlc.narg(unused_since)::timestamptz IS NULL OR g.starts_at < sqlc.narg(unused_since)
      AND is_live(g.waits_until, g.ends_at, g.revoked_at, @now::timestamptz)
      AND NOT EXISTS (SELECT 1 FROM grant_usage u
                      WHERE u.grant_id = g.id AND u.last_used_at >= sqlc.narg(unused_since)))
  AND CASE @status::text
      WHEN 'scheduled' THEN NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
          AND NOT is_live(g.waits_until, g.ends_at, g.revoked_at, @now::timestamptz)
      WHEN 'active' THEN is_live(g.waits_until, g.ends_at, g.revoked_at, @now::timestamptz)
      WHEN 'ended' THEN g.revoked_at IS NULL AND is_over(g.ends_at, g.revoked_at, @now::timestamptz)
      WHEN 'revoked' THEN g.revoked_at IS NOT NULL
      ELSE true END
ORDER BY g.starts_at DESC, g.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: LastUse :many
SELECT grant_id, max(last_used_at)::timestamptz AS at FROM grant_usage
WHERE grant_id = ANY (@ids::uuid[]) AND last_used_at IS NOT NULL GROUP BY grant_id;

-- name: Held :many
SELECT sqlc.embed(g), h.revoked_at AS lost_at, h.starts_at AS own_start, h.waits_until AS own_wait,
       h.ends_at AS own_end,
       ARRAY(SELECT o.label FROM pending_cleanups o WHERE o.account_id = h.account_id AND g.id = ANY (o.held_by)
             ORDER BY o.at LIMIT 1000)::text[] AS deletes
FROM holdings h JOIN named_grants g ON g.id = h.grant_id
WHERE h.tenant_id = @tenant_id AND h.account_id = @account_id::uuid
  AND (NOT is_over(h.ends_at, h.revoked_at, @since::timestamptz) OR h.revoked_at > @since::timestamptz)
ORDER BY h.ends_at, g.cluster, g.namespace, g.role, g.id, h.revoked_at DESC;

-- name: DependOnGroup :exec
INSERT INTO grant_ties (tenant_id, grant_id, group_id, keeps_until) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: CopyDependencies :exec
INSERT INTO grant_ties (tenant_id, grant_id, group_id, keeps_until)
SELECT t.tenant_id, @to_id, t.group_id, t.keeps_until FROM grant_ties t WHERE t.grant_id = @from_id;

-- name: DependentOn :many
SELECT t.grant_id, t.keeps_until FROM grant_ties t JOIN grants g ON g.id = t.grant_id
WHERE t.group_id = @group_id AND (sqlc.narg(account_id)::uuid IS NULL OR g.account_id = sqlc.narg(account_id))
  AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
ORDER BY g.id;

-- name: Continuing :many
SELECT id FROM grants WHERE continues = @id AND NOT is_over(ends_at, revoked_at, @now::timestamptz)
ORDER BY id FOR NO KEY UPDATE;

-- name: LockHolder :exec
SELECT pg_advisory_xact_lock(hashtextextended('grants of ' || (@holder_id::uuid)::text, 0));

-- name: LockSameAccess :one
SELECT id FROM grants
WHERE (account_id = @holder_id::uuid OR group_id = @holder_id::uuid)
  AND cluster_id IS NOT DISTINCT FROM sqlc.narg(cluster_id) AND cluster_selector = @cluster_selector
  AND role_id = @role_id AND namespace = @namespace
  AND NOT is_over(ends_at, revoked_at, @now::timestamptz) AND is_live(waits_until, NULL, NULL, @at::timestamptz)
  AND (ends_at IS NULL OR ends_at >= @at::timestamptz)
ORDER BY ends_at DESC NULLS FIRST LIMIT 1 FOR NO KEY UPDATE;

-- name: OfSameHolders :many
SELECT o.* FROM named_grants o, grants g
WHERE g.id = @id AND o.id <> g.id AND (o.cluster_id IS NULL OR o.cluster_id = g.cluster_id)
  AND o.id = ANY (ARRAY(
      SELECT other.grant_id FROM holdings other
      WHERE other.account_id = ANY (ARRAY(
          SELECT own.account_id FROM holdings own
          WHERE own.grant_id = @id AND own.revoked_at IS NOT DISTINCT FROM g.revoked_at))
        AND is_live(other.waits_until, other.ends_at, other.revoked_at, @at::timestamptz)))
ORDER BY o.ends_at DESC NULLS FIRST, o.id;

-- name: KeepUntil :exec
UPDATE grant_ties SET keeps_until = greatest(keeps_until, @until::timestamptz) WHERE grant_id = @grant_id;

-- name: AllNamespaces :many
SELECT DISTINCT unnest(namespaces)::text FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL;

-- name: Benefits :one
SELECT (count(*) > 0)::boolean AS access,
       coalesce(bool_or(r.cluster_role = 'cluster-admin'), false)::boolean AS cluster_admin,
       coalesce(bool_or(b.permanent), false)::boolean AS permanent,
       coalesce(bool_or(b.permanent AND r.cluster_role = 'cluster-admin'), false)::boolean AS permanent_admin
FROM (
    SELECT g.role_id, coalesce(extract(epoch FROM g.ends_at - greatest(g.starts_at, @now::timestamptz))
                              > @longest_seconds::bigint, true) AS permanent
    FROM grants g
    WHERE g.tenant_id = @tenant_id AND g.group_id = ANY (@group_ids::uuid[])
      AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
    UNION ALL
    SELECT l.role_id, false FROM live_rules l
    WHERE l.tenant_id = @tenant_id AND (l.group_id = ANY (@group_ids::uuid[]) AND l.at_once_seconds > 0
                                        OR l.approver_group_id = ANY (@group_ids::uuid[]))
) b JOIN roles r ON r.id = b.role_id;

-- name: SetCleanup :exec
UPDATE grants SET cleanup = $2 WHERE id = $1;

-- name: IsEmergency :one
SELECT EXISTS (SELECT 1 FROM emergencies WHERE grant_id = $1);

-- name: IsBot :one
SELECT EXISTS (SELECT 1 FROM accounts WHERE id = sqlc.narg(id) AND kind = 'bot');
