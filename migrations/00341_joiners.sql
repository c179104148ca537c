-- +goose Up

-- A person whom the configuration file names before they have joined has an account that is disabled until then.
ALTER TABLE accounts
    ADD COLUMN pending boolean NOT NULL DEFAULT false,
    ADD COLUMN barred boolean NOT NULL DEFAULT false; -- it is pending, and they may not join
CREATE TRIGGER access_change_on_address AFTER UPDATE OF email ON accounts
    FOR EACH ROW EXECUTE FUNCTION note_access_change('id');

-- Those who are yet to join count too, or a first file could hold no rule that needs two approvals.
CREATE OR REPLACE VIEW rule_approvers AS
SELECT r.id AS rule_id, a.id AS account_id FROM rules r
JOIN accounts a ON a.tenant_id = r.tenant_id AND a.kind = 'person' AND a.deleted_at IS NULL
     AND (a.disabled_at IS NULL OR a.pending AND NOT a.barred)
WHERE a.role = 'admin'
   OR EXISTS (
       SELECT 1 FROM memberships m WHERE m.group_id = r.approver_group_id AND m.account_id = a.id AND m.left_at IS NULL)
   OR a.pending AND (a.tenant_id, a.handle) IN (
       SELECT i.tenant_id, i.email FROM invites i WHERE i.role = 'admin' AND i.accepted_at IS NULL AND i.withdrawn_at IS NULL);

CREATE TABLE group_owners (
    tenant_id  uuid NOT NULL,
    group_id   uuid NOT NULL,
    account_id uuid NOT NULL,
    PRIMARY KEY (group_id, account_id),
    FOREIGN KEY (tenant_id, group_id) REFERENCES groups (tenant_id, id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
CREATE INDEX group_owners_account ON group_owners (account_id);

CREATE TABLE scim_tokens (
    tenant_id    uuid PRIMARY KEY REFERENCES tenants,
    hash         bytea NOT NULL UNIQUE,
    created_at   timestamptz NOT NULL,
    last_call_at timestamptz,
    last_error   text NOT NULL DEFAULT '',
    failed_at    timestamptz
);

-- What keeps a membership now. Once the directory is cut off or the provider is removed, the admins keep what it made.
CREATE FUNCTION keeping_source(source text, workspace uuid) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN source = 'scim' AND NOT EXISTS (SELECT 1 FROM scim_tokens t WHERE t.tenant_id = workspace) THEN 'admin'
    WHEN source = 'sign_on' AND NOT EXISTS (SELECT 1 FROM sso_providers p WHERE p.tenant_id = workspace) THEN 'admin'
    ELSE source END;

-- What the directory last said of a person.
CREATE TABLE scim_users (
    account_id  uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL,
    user_name   text NOT NULL, -- in lower case
    external_id text NOT NULL,
    attributes  jsonb NOT NULL,
    disabled_at timestamptz, -- when the directory disabled them, to tell that from an admin's doing
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
CREATE INDEX scim_users_name ON scim_users (tenant_id, user_name);
CREATE INDEX scim_users_external ON scim_users (tenant_id, external_id);

CREATE TABLE scim_groups (
    group_id    uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL,
    external_id text NOT NULL,
    FOREIGN KEY (tenant_id, group_id) REFERENCES groups (tenant_id, id)
);
