-- name: HoldAccount :one
SELECT (disabled_at IS NULL)::boolean FROM accounts WHERE id = $1 FOR SHARE;

-- name: HoldMemberships :many
SELECT group_id, ends_at FROM members WHERE account_id = $1 ORDER BY id FOR SHARE;

-- name: Origins :many
SELECT group_id::uuid FROM grant_origins WHERE grant_id = $1;

-- name: Approves :one
SELECT EXISTS (SELECT 1 FROM members m JOIN live_rules r ON r.approver_group_id = m.group_id
    WHERE m.account_id = $1);

-- name: Insert :exec
INSERT INTO requests (id, tenant_id, account_id, grant_id, cluster_id, role_id, namespace,
    seconds, reason, agent_session_id, agent, created_at, expires_at, cluster_selector, starts_at, command_id,
    cleanup)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: Get :one
SELECT * FROM named_requests WHERE tenant_id = $1 AND id = $2;

-- name: Lock :exec
SELECT 1 FROM requests WHERE id = $1 FOR NO KEY UPDATE;

-- name: Close :exec
UPDATE requests SET status = $2, closed_at = $3, closed_by = $4, note = $5, rule_id = $6,
    given_id = $7, given_from = $8, given_until = $9, seen = $10, emergency = $11,
    cleanup = coalesce(sqlc.narg(cleanup), cleanup)
WHERE id = $1;

-- name: Recent :many
SELECT * FROM named_requests WHERE account_id = @account_id AND created_at > @since ORDER BY created_at DESC;

-- name: DeciderFacts :one
SELECT EXISTS (SELECT 1 FROM request_approvers ap
    WHERE ap.request_id = @request_id AND ap.account_id = @account_id) AS approver,
       EXISTS (SELECT 1 FROM accounts a WHERE a.tenant_id = @tenant_id AND a.id <> @account_id
               AND a.role = 'admin' AND a.kind = 'person' AND a.disabled_at IS NULL) AS other_admin;

-- name: Approvals :many
SELECT ap.request_id, ap.account_id, a.handle, ap.seconds, (a.role = 'admin')::boolean AS admin,
       ARRAY(SELECT m.group_id FROM members m WHERE m.account_id = a.id)::uuid[] AS groups,
       ARRAY(SELECT may.group_id FROM request_approvers may
             WHERE may.request_id = ap.request_id AND may.account_id = a.id ORDER BY 1)::uuid[] AS approves_for
FROM request_approvals ap JOIN accounts a ON a.id = ap.account_id AND a.disabled_at IS NULL
WHERE ap.request_id = ANY (@ids::uuid[]) ORDER BY ap.at, a.handle;

-- name: AddApproval :execrows
INSERT INTO request_approvals (tenant_id, request_id, account_id, at, seconds) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING;

-- name: PartlyApproved :many
SELECT r.id, r.tenant_id, count(*) AS approvals FROM requests r JOIN request_approvals ap ON ap.request_id = r.id
WHERE r.status = 'pending' GROUP BY r.id, r.tenant_id;

-- name: DropLapsedApprovals :exec
DELETE FROM request_approvals WHERE request_id = @request_id AND account_id <> ALL (@counted::uuid[]);

-- name: Admins :many
SELECT id, handle FROM accounts
WHERE tenant_id = $1 AND kind = 'person' AND disabled_at IS NULL AND role = 'admin' ORDER BY handle;

-- name: Approvers :many
SELECT DISTINCT ap.request_id, a.id, a.handle FROM request_approvers ap JOIN accounts a ON a.id = ap.account_id
WHERE ap.request_id = ANY (@ids::uuid[]) AND a.kind = 'person' AND a.disabled_at IS NULL ORDER BY a.handle;

-- name: SetEscalation :exec
UPDATE requests SET escalates_at = $2 WHERE id = $1;

-- name: Unanswered :many
SELECT r.tenant_id, r.id FROM requests r
WHERE r.status = 'pending' AND r.escalates_at IS NOT NULL AND NOT r.escalated
  AND (r.escalates_at <= @now::timestamptz OR NOT EXISTS (
      SELECT 1 FROM request_approvers ap JOIN accounts a ON a.id = ap.account_id
      WHERE ap.request_id = r.id AND a.kind = 'person' AND a.disabled_at IS NULL))
LIMIT 500;

-- name: Escalate :execrows
UPDATE requests SET escalated = true, escalates_at = least(escalates_at, @now::timestamptz)
WHERE id = @id AND status = 'pending' AND NOT escalated;

-- name: List :many
SELECT r.* FROM named_requests r
WHERE r.tenant_id = @tenant_id AND (r.created_at, r.id) < (@before::timestamptz, @before_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR r.account_id = sqlc.narg(account_id))
  AND (sqlc.narg(approver_id)::uuid IS NULL
       OR EXISTS (SELECT 1 FROM request_approvers ap
           WHERE ap.request_id = r.id AND ap.account_id = sqlc.narg(approver_id)))
  AND (@status::text IN ('', r.status) OR r.status = 'pending' AND @status IN ('withdrawn', 'expired')
       OR r.status = 'approved' AND r.starts_at IS NOT NULL AND @status = 'scheduled')
  AND @status::text IN ('', CASE WHEN r.void THEN 'withdrawn' WHEN r.status = 'pending'
      AND r.expires_at <= @now::timestamptz THEN 'expired'
      WHEN r.given_waits_until > @now::timestamptz THEN 'scheduled' ELSE r.status END)
ORDER BY r.created_at DESC, r.id DESC LIMIT sqlc.arg('fetch')::int;

-- Every page runs this, so it picks the latest few before it joins anything. The values in sub-selects are hidden
-- from the planner, which would otherwise take longer to plan for them each time than the query takes to run.
-- name: Bell :many
SELECT n.* FROM named_requests n WHERE NOT n.void AND n.id = ANY (ARRAY(
    SELECT r.id FROM requests r
    WHERE r.tenant_id = (SELECT @tenant_id::uuid) AND r.status = 'pending' AND r.expires_at > (SELECT @now::timestamptz)
      AND ((SELECT @admin::bool) OR EXISTS (SELECT 1 FROM memberships m JOIN rules ru ON ru.approver_group_id = m.group_id
          WHERE m.account_id = @account_id))
      AND NOT EXISTS (SELECT 1 FROM request_approvals done WHERE done.request_id = r.id AND done.account_id = @account_id)
      AND CASE WHEN NOT (SELECT @admin::bool) THEN EXISTS (SELECT 1 FROM request_approvers ap
          WHERE ap.request_id = r.id AND ap.account_id = @account_id)
               WHEN r.escalates_at > @now::timestamptz THEN EXISTS (SELECT 1 FROM request_approvers ap
                   WHERE ap.request_id = r.id AND ap.account_id = @account_id)
               WHEN r.account_id <> @account_id THEN true
               ELSE NOT EXISTS (SELECT 1 FROM accounts a WHERE a.tenant_id = @tenant_id AND a.id <> @account_id
                                AND a.role = 'admin' AND a.kind = 'person' AND a.disabled_at IS NULL) END
    ORDER BY r.created_at DESC LIMIT 20
) || ARRAY(
    SELECT r.id FROM requests r WHERE r.account_id = (SELECT @account_id::uuid)
      AND r.created_at > (SELECT @since::timestamptz) AND NOT r.seen
      AND (r.status <> 'pending' OR r.expires_at > @now::timestamptz)
    ORDER BY r.created_at DESC LIMIT 20
))
ORDER BY n.created_at DESC;

-- name: MarkSeen :exec
UPDATE requests SET seen = true WHERE account_id = @account_id AND id = ANY (@ids::uuid[]) AND status <> 'pending';

-- name: Lapsed :many
SELECT tenant_id, id FROM named_requests WHERE status = 'pending' AND (void OR expires_at <= @now::timestamptz)
LIMIT 500;

-- name: Roles :many
SELECT id, name, cluster_role FROM roles WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY built_in DESC, id;

-- name: SaveRefusal :exec
INSERT INTO last_refusals (account_id, tenant_id, at, call, cluster, role, namespace)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (account_id) DO UPDATE SET at = $3, call = $4, cluster = $5, role = $6, namespace = $7;

-- name: LastRefusal :one
SELECT call, cluster, role, namespace FROM last_refusals WHERE account_id = @account_id AND at > @since;

-- name: MaybeCovered :many
-- A command gives its grant back when it ends, and an agent uses only the grants that it was given. So their requests
-- are never covered, and a command's grant covers none.
SELECT r.tenant_id, r.id, r.account_id, array_agg(h.grant_id)::uuid[] AS given_since
FROM requests r JOIN holdings h ON h.account_id = r.account_id
WHERE r.status = 'pending' AND r.grant_id IS NULL AND r.command_id IS NULL AND r.agent_session_id IS NULL
  AND r.cleanup IS NOT false
  AND (sqlc.narg(account_id)::uuid IS NULL OR r.account_id = sqlc.narg(account_id))
  AND (h.cluster_id IS NULL OR h.cluster_id = r.cluster_id) AND NOT is_over(h.ends_at, h.revoked_at, @now::timestamptz)
  AND (h.held_from BETWEEN r.created_at AND @now::timestamptz
       OR EXISTS (SELECT 1 FROM grant_changes c WHERE c.grant_id = h.grant_id AND c.at >= r.created_at))
  AND NOT EXISTS (SELECT 1 FROM requests run WHERE run.given_id = h.grant_id AND run.command_id IS NOT NULL)
GROUP BY r.id ORDER BY r.id;
