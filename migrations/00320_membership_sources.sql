-- +goose Up
ALTER TABLE memberships ADD source text CHECK (source IN ('admin', 'sign_on', 'file', 'schedule', 'scim'));

UPDATE memberships m SET source = CASE
    WHEN m.added_by IS NULL THEN 'sign_on'
    WHEN m.id IN (SELECT target_id FROM managed WHERE kind = 'member' AND made) THEN 'file'
    ELSE 'admin' END;

-- The release before this one names no source, and leaves the author out for sign-on.
-- +goose StatementBegin
CREATE FUNCTION name_membership_source() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.source := CASE WHEN NEW.added_by IS NULL THEN 'sign_on' ELSE 'admin' END;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER name_source BEFORE INSERT ON memberships
    FOR EACH ROW WHEN (NEW.source IS NULL) EXECUTE FUNCTION name_membership_source();

ALTER TABLE memberships ALTER source SET NOT NULL;
