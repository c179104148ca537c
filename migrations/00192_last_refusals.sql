-- +goose Up
-- What would have allowed each person's last refused call, for `curfew request --last`.
CREATE TABLE last_refusals (
    account_id uuid PRIMARY KEY REFERENCES accounts,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    at         timestamptz NOT NULL,
    call       text NOT NULL,
    cluster    text NOT NULL,
    role       text NOT NULL,
    namespace  text NOT NULL
);
