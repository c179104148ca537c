-- name: HoldGroup :one
SELECT id FROM groups WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL FOR SHARE;

-- name: Save :exec
INSERT INTO rules (id, tenant_id, group_id, cluster_id, role_id, namespace, at_once_seconds,
    per_day_seconds, approver_group_id, created_at, cluster_selector, emergency, cleanup,
    approvals, at_most_seconds, reason_pattern, slack_channel)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
ON CONFLICT (id) DO UPDATE
SET group_id = $3, cluster_id = $4, role_id = $5, namespace = $6, at_once_seconds = $7, per_day_seconds = $8,
    approver_group_id = $9, cluster_selector = $11, emergency = $12, cleanup = $13,
    approvals = $14, at_most_seconds = $15, reason_pattern = $16, slack_channel = $17;

-- name: Get :one
SELECT * FROM live_rules WHERE tenant_id = $1 AND id = $2;

-- name: Delete :one
UPDATE rules SET deleted_at = $2 WHERE id = $1 AND deleted_at IS NULL RETURNING id;

-- name: List :many
SELECT * FROM live_rules WHERE tenant_id = @tenant_id AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT sqlc.arg('fetch')::int;

-- name: OfMember :many
SELECT r.* FROM live_rules r JOIN members m ON m.group_id = r.group_id
WHERE r.tenant_id = $1 AND m.account_id = $2 AND r.at_once_seconds > 0
ORDER BY r.emergency, r.cluster, r.namespace DESC, r.role, r.id;

-- name: Taken :many
-- Time that was given back, revoked or cut short was not had.
SELECT r.rule_id::uuid AS rule_id, r.given_from::timestamptz AS given_from,
       least(r.given_until, g.ends_at, g.revoked_at)::timestamptz AS until, r.cluster_id, r.role_id, r.namespace,
       ro.cluster_role, r.cluster_selector, (r.starts_at IS NOT NULL)::boolean AS booked,
       (NOT EXISTS (SELECT 1 FROM live_rules l WHERE l.id = r.rule_id))::boolean AS rule_deleted
FROM requests r JOIN grants g ON g.id = r.given_id JOIN roles ro ON ro.id = r.role_id
WHERE r.account_id = @account_id AND r.rule_id IS NOT NULL AND r.given_until > @since::timestamptz;

-- name: All :many
SELECT * FROM live_rules WHERE tenant_id = $1;

-- name: Waiting :many
SELECT r.id, r.cluster_id, r.cluster_selector, r.role_id, ro.cluster_role, r.namespace
FROM requests r JOIN roles ro ON ro.id = r.role_id
WHERE r.tenant_id = @tenant_id AND r.status = 'pending' AND (sqlc.narg(id)::uuid IS NULL OR r.id = sqlc.narg(id));

-- name: SetFits :exec
WITH unfit AS (DELETE FROM request_rules f WHERE f.request_id = @request_id AND f.rule_id <> ALL (@rule_ids::uuid[]))
INSERT INTO request_rules (tenant_id, request_id, rule_id) SELECT @tenant_id, @request_id, unnest(@rule_ids::uuid[])
ON CONFLICT DO NOTHING;

-- name: OwnSelectors :many
SELECT r.cluster_selector, c.name AS cluster
FROM clusters c JOIN live_rules r ON r.tenant_id = c.tenant_id JOIN memberships m ON m.group_id = r.group_id
WHERE c.id = @cluster_id AND m.account_id = @account_id AND m.left_at IS NULL
  AND r.cluster_selector <> '' AND r.at_once_seconds > 0 AND NOT r.emergency;

-- name: IsMember :one
SELECT EXISTS (SELECT 1 FROM memberships WHERE group_id = $1 AND account_id = $2 AND left_at IS NULL);

-- name: Booked :many
SELECT t.grant_id, t.keeps_until, r.given_from::timestamptz AS given_from
FROM requests r JOIN rules ru ON ru.id = r.rule_id
JOIN grant_ties t ON t.grant_id = r.given_id AND t.group_id = ru.group_id
WHERE r.tenant_id = @tenant_id AND ru.id = @rule_id AND r.starts_at > @now::timestamptz
ORDER BY t.grant_id, r.given_from;

-- name: TakenByLabel :many
SELECT DISTINCT t.grant_id, t.keeps_until, ru.cluster_selector
FROM grants g JOIN requests r ON r.given_id = g.id AND r.account_id = g.account_id
JOIN rules ru ON ru.id = r.rule_id AND ru.cluster_selector <> ''
JOIN grant_ties t ON t.grant_id = g.id AND t.group_id = ru.group_id
WHERE g.cluster_id = @cluster_id::uuid AND g.ends_at IS NOT NULL
  AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
  AND r.given_until > @now::timestamptz
ORDER BY t.grant_id;

-- name: GivingBySelector :many
SELECT * FROM live_rules WHERE tenant_id = $1 AND cluster_selector <> '' AND at_once_seconds > 0 ORDER BY created_at, id;

-- name: OfMembers :many
SELECT m.account_id, sqlc.embed(r) FROM live_rules r JOIN members m ON m.group_id = r.group_id
WHERE r.tenant_id = @tenant_id AND m.account_id = ANY (@account_ids::uuid[]) AND EXISTS (
    SELECT 1 FROM rules any_rule WHERE any_rule.tenant_id = @tenant_id AND any_rule.deleted_at IS NULL
      AND (any_rule.approvals > 1 OR any_rule.at_most_seconds > 0
           OR any_rule.reason_pattern <> '' OR any_rule.slack_channel <> ''))
ORDER BY r.id;
