-- +goose Up

-- Whether a grant, or a row of holdings, gives access at a moment. This is the one place in SQL that says so, and
-- notice.Grant.Live is the one in Go. The start and the revoke are not compared with the moment, because they come
-- from another replica's clock and take effect once they are stored.
CREATE FUNCTION is_live(starts_at timestamptz, ends_at timestamptz, revoked_at timestamptz, at timestamptz)
    RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS 'SELECT revoked_at IS NULL AND (ends_at IS NULL OR ends_at > at)';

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
