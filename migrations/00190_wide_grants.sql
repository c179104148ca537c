-- +goose Up
ALTER TABLE clusters
    ADD labels               jsonb NOT NULL DEFAULT '{}',
    ADD protected_namespaces text[]; -- null until an admin chooses them

CREATE FUNCTION protected_of(chosen text[], own_namespace text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN coalesce(chosen, CASE WHEN own_namespace IN ('', 'curfew-system', 'kube-system')
        THEN ARRAY['curfew-system', 'kube-system'] ELSE ARRAY['curfew-system', 'kube-system', own_namespace] END);

CREATE TRIGGER access_change_on_protection AFTER UPDATE OF protected_namespaces ON clusters
    FOR EACH ROW WHEN (OLD.protected_namespaces IS DISTINCT FROM NEW.protected_namespaces)
    EXECUTE FUNCTION note_access_change();

-- The column "namespace" may now hold a list, which can be too long for an index.
CREATE FUNCTION scope_key(namespace text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(namespace) <= 63 THEN namespace ELSE encode(sha256(namespace::bytea), 'hex') END;

-- Stands for a cluster or a selector, where one id has to say which of them a grant is for.
CREATE FUNCTION place_id(cluster_id uuid, cluster_selector text) RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN coalesce(cluster_id, encode(substr(sha256(cluster_selector::bytea), 1, 16), 'hex')::uuid);

ALTER TABLE grants ALTER cluster_id DROP NOT NULL;
ALTER TABLE grants ADD cluster_selector text NOT NULL DEFAULT '';
ALTER TABLE grants ADD CHECK ((cluster_id IS NULL) = (cluster_selector <> ''));
DROP INDEX grants_cluster;
CREATE INDEX grants_cluster ON grants (cluster_id, role_id) WHERE revoked_at IS NULL;
CREATE INDEX grants_wide ON grants (tenant_id, ends_at)
    WHERE revoked_at IS NULL AND (cluster_selector <> '' OR namespace ~ ',|.[*]|[*].');

ALTER TABLE rules ALTER cluster_id DROP NOT NULL;
ALTER TABLE rules ADD cluster_selector text NOT NULL DEFAULT '';
ALTER TABLE rules ADD CHECK ((cluster_id IS NULL) = (cluster_selector <> ''));
DROP INDEX rules_access;
CREATE UNIQUE INDEX rules_access
    ON rules (group_id, place_id(cluster_id, cluster_selector), role_id, scope_key(namespace)) WHERE deleted_at IS NULL;

ALTER TABLE requests ALTER cluster_id DROP NOT NULL;
ALTER TABLE requests ADD cluster_selector text NOT NULL DEFAULT '', ADD starts_at timestamptz;
ALTER TABLE requests ADD CHECK ((cluster_id IS NULL) = (cluster_selector <> ''));

ALTER TABLE bindings DROP CONSTRAINT bindings_pkey;
ALTER TABLE bindings
    ADD id      uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    ADD reached text[] NOT NULL DEFAULT '{}'; -- for a list, the namespaces that have its binding
CREATE UNIQUE INDEX bindings_need ON bindings (cluster_id, role_id, scope_key(namespace));
CREATE TRIGGER access_change_on_insert AFTER INSERT ON bindings
    FOR EACH ROW WHEN (NEW.reached <> '{}') EXECUTE FUNCTION note_access_change();
CREATE TRIGGER access_change AFTER UPDATE OF reached ON bindings
    FOR EACH ROW WHEN (OLD.reached <> NEW.reached) EXECUTE FUNCTION note_access_change();

-- One row for each stretch of time in which a grant's selector matched a cluster.
CREATE TABLE grant_clusters (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id  uuid NOT NULL,
    grant_id   uuid NOT NULL REFERENCES grants,
    cluster_id uuid NOT NULL,
    joined_at  timestamptz NOT NULL,
    left_at    timestamptz,
    FOREIGN KEY (tenant_id, cluster_id) REFERENCES clusters (tenant_id, id)
);
CREATE UNIQUE INDEX grant_clusters_current ON grant_clusters (grant_id, cluster_id) WHERE left_at IS NULL;
CREATE INDEX grant_clusters_grant ON grant_clusters (grant_id, cluster_id);
CREATE INDEX grant_clusters_cluster ON grant_clusters (cluster_id);
-- A new grant has made its own note.
CREATE TRIGGER access_change AFTER UPDATE ON grant_clusters FOR EACH ROW EXECUTE FUNCTION note_access_change();
CREATE TRIGGER access_change_on_labels AFTER UPDATE OF labels ON clusters
    FOR EACH ROW EXECUTE FUNCTION note_access_change();

-- Where every grant reaches or reached, whether it names its cluster or selects it.
CREATE VIEW grant_reach AS
SELECT grant_id, cluster_id, joined_at, left_at FROM grant_clusters
UNION ALL
SELECT id, cluster_id, '-infinity'::timestamptz, NULL::timestamptz FROM grants WHERE cluster_id IS NOT NULL;

-- A job clears "waiting" at the start and sets left_at at the end. Grants do not wait for it: see holdings.
ALTER TABLE memberships
    ADD waits_until timestamptz CHECK (waits_until = joined_at),
    ADD waiting     boolean NOT NULL DEFAULT false,
    ADD ends_at     timestamptz;
CREATE INDEX memberships_timed ON memberships (ends_at) WHERE waits_until IS NOT NULL OR ends_at IS NOT NULL;

CREATE VIEW members AS
SELECT id, group_id, account_id, ends_at FROM memberships WHERE left_at IS NULL AND NOT waiting;

-- Every grant that an account holds, held or will hold, directly or through a group. Leaving the group reads as a
-- revoke, and a membership that ends first lends the grant its end. Whether the account is disabled is a separate
-- question. A grant with a selector has no cluster_id: grant_reach says where it holds.
CREATE OR REPLACE VIEW holdings AS
SELECT g.id AS grant_id, g.tenant_id, g.account_id, g.group_id, g.cluster_id, g.role_id, g.namespace,
       g.starts_at, g.starts_at AS held_from, g.ends_at, g.email_at, g.revoked_at, g.waits_until, g.cluster_selector
FROM grants g
WHERE g.account_id IS NOT NULL
UNION ALL
SELECT g.id, g.tenant_id, m.account_id, g.group_id, g.cluster_id, g.role_id, g.namespace,
       g.starts_at, greatest(g.starts_at, m.joined_at), g.ends_at, g.email_at,
       CASE WHEN m.left_at < coalesce(g.ends_at, 'infinity') THEN least(g.revoked_at, m.left_at) ELSE g.revoked_at END,
       g.waits_until, g.cluster_selector
FROM grants g
JOIN memberships m ON m.group_id = g.group_id AND m.waits_until IS NULL AND m.ends_at IS NULL
WHERE m.joined_at < coalesce(least(g.revoked_at, g.ends_at), 'infinity')
  AND (m.left_at IS NULL OR m.left_at > g.starts_at)
UNION ALL
SELECT g.id, g.tenant_id, m.account_id, g.group_id, g.cluster_id, g.role_id, g.namespace,
       CASE WHEN m.ends_at < coalesce(g.ends_at, 'infinity') THEN greatest(g.starts_at, m.joined_at)
            ELSE g.starts_at END,
       greatest(g.starts_at, m.joined_at), least(g.ends_at, m.ends_at),
       -- No e-mail is due sooner than a day before the end. The notice rule gives the exact moment.
       least(g.email_at, m.ends_at - interval '24 hours'),
       CASE WHEN least(g.revoked_at, m.left_at) < coalesce(least(g.ends_at, m.ends_at), 'infinity')
            THEN least(g.revoked_at, m.left_at) END,
       greatest(g.waits_until, m.waits_until), g.cluster_selector
FROM grants g
JOIN memberships m ON m.group_id = g.group_id AND (m.waits_until IS NOT NULL OR m.ends_at IS NOT NULL)
WHERE m.joined_at < coalesce(least(g.revoked_at, g.ends_at), 'infinity')
  AND coalesce(least(m.left_at, m.ends_at), 'infinity') > g.starts_at;

-- A grant with the names that pages and the API show.
-- Each name is a look-up rather than a join: planning seven joins takes ten times as long as reading a page.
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

-- A rule goes with its group, cluster or role.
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

-- The rules that a request lies within. Package rule decides that, and keeps it up to date while the request waits.
CREATE TABLE request_rules (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    request_id uuid NOT NULL REFERENCES requests ON DELETE CASCADE,
    rule_id    uuid NOT NULL REFERENCES rules,
    PRIMARY KEY (request_id, rule_id)
);
INSERT INTO request_rules (tenant_id, request_id, rule_id)
SELECT r.tenant_id, r.id, ru.id FROM requests r
JOIN rules ru ON ru.cluster_id = r.cluster_id AND ru.role_id = r.role_id AND ru.namespace IN (r.namespace, '*')
WHERE ru.deleted_at IS NULL;

-- Who besides the admins may decide a request, by the rules and groups as they are now.
CREATE OR REPLACE VIEW request_approvers AS
SELECT r.id AS request_id, approver.account_id, ru.group_id
FROM requests r
JOIN request_rules fit ON fit.request_id = r.id
JOIN rules ru ON ru.id = fit.rule_id AND ru.deleted_at IS NULL
JOIN members asker ON asker.account_id = r.account_id AND asker.group_id = ru.group_id
JOIN members approver ON approver.group_id = ru.approver_group_id
WHERE approver.account_id <> r.account_id;

-- The groups that a newcomer joins.
CREATE TABLE invite_groups (
    tenant_id uuid NOT NULL,
    invite_id uuid NOT NULL REFERENCES invites ON DELETE CASCADE,
    group_id  uuid NOT NULL,
    PRIMARY KEY (invite_id, group_id),
    FOREIGN KEY (tenant_id, group_id) REFERENCES groups (tenant_id, id)
);
