-- +goose Up
-- What the other admins must hear of.
CREATE TABLE alerts (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    at          timestamptz NOT NULL,
    kind        text NOT NULL,
    actor       text NOT NULL,
    event       jsonb NOT NULL,
    readers     uuid[] NOT NULL, -- who the other admins were at the time
    bulletin_id uuid,            -- the alerts that left in one message share it
    told_at     timestamptz
);
CREATE INDEX alerts_newest ON alerts (tenant_id, at, id);
CREATE INDEX alerts_untold ON alerts (tenant_id) WHERE told_at IS NULL;
CREATE INDEX alerts_bulletin ON alerts (bulletin_id);
CREATE INDEX alerts_told ON alerts (tenant_id, told_at) WHERE bulletin_id = id;

-- It repeats the actor and the kind, by which every page groups it.
CREATE TABLE unseen_alerts (
    account_id uuid NOT NULL,
    actor      text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    alert_id   uuid NOT NULL REFERENCES alerts ON DELETE CASCADE,
    PRIMARY KEY (account_id, actor, kind, alert_id)
);
CREATE INDEX unseen_alerts_alert ON unseen_alerts (alert_id);

-- Each use of an emergency rule, and who signed off its receipt.
CREATE TABLE emergencies (
    alert_id   uuid PRIMARY KEY REFERENCES alerts,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    grant_id   uuid NOT NULL REFERENCES grants,
    account_id uuid NOT NULL,
    ends_at    timestamptz NOT NULL,
    signed_at  timestamptz,
    signed_by  text NOT NULL DEFAULT '',
    note       text NOT NULL DEFAULT ''
);
CREATE INDEX emergencies_grant ON emergencies (grant_id);
CREATE INDEX emergencies_unsettled ON emergencies (tenant_id) WHERE signed_at IS NULL OR signed_at < ends_at;

-- A signature that was given while the access ran does not cover what was done after it.
CREATE VIEW open_emergencies AS
SELECT e.alert_id, e.tenant_id, e.grant_id FROM emergencies e
WHERE (e.signed_at IS NULL OR e.signed_at < e.ends_at) AND (e.signed_at IS NULL OR EXISTS (
    SELECT 1 FROM grant_usage u WHERE u.grant_id = e.grant_id AND u.last_used_at > e.signed_at));

ALTER TABLE tenants ADD escalation_minutes integer NOT NULL DEFAULT 15;
ALTER TABLE webhooks ADD format text NOT NULL DEFAULT 'slack';
ALTER TABLE rules ADD emergency boolean NOT NULL DEFAULT false;
ALTER TABLE requests
    ADD emergency    boolean NOT NULL DEFAULT false, -- an emergency rule approved it
    ADD command_id   uuid,                           -- the `curfew run` that asked
    ADD escalates_at timestamptz,                    -- null if the admins had it from the start
    ADD escalated    boolean NOT NULL DEFAULT false; -- the admins have been told

-- These two views are made again only to gain the new columns.
DROP VIEW live_rules;
CREATE VIEW live_rules AS
SELECT r.*, g.name AS group_name, coalesce(c.name, r.cluster_selector)::text AS cluster, ro.name AS role,
       ro.cluster_role, coalesce(approvers.name, '')::text AS approver_group
FROM rules r
JOIN groups g ON g.id = r.group_id AND g.deleted_at IS NULL
LEFT JOIN clusters c ON c.id = r.cluster_id
JOIN roles ro ON ro.id = r.role_id AND ro.deleted_at IS NULL
LEFT JOIN groups approvers ON approvers.id = r.approver_group_id AND approvers.deleted_at IS NULL
WHERE r.deleted_at IS NULL AND c.deleted_at IS NULL;

-- A pending request is void once what it asks about is gone. It reads as closed from that moment,
-- whichever code path caused it; a job then stores that and tells people.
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
       ))::boolean AS void
FROM requests r;
