-- +goose Up

-- A cluster that is reached through a connector has an empty credential. A null one still means that it is erased.
ALTER TABLE clusters
    ADD connector_token      bytea UNIQUE, -- SHA-256
    ADD next_connector_token bytea UNIQUE, -- takes the place of the token or the credential when it first connects
    ADD connector_refusal    jsonb,        -- why the last connector that called was turned away
    ADD offered_fingerprint  text NOT NULL DEFAULT '', -- of the other cluster that this connector stood in
    ADD ceiling              jsonb,        -- as the connectors last gave it
    ADD down_since           timestamptz,
    ADD down_announced       boolean NOT NULL DEFAULT false,
    ADD back_at              timestamptz;  -- when the last announced outage ended

-- Which replica holds which tunnel. The last rows of a cluster stay, to say since when it has had none.
CREATE TABLE connectors (
    id           uuid PRIMARY KEY,
    cluster_id   uuid NOT NULL REFERENCES clusters,
    replica      text NOT NULL, -- its peer address; empty if it has none
    version      text NOT NULL,
    address      text NOT NULL,
    ceiling      jsonb NOT NULL,
    connected_at timestamptz NOT NULL,
    seen_at      timestamptz NOT NULL,
    gone         boolean NOT NULL DEFAULT false
);
CREATE INDEX connectors_cluster ON connectors (cluster_id);
