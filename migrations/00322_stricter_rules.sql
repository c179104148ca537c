-- +goose Up
ALTER TABLE rules
    ADD approvals       integer NOT NULL DEFAULT 1,
    ADD at_most_seconds bigint NOT NULL DEFAULT 0, -- 0 for no limit
    ADD reason_pattern  text NOT NULL DEFAULT '',
    ADD slack_channel   text NOT NULL DEFAULT '';

CREATE TABLE request_approvals (
    tenant_id  uuid NOT NULL,
    request_id uuid NOT NULL REFERENCES requests ON DELETE CASCADE,
    account_id uuid NOT NULL,
    at         timestamptz NOT NULL,
    seconds    bigint NOT NULL,
    PRIMARY KEY (request_id, account_id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
INSERT INTO request_approvals
SELECT tenant_id, id, closed_by, closed_at, seconds FROM requests WHERE status = 'approved' AND closed_by IS NOT NULL;

-- The people whose approval can count towards a rule, now or in a shift to come.
CREATE VIEW rule_approvers AS
SELECT r.id AS rule_id, a.id AS account_id FROM rules r
JOIN accounts a ON a.tenant_id = r.tenant_id AND a.kind = 'person' AND a.disabled_at IS NULL
WHERE a.role = 'admin' OR EXISTS (
    SELECT 1 FROM memberships m WHERE m.group_id = r.approver_group_id AND m.account_id = a.id AND m.left_at IS NULL);

DROP VIEW live_rules;
CREATE VIEW live_rules AS
SELECT r.*, g.name AS group_name, coalesce(c.name, r.cluster_selector)::text AS cluster, ro.name AS role,
       ro.cluster_role, coalesce(approvers.name, '')::text AS approver_group,
       -- Nobody approves their own request, so with no approver to spare only someone else can ask.
       (r.approvals > 1 AND (
           SELECT count(*) < r.approvals OR count(*) = r.approvals AND coalesce((
               SELECT bool_and(m.account_id IN (SELECT p.account_id FROM rule_approvers p WHERE p.rule_id = r.id))
               FROM memberships m WHERE m.group_id = r.group_id AND m.left_at IS NULL), false)
           FROM rule_approvers ap WHERE ap.rule_id = r.id
       ))::boolean AS unsatisfiable
FROM rules r
JOIN groups g ON g.id = r.group_id AND g.deleted_at IS NULL
LEFT JOIN clusters c ON c.id = r.cluster_id
JOIN roles ro ON ro.id = r.role_id AND ro.deleted_at IS NULL
LEFT JOIN groups approvers ON approvers.id = r.approver_group_id AND approvers.deleted_at IS NULL
WHERE r.deleted_at IS NULL AND c.deleted_at IS NULL;

DROP VIEW named_requests;
CREATE VIEW named_requests AS
SELECT r.*,
       (SELECT a.handle FROM accounts a WHERE a.id = r.account_id)::text AS account,
       coalesce((SELECT c.name FROM clusters c WHERE c.id = r.cluster_id), r.cluster_selector)::text AS cluster,
       (SELECT ro.name FROM roles ro WHERE ro.id = r.role_id)::text AS role,
       (SELECT g.ends_at FROM grants g WHERE g.id = r.grant_id) AS grant_ends_at,
       (SELECT g.waits_until FROM grants g
        WHERE g.id = r.given_id AND r.starts_at IS NOT NULL AND g.revoked_at IS NULL) AS given_waits_until,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = r.closed_by), '')::text AS closer,
       (r.status = 'pending' AND (
           (SELECT g.revoked_at FROM grants g WHERE g.id = r.grant_id) IS NOT NULL
           OR (SELECT a.disabled_at IS NOT NULL FROM accounts a WHERE a.id = r.account_id)
           OR coalesce((SELECT c.deleted_at IS NOT NULL FROM clusters c WHERE c.id = r.cluster_id), false)
           OR (SELECT ro.deleted_at IS NOT NULL FROM roles ro WHERE ro.id = r.role_id)
           OR EXISTS (
               SELECT 1 FROM grant_origins o WHERE o.grant_id = r.grant_id AND NOT EXISTS (
                   SELECT 1 FROM members m WHERE m.group_id = o.group_id AND m.account_id = r.account_id))
       ))::boolean AS void,
       (SELECT ro.cluster_role FROM roles ro WHERE ro.id = r.role_id)::text AS cluster_role,
       ARRAY(SELECT a.handle FROM request_approvals ap JOIN accounts a ON a.id = ap.account_id
             WHERE ap.request_id = r.id ORDER BY ap.at, a.handle)::text[] AS approved_by
FROM requests r;
