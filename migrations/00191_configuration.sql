-- +goose Up
-- What a configuration file names. Rules and grants have their names only here.
CREATE TABLE managed (
    tenant_id uuid NOT NULL REFERENCES tenants,
    kind      text NOT NULL,
    name      text NOT NULL,
    target_id uuid NOT NULL,
    made      boolean NOT NULL, -- a file made it, so a file may prune it
    PRIMARY KEY (tenant_id, kind, name)
);
