-- +goose Up

-- A grant that starts later waits for its start. One that starts at once has no such moment, and takes effect as soon
-- as it is stored, because its start comes from another replica's clock. The same goes for a revoke.
ALTER TABLE grants
    ADD waits_until timestamptz CHECK (waits_until = starts_at),
    ADD continues   uuid REFERENCES grants; -- the group's grant that this is one member's extra time on
CREATE INDEX grants_continuing ON grants (continues) WHERE continues IS NOT NULL;

-- Whether a grant, or a row of holdings, is over, and whether it gives access. This is the one place in SQL that says
-- so, and notice.Grant is the one in Go.
CREATE FUNCTION is_over(ends_at timestamptz, revoked_at timestamptz, at timestamptz)
    RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN NOT (revoked_at IS NULL AND (ends_at IS NULL OR ends_at > at));
CREATE FUNCTION is_live(waits_until timestamptz, ends_at timestamptz, revoked_at timestamptz, at timestamptz)
    RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN NOT is_over(ends_at, revoked_at, at) AND (waits_until IS NULL OR waits_until <= at);

-- Every grant that an account holds, held or will hold, directly or through a group. Leaving the group reads as a
-- revoke. Whether the account is disabled is a separate question.
CREATE OR REPLACE VIEW holdings AS
SELECT g.id AS grant_id, g.tenant_id, g.account_id, g.group_id, g.cluster_id, g.role_id, g.namespace,
       g.starts_at, g.starts_at AS held_from, g.ends_at, g.email_at, g.revoked_at, g.waits_until
FROM grants g
WHERE g.account_id IS NOT NULL
UNION ALL
SELECT g.id, g.tenant_id, m.account_id, g.group_id, g.cluster_id, g.role_id, g.namespace,
       g.starts_at, greatest(g.starts_at, m.joined_at), g.ends_at, g.email_at,
       CASE WHEN m.left_at < coalesce(g.ends_at, 'infinity') THEN least(g.revoked_at, m.left_at) ELSE g.revoked_at END,
       g.waits_until
FROM grants g
JOIN memberships m ON m.group_id = g.group_id
WHERE m.joined_at < coalesce(least(g.revoked_at, g.ends_at), 'infinity')
  AND (m.left_at IS NULL OR m.left_at > g.starts_at);

-- A grant with the names that pages and the API show.
-- Each name is a look-up rather than a join: planning seven joins takes ten times as long as reading a page.
DROP VIEW named_grants;
CREATE VIEW named_grants AS
SELECT g.*,
       (SELECT c.name FROM clusters c WHERE c.id = g.cluster_id)::text AS cluster,
       (SELECT r.name FROM roles r WHERE r.id = g.role_id)::text AS role,
       (SELECT r.cluster_role FROM roles r WHERE r.id = g.role_id)::text AS cluster_role,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = g.account_id), '')::text AS account,
       coalesce((SELECT gr.name FROM groups gr WHERE gr.id = g.group_id), '')::text AS group_name,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = g.granted_by), '')::text AS granted_by_handle,
       coalesce(b.problem, 'pending')::text AS binding_problem, coalesce(b.detail, '')::text AS binding_detail,
       (g.revoked_at IS NOT NULL AND g.account_id IS NOT NULL AND g.account_id IS NOT DISTINCT FROM (
           SELECT c.author_id FROM grant_changes c WHERE c.grant_id = g.id AND c.kind = 'revoked' LIMIT 1
       ))::boolean AS given_back,
       ((SELECT c.deleted_at IS NOT NULL FROM clusters c WHERE c.id = g.cluster_id)
        OR (SELECT r.deleted_at IS NOT NULL FROM roles r WHERE r.id = g.role_id))::boolean AS target_deleted
FROM grants g
LEFT JOIN bindings b ON b.cluster_id = g.cluster_id AND b.role_id = g.role_id AND b.namespace = g.namespace;

-- Agents' refresh tokens join the terminals'. Only authorisation codes stay in oauth_tickets.
ALTER TABLE refresh_tokens
    ALTER sign_in_id DROP NOT NULL,
    ADD agent_session_id uuid REFERENCES agent_sessions ON DELETE CASCADE,
    ADD client_id        text NOT NULL DEFAULT '', -- the OAuth client that an agent's token was issued to
    ADD replaces         bytea, -- the hash of the token that was traded for this one
    ADD CHECK ((sign_in_id IS NULL) <> (agent_session_id IS NULL));
CREATE INDEX refresh_tokens_agent_session ON refresh_tokens (agent_session_id) WHERE agent_session_id IS NOT NULL;

WITH moved AS (DELETE FROM oauth_tickets WHERE kind = 'refresh' RETURNING *)
INSERT INTO refresh_tokens (hash, agent_session_id, client_id, spent)
SELECT hash, session_id, client_id, used_at IS NOT NULL FROM moved;

-- The tokens that nothing has ended. They may have expired. Deleting a cluster ends its tokens without touching them.
CREATE VIEW unrevoked_tokens AS
SELECT k.id, k.account_id, k.sign_in_id, k.created_by, k.created_at, k.expires_at, k.last_used_at,
       coalesce(c.name, '')::text AS cluster
FROM tokens k LEFT JOIN clusters c ON c.id = k.cluster_id
WHERE k.revoked_at IS NULL AND c.deleted_at IS NULL;

-- Removing a provider lifts its hold on everyone in the workspace.
-- +goose StatementBegin
CREATE FUNCTION note_provider_removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO access_changes (tenant_id) VALUES (OLD.tenant_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER access_change_on_delete AFTER DELETE ON sso_providers
    FOR EACH ROW EXECUTE FUNCTION note_provider_removed();
