-- +goose Up
CREATE TABLE schedules (
    group_id       uuid PRIMARY KEY,
    tenant_id      uuid NOT NULL,
    version        uuid NOT NULL, -- new with each change, so that a fetch of the old address is dropped
    feed           bytea NOT NULL, -- sealed: the address, or PagerDuty's token
    host           text NOT NULL,
    schedule_ids   text[] NOT NULL, -- PagerDuty's
    margin_seconds bigint NOT NULL,
    sync_at        timestamptz NOT NULL,
    synced_at      timestamptz,
    unmatched      text[] NOT NULL DEFAULT '{}',
    empty_ids      text[] NOT NULL DEFAULT '{}', -- those of schedule_ids that had no shift
    problem        text NOT NULL DEFAULT '', -- a message's id
    problem_detail text NOT NULL DEFAULT '',
    failing_since  timestamptz,
    alerted        boolean NOT NULL DEFAULT false,
    FOREIGN KEY (tenant_id, group_id) REFERENCES groups (tenant_id, id)
);

-- The terms that a schedule gives, merged and with its margin. An account's present or next one is its membership.
CREATE TABLE shifts (
    tenant_id  uuid NOT NULL,
    group_id   uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    account_id uuid NOT NULL,
    starts_at  timestamptz NOT NULL,
    ends_at    timestamptz NOT NULL,
    PRIMARY KEY (group_id, account_id, starts_at),
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);
