-- +goose Up
-- A long list of live grants is stored once for each day, and the events that share it point to it.
CREATE TABLE audit_grant_lists (
    id        uuid PRIMARY KEY, -- a hash of the other columns
    tenant_id uuid NOT NULL,
    until     timestamptz NOT NULL, -- every event that points here is older
    grant_ids uuid[] NOT NULL
);
CREATE INDEX audit_grant_lists_by_time ON audit_grant_lists (tenant_id, until);
ALTER TABLE audit_events ADD grant_list_id uuid;

-- An event as it is read and sealed.
CREATE VIEW audit_rows AS
SELECT e.id, e.tenant_id, e.at, e.action, e.actor_id, e.actor, e.address, e.token_id, e.account_id, e.cluster, e.status,
       e.details, e.answer,
       CASE WHEN e.grant_list_id IS NOT NULL
            THEN (SELECT l.grant_ids FROM audit_grant_lists l WHERE l.id = e.grant_list_id) END::uuid[] AS grant_ids
FROM audit_events e;

-- Replicas that hear this look at once, instead of at their next poll.
-- +goose StatementBegin
CREATE FUNCTION announce_access_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY access_changes;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER announce AFTER INSERT ON access_changes FOR EACH STATEMENT EXECUTE FUNCTION announce_access_change();

CREATE INDEX requests_by_status ON requests (tenant_id, status, created_at, id);
