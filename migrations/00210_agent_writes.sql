-- +goose Up

-- One write of one object by an agent. The row is stored before the write is sent.
CREATE TABLE agent_writes (
    id         uuid PRIMARY KEY,
    position   bigint GENERATED ALWAYS AS IDENTITY,
    session_id uuid NOT NULL REFERENCES agent_sessions ON DELETE CASCADE,
    cluster_id uuid NOT NULL,
    cluster    text NOT NULL,
    at         timestamptz NOT NULL,
    trace      bytea NOT NULL, -- sealed: which object, and the fingerprints of its states
    earlier    bytea NOT NULL, -- sealed
    later      bytea NOT NULL, -- sealed
    undone_at  timestamptz
);
CREATE INDEX agent_writes_session ON agent_writes (session_id, position);
CREATE INDEX agent_writes_age ON agent_writes (at);
