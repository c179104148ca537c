-- +goose Up
-- The replicas that are running, so that each knows whom to ask when it loses the database.
CREATE TABLE replicas (
    id       uuid PRIMARY KEY,
    address  text NOT NULL,   -- empty if the others cannot reach it
    grace_ms bigint NOT NULL, -- how long after seen_at it may serve without the database
    knows    uuid[] NOT NULL, -- the others that it would ask
    seen_at  timestamptz NOT NULL
);

ALTER TABLE connectors
    ADD closes_at  timestamptz, -- set while the connector, or the replica that holds it, drains
    ADD retired_at timestamptz; -- since when it gets no new requests
