-- name: TakeTurn :exec
SELECT pg_advisory_xact_lock(hashtextextended('configuration of ' || (@tenant_id::uuid)::text, 0));

-- name: Managed :many
SELECT kind, name, target_id, made FROM managed WHERE tenant_id = $1 ORDER BY kind, name;

-- name: Manage :exec
INSERT INTO managed (tenant_id, kind, name, target_id, made) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (tenant_id, kind, name) DO UPDATE SET target_id = excluded.target_id, made = excluded.made;

-- name: Release :exec
DELETE FROM managed WHERE tenant_id = $1 AND kind = $2 AND name = $3;

-- name: ManagedIDs :many
SELECT target_id FROM managed WHERE tenant_id = $1 AND kind <> 'member';

-- name: Accounts :many
SELECT id, handle, name, kind FROM accounts WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY handle;

-- name: Groups :many
SELECT id, name FROM groups WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY lower(name);

-- name: Memberships :many
SELECT m.id, m.group_id, m.account_id, a.handle,
       (m.added_by IS NOT NULL AND m.ends_at IS NULL AND NOT m.waiting)::boolean AS standing
FROM memberships m JOIN accounts a ON a.id = m.account_id
WHERE m.tenant_id = $1 AND m.left_at IS NULL ORDER BY a.handle;

-- name: Rules :many
SELECT id, group_id, group_name, cluster, cluster_selector, role_id, role, namespace, at_once_seconds, per_day_seconds,
       approver_group_id, approver_group, emergency
FROM live_rules WHERE tenant_id = $1 ORDER BY created_at, id;

-- name: Grants :many
SELECT g.id, g.account_id, g.group_id, g.account, g.group_name, g.cluster, g.cluster_selector, g.role_id, g.role,
       g.namespace, g.waits_until, g.ends_at, g.reason,
       (g.id IN (SELECT r.given_id FROM requests r
                 WHERE r.tenant_id = @tenant_id AND r.given_id IS NOT NULL AND r.grant_id IS DISTINCT FROM r.given_id)
       )::boolean AS requested
FROM named_grants g
WHERE g.tenant_id = @tenant_id AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz) ORDER BY g.starts_at, g.id;

-- name: InUse :one
SELECT (EXISTS (SELECT 1 FROM grants g WHERE g.tenant_id = @tenant_id
            AND @id::uuid IN (g.account_id, g.group_id, g.role_id)
            AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz))
    OR EXISTS (SELECT 1 FROM live_rules r
               WHERE r.tenant_id = @tenant_id AND @id::uuid IN (r.group_id, r.approver_group_id, r.role_id))
    OR EXISTS (SELECT 1 FROM trusts t WHERE t.account_id = @id::uuid)
    OR EXISTS (SELECT 1 FROM memberships m
               WHERE (m.group_id = @id::uuid OR m.account_id = @id::uuid) AND m.left_at IS NULL))::boolean;
