-- +goose Up

ALTER TABLE grants ADD COLUMN cleanup boolean NOT NULL DEFAULT false;
ALTER TABLE rules ADD COLUMN cleanup boolean NOT NULL DEFAULT true;
ALTER TABLE requests ADD COLUMN cleanup boolean; -- null leaves it to the rule, or to the default

-- What was made or read under a grant and may outlive it.
CREATE TABLE outliving_objects (
    id         uuid PRIMARY KEY, -- of the call's audit event
    tenant_id  uuid NOT NULL,
    cluster_id uuid NOT NULL,
    account_id uuid NOT NULL,
    at         timestamptz NOT NULL,
    grant_id   uuid NOT NULL REFERENCES grants, -- whose group looks at it
    held_by    uuid[] NOT NULL DEFAULT '{}', -- it stays while the account holds any of these grants
    api_group  text NOT NULL,
    resource   text NOT NULL,
    namespace  text NOT NULL,
    name       text NOT NULL,
    uid        text NOT NULL DEFAULT '', -- empty until the cluster has answered
    label      text NOT NULL DEFAULT '', -- what notices call it
    command    text NOT NULL DEFAULT '', -- the kubectl command that made it
    expires_at timestamptz, -- of a token

    cleanup   boolean NOT NULL DEFAULT false, -- it was made under grants that clean up
    removable boolean NOT NULL DEFAULT false, -- it is of a kind that clean-up deletes
    retry_at  timestamptz NOT NULL DEFAULT 'epoch',
    claimed   boolean NOT NULL DEFAULT false, -- a replica is deleting it, until retry_at
    refusals  integer NOT NULL DEFAULT 0,

    state      text NOT NULL CHECK (state IN ('present', 'gone', 'removed', 'kept', 'unknown')),
    changed    boolean NOT NULL DEFAULT false, -- a Secret has other values than were read
    checked_at timestamptz,
    kept_by    text NOT NULL DEFAULT '',
    note       text NOT NULL DEFAULT '',
    FOREIGN KEY (tenant_id, cluster_id) REFERENCES clusters (tenant_id, id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
CREATE INDEX outliving_objects_age ON outliving_objects (tenant_id, at);
CREATE INDEX outliving_objects_uid ON outliving_objects (uid) WHERE cleanup;
CREATE INDEX outliving_objects_pending ON outliving_objects (account_id, cluster_id)
    WHERE cleanup AND removable AND state = 'present';
-- Notices name what will be deleted.
CREATE TRIGGER access_change AFTER UPDATE ON outliving_objects FOR EACH ROW
    WHEN (OLD.cleanup AND (OLD.uid, OLD.removable, OLD.state, OLD.held_by)
          IS DISTINCT FROM (NEW.uid, NEW.removable, NEW.state, NEW.held_by))
    EXECUTE FUNCTION note_access_change('account_id');

CREATE VIEW pending_cleanups AS SELECT * FROM outliving_objects WHERE cleanup AND removable AND state = 'present';

-- A workspace that has a role of one of these names keeps its own.
INSERT INTO roles (id, tenant_id, name, cluster_role, built_in, created_at)
SELECT ('ffffffff-fff' || added.place || substr(gen_random_uuid()::text, 14))::uuid, t.id, added.name,
       'curfew-' || added.name, true, now()
FROM tenants t, (VALUES (1, 'operator'), (2, 'debugger'), (3, 'cluster-viewer')) added (place, name)
WHERE NOT EXISTS (SELECT 1 FROM roles r WHERE r.tenant_id = t.id AND r.name = added.name AND r.deleted_at IS NULL);

DROP VIEW named_grants;
CREATE VIEW named_grants AS
SELECT g.*,
       coalesce((SELECT c.name FROM clusters c WHERE c.id = g.cluster_id), g.cluster_selector)::text AS cluster,
       (SELECT r.name FROM roles r WHERE r.id = g.role_id)::text AS role,
       (SELECT r.cluster_role FROM roles r WHERE r.id = g.role_id)::text AS cluster_role,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = g.account_id), '')::text AS account,
       coalesce((SELECT gr.name FROM groups gr WHERE gr.id = g.group_id), '')::text AS group_name,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = g.granted_by), '')::text AS granted_by_handle,
       coalesce(b.problem, 'pending')::text AS binding_problem, coalesce(b.detail, '')::text AS binding_detail,
       (g.revoked_at IS NOT NULL AND g.account_id IS NOT NULL AND g.account_id IS NOT DISTINCT FROM (
           SELECT c.author_id FROM grant_changes c WHERE c.grant_id = g.id AND c.kind = 'revoked' LIMIT 1
       ))::boolean AS given_back,
       (coalesce((SELECT c.deleted_at IS NOT NULL FROM clusters c WHERE c.id = g.cluster_id), false)
        OR (SELECT r.deleted_at IS NOT NULL FROM roles r WHERE r.id = g.role_id))::boolean AS target_deleted,
       place_id(g.cluster_id, g.cluster_selector)::uuid AS place_id, scope_key(g.namespace)::text AS scope_key
FROM grants g
LEFT JOIN bindings b
       ON b.cluster_id = g.cluster_id AND b.role_id = g.role_id AND scope_key(b.namespace) = scope_key(g.namespace);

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
