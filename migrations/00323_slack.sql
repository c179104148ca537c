-- +goose Up
ALTER TABLE accounts ADD slack_notifications boolean NOT NULL DEFAULT true;

CREATE TABLE slack_apps (
    tenant_id      uuid PRIMARY KEY REFERENCES tenants,
    version        uuid NOT NULL, -- new with each change, which makes the replicas connect again
    tokens         bytea NOT NULL, -- sealed
    app_token_hash bytea NOT NULL UNIQUE, -- Slack gives a click to any one of an app's sockets
    team_id        text NOT NULL,
    team           text NOT NULL,
    channel        text NOT NULL,
    language       text NOT NULL,
    list_at        timestamptz NOT NULL, -- when to read its users again
    listening_at   timestamptz,
    delivered_at   timestamptz,
    failure        text NOT NULL DEFAULT '',
    failed_at      timestamptz
);

-- When each of Slack's rates next allows a call, for all replicas.
CREATE TABLE slack_rates (
    tenant_id uuid NOT NULL REFERENCES slack_apps ON DELETE CASCADE,
    name      text NOT NULL,
    free_at   timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, name)
);

CREATE TABLE slack_addresses (
    tenant_id  uuid NOT NULL REFERENCES slack_apps ON DELETE CASCADE,
    email      text NOT NULL,
    user_id    text NOT NULL, -- empty if Slack has no full member with that address
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, email)
);

CREATE TABLE slack_messages (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES slack_apps ON DELETE CASCADE,
    key        text NOT NULL, -- what makes it the same message
    kind       text NOT NULL,
    account_id uuid, -- null for a channel's
    channel    text NOT NULL, -- once it is posted, the ID that Slack gave
    about_id   uuid, -- the request or the review
    cluster_id uuid NOT NULL, -- these four say which end a notice is about
    role_id    uuid NOT NULL,
    namespace  text NOT NULL,
    ends_at    timestamptz NOT NULL,
    ts         text NOT NULL DEFAULT '', -- set once it is posted
    revision   integer NOT NULL DEFAULT 1,
    settled    integer NOT NULL DEFAULT 0, -- the revision that needs no more work
    attempts   integer NOT NULL DEFAULT 0,
    due_at     timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    lane       text NOT NULL GENERATED ALWAYS AS
        (CASE WHEN ts <> '' THEN 'update' WHEN account_id IS NULL THEN 'channel' ELSE 'direct' END) STORED,
    UNIQUE (tenant_id, key)
);
CREATE INDEX slack_messages_due ON slack_messages (tenant_id, lane, due_at) WHERE settled < revision;
CREATE INDEX slack_messages_about ON slack_messages (about_id) WHERE about_id IS NOT NULL;
CREATE INDEX slack_messages_notice ON slack_messages (account_id, ends_at) WHERE kind = 'notice';

-- A Slack user whose clicks act as an account.
CREATE TABLE slack_links (
    account_id uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL,
    team_id    text NOT NULL,
    user_id    text NOT NULL,
    label      text NOT NULL,
    UNIQUE (tenant_id, team_id, user_id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES accounts (tenant_id, id)
);

CREATE TABLE slack_codes (
    hash       bytea PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    team_id    text NOT NULL,
    user_id    text NOT NULL,
    label      text NOT NULL,
    expires_at timestamptz NOT NULL
);
