-- name: TryLockWorkspace :one
SELECT pg_try_advisory_xact_lock(hashtextextended('configuration of ' || (@tenant_id::uuid)::text, 0));

-- name: Managed :many
SELECT kind, name, target_id FROM managed WHERE tenant_id = $1 ORDER BY kind, name;

-- name: Manage :exec
INSERT INTO managed (tenant_id, kind, name, target_id, made)
SELECT @tenant_id, unnest(@kinds::text[]), unnest(@names::text[]), unnest(@target_ids::uuid[]), true
ON CONFLICT (tenant_id, kind, name) DO UPDATE SET target_id = excluded.target_id, made = excluded.made;

-- name: Release :exec
DELETE FROM managed
WHERE tenant_id = @tenant_id AND (kind, name) IN (SELECT unnest(@kinds::text[]), unnest(@names::text[]));

-- name: ManagedIDs :many
SELECT target_id FROM managed WHERE tenant_id = $1 AND kind <> 'member';

-- name: Accounts :many
SELECT a.id, a.handle, a.name, a.kind, a.role, a.pending,
       (CASE WHEN a.pending THEN a.barred ELSE a.disabled_at IS NOT NULL END)::boolean AS disabled,
       EXISTS (SELECT 1 FROM scim_users u WHERE u.account_id = a.id) AS provisioned
FROM accounts a WHERE a.tenant_id = $1 AND a.deleted_at IS NULL;

-- name: Deleted :many
SELECT DISTINCT handle FROM accounts WHERE tenant_id = $1 AND deleted_at IS NOT NULL AND NOT pending;

-- name: Invitations :many
SELECT id, email, role FROM named_invites
WHERE tenant_id = @tenant_id AND accepted_at IS NULL AND withdrawn_at IS NULL AND inviter_is_admin
  AND expires_at > @now::timestamptz;

-- name: Owners :many
SELECT o.group_id, a.handle FROM group_owners o JOIN accounts a ON a.id = o.account_id
WHERE o.tenant_id = $1 AND a.deleted_at IS NULL ORDER BY a.handle;

-- name: Groups :many
SELECT g.id, g.name, EXISTS (SELECT 1 FROM scim_groups s WHERE s.group_id = g.id) AS provisioned
FROM groups g WHERE g.tenant_id = $1 AND g.deleted_at IS NULL ORDER BY lower(g.name);

-- name: Memberships :many
SELECT m.id, m.group_id, m.account_id, a.handle, keeping_source(m.source, m.tenant_id)::text AS source,
       (keeping_source(m.source, m.tenant_id) IN ('admin', 'file') AND m.ends_at IS NULL
        AND NOT m.waiting)::boolean AS standing
FROM memberships m JOIN accounts a ON a.id = m.account_id
WHERE m.tenant_id = $1 AND m.left_at IS NULL ORDER BY a.handle;

-- name: Rules :many
SELECT id, group_id, group_name, cluster, cluster_selector, role_id, role, namespace, at_once_seconds, per_day_seconds,
       approver_group_id, approver_group, emergency, cleanup, approvals, at_most_seconds, reason_pattern, slack_channel
FROM live_rules WHERE tenant_id = $1 ORDER BY created_at, id;

-- name: Grants :many
-- A grant counts as requested if a request began it, unless an admin has since made it permanent or nearly so.
SELECT g.id, g.account_id, g.group_id, g.account, g.group_name, g.cluster_id, g.cluster, g.cluster_selector,
       g.role_id, g.role, g.namespace, g.waits_until, g.ends_at, g.reason, g.cleanup,
       coalesce(given.since <= g.starts_at AND NOT counts_as_permanent(given.until, g.ends_at), false)::boolean
       AS requested
FROM named_grants g LEFT JOIN (
    SELECT r.given_id, min(r.given_from) AS since, max(r.given_until) AS until FROM requests r
    WHERE r.tenant_id = @tenant_id AND r.status = 'approved' GROUP BY r.given_id
) given ON given.given_id = g.id
WHERE g.tenant_id = @tenant_id AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz) ORDER BY g.starts_at, g.id;

-- name: Ceilings :many
SELECT id, ceiling, namespaces FROM clusters WHERE tenant_id = $1 AND deleted_at IS NULL;
