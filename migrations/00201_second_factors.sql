-- +goose Up

CREATE TABLE authenticators (
    account_id uuid PRIMARY KEY REFERENCES accounts,
    secret     bytea, -- sealed
    pending    bytea, -- sealed: takes the place of secret once a code from it is shown
    last_step  bigint NOT NULL DEFAULT 0 -- no code of this half-minute or an earlier one works again
);

CREATE TABLE recovery_codes (
    account_id uuid NOT NULL REFERENCES accounts,
    hash       bytea NOT NULL,
    PRIMARY KEY (account_id, hash)
);

CREATE TABLE passkeys (
    id            uuid PRIMARY KEY,
    tenant_id     uuid NOT NULL,
    account_id    uuid NOT NULL,
    credential_id bytea NOT NULL UNIQUE,
    credential    jsonb NOT NULL,
    name          text NOT NULL,
    created_at    timestamptz NOT NULL,
    last_used_at  timestamptz,
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
CREATE INDEX passkeys_account ON passkeys (account_id);

ALTER TABLE tenants ADD COLUMN require_second_factor text NOT NULL DEFAULT 'off';

-- Set when the workspace required a second factor and the person had none. Such a sign-in can only set one up.
ALTER TABLE sign_ins ADD COLUMN lacks_factor boolean NOT NULL DEFAULT false;
