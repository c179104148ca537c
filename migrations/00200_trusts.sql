-- +goose Up

-- A bot may be used by whoever shows an ID token from this issuer with these claims.
CREATE TABLE trusts (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL,
    account_id uuid NOT NULL,
    issuer     text NOT NULL,
    audience   text NOT NULL,
    claims     jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
CREATE UNIQUE INDEX trusts_distinct ON trusts (account_id, md5(issuer || ' ' || audience || ' ' || claims::text));

CREATE TABLE trust_refusals (
    account_id uuid PRIMARY KEY REFERENCES accounts,
    at         timestamptz NOT NULL,
    cause      text NOT NULL,
    claim      text NOT NULL,
    value      text NOT NULL
);

ALTER TABLE tokens
    ADD COLUMN trust_id uuid,  -- it is revoked when that trust is deleted
    ADD COLUMN parent_id uuid, -- the API token that fetched it, with which it is revoked
    ADD COLUMN run jsonb;      -- the pipeline's run that it was given to

CREATE OR REPLACE VIEW unrevoked_tokens AS
SELECT k.id, k.account_id, k.sign_in_id, k.created_by, k.created_at, k.expires_at, k.last_used_at,
       coalesce(c.name, '')::text AS cluster,
       (k.sign_in_id IS NOT NULL OR k.trust_id IS NOT NULL OR k.parent_id IS NOT NULL)::boolean AS short
FROM tokens k LEFT JOIN clusters c ON c.id = k.cluster_id
WHERE k.revoked_at IS NULL AND c.deleted_at IS NULL;
