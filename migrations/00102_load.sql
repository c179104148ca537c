-- +goose Up

-- A change to a group's grant names the group, so that only its members' streams are checked again. The poll looks
-- the members up after the change has committed, and whoever joins or leaves meanwhile has a row of their own.
ALTER TABLE access_changes ADD group_id uuid;

-- +goose StatementBegin
CREATE FUNCTION note_grant_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO access_changes (tenant_id, account_id, group_id) VALUES (NEW.tenant_id, NEW.account_id, NEW.group_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE OR REPLACE TRIGGER access_change AFTER INSERT OR UPDATE ON grants
    FOR EACH ROW EXECUTE FUNCTION note_grant_change();

-- The gateway does not know a workspace by its name.
CREATE OR REPLACE TRIGGER access_change AFTER UPDATE ON tenants
    FOR EACH ROW WHEN (to_jsonb(OLD) - 'name' <> to_jsonb(NEW) - 'name') EXECUTE FUNCTION note_access_change();

-- Notices leave in the order of their grants' ends. A worker marks the one that it has picked.
ALTER TABLE emails ADD picked_until timestamptz;
CREATE INDEX emails_soonest ON emails (ends_at) WHERE state = 'pending' AND kind = 'notice';

-- The form in which names are searched: lower case, with no accents.
CREATE FUNCTION searchable(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower(CASE WHEN octet_length(words) = length(words) THEN words
                      ELSE regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g') END);
