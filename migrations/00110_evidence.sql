-- +goose Up
-- What became known of a cluster request after it was stored. It stands apart so that the event can still be checked as
-- it was first sealed. It is null only in events that a release without seals wrote.
ALTER TABLE audit_events ADD answer jsonb;

-- Events that wait for their seal. A cluster request waits again when its answer comes.
CREATE TABLE audit_unsealed (
    tenant_id uuid NOT NULL,
    event_id  uuid NOT NULL,
    answered  boolean NOT NULL,
    earlier   boolean NOT NULL DEFAULT false, -- a release without seals wrote it
    queued_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, event_id, answered)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
INSERT INTO audit_unsealed (tenant_id, event_id, answered, earlier, queued_at)
SELECT tenant_id, id, status IS NOT NULL, true, '-infinity' FROM audit_events;

CREATE TABLE audit_chains (
    tenant_id   uuid PRIMARY KEY REFERENCES tenants,
    signer      bytea, -- sealed under the secret key; made with the first seal
    upgraded_at timestamptz, -- set for a workspace that is older than seals
    verified_at timestamptz,
    finding     jsonb -- what the last verification found wrong
);
INSERT INTO audit_chains (tenant_id, upgraded_at) SELECT id, now() FROM tenants;

-- During a rolling upgrade, replicas of the earlier release go on writing for a while.
-- +goose StatementBegin
CREATE FUNCTION queue_earlier_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_unsealed (tenant_id, event_id, answered, earlier)
    SELECT NEW.tenant_id, NEW.id, NEW.status IS NOT NULL, true FROM audit_chains c
    WHERE c.tenant_id = NEW.tenant_id AND c.upgraded_at > now() - interval '1 hour'
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER queue_earlier_event AFTER INSERT OR UPDATE OF status ON audit_events
    FOR EACH ROW WHEN (NEW.answer IS NULL) EXECUTE FUNCTION queue_earlier_event();

CREATE TABLE audit_seals (
    tenant_id uuid NOT NULL,
    number    bigint NOT NULL,
    size      bigint NOT NULL, -- of the chain, up to and with this seal's entries
    previous  bytea NOT NULL, -- the hash of the chain before it
    event_ids uuid[] NOT NULL,
    digests   bytea NOT NULL,
    note      text NOT NULL, -- signed
    PRIMARY KEY (tenant_id, number)
);
ALTER TABLE audit_seals ALTER digests SET STORAGE EXTERNAL, ALTER event_ids SET STORAGE EXTERNAL;
CREATE INDEX audit_seals_by_size ON audit_seals (tenant_id, size, number);

CREATE TABLE audit_sinks (
    tenant_id    uuid PRIMARY KEY REFERENCES tenants,
    id           uuid NOT NULL, -- new with each change, so that a post to the old address is not counted
    target       bytea NOT NULL, -- the URL and the headers, sealed
    host         text NOT NULL,
    sent         bigint NOT NULL, -- entries of the chain
    next_at      timestamptz NOT NULL DEFAULT now(), -- a replica is posting until then, or the last post failed
    delivered_at timestamptz,
    failure      text NOT NULL DEFAULT '',
    failed_at    timestamptz
);

-- The same rule as audit.Event.Operation.
CREATE FUNCTION audit_operation(details jsonb) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN details->>'resource' = 'pods' AND details->>'subresource' IN ('exec', 'attach', 'portforward')
            THEN details->>'subresource' ELSE details->>'verb' END;

CREATE INDEX audit_by_namespace ON audit_events (tenant_id, (details->>'namespace'), at, id)
    WHERE details->>'namespace' IS NOT NULL;
CREATE INDEX audit_by_resource ON audit_events (tenant_id, (details->>'resource'), at, id)
    WHERE details->>'resource' IS NOT NULL;
CREATE INDEX audit_by_name ON audit_events (tenant_id, (coalesce(details->>'name', answer->>'name')), at, id)
    WHERE coalesce(details->>'name', answer->>'name') IS NOT NULL;
CREATE INDEX audit_by_operation ON audit_events (tenant_id, audit_operation(details), at, id)
    WHERE audit_operation(details) <> 'get';
CREATE INDEX audit_shell_ends ON audit_events ((details->>'target_id')) WHERE action = 'shell.end';
CREATE INDEX audit_refusals ON audit_events (tenant_id, at, id) WHERE status IN (401, 403, 429);
CREATE STATISTICS audit_filters ON (details->>'namespace'), (details->>'resource'), (audit_operation(details)),
    (coalesce(details->>'name', answer->>'name')) FROM audit_events;

ALTER TABLE tenants
    ADD shell_recording text NOT NULL DEFAULT 'off' CHECK (shell_recording IN ('off', 'output', 'all')),
    ADD recording_retention_days integer NOT NULL DEFAULT 90;

-- A retention that was lowered, and what is still kept until that takes effect.
CREATE TABLE retention_holds (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    setting    text NOT NULL,
    keeps_days integer NOT NULL,
    until      timestamptz NOT NULL,
    lowered_by text NOT NULL,
    PRIMARY KEY (tenant_id, setting)
);

CREATE TABLE recordings (
    id            uuid PRIMARY KEY, -- that of the audit event which opened the shell
    tenant_id     uuid NOT NULL,
    account_id    uuid NOT NULL,
    account       text NOT NULL,
    cluster       text NOT NULL,
    namespace     text NOT NULL,
    pod           text NOT NULL,
    command       text[] NOT NULL,
    grant_ids     uuid[] NOT NULL,
    terminal      boolean NOT NULL,
    with_input    boolean NOT NULL,
    key           bytea NOT NULL, -- seals its pieces, and is sealed under the secret key
    started_at    timestamptz NOT NULL,
    seen_at       timestamptz NOT NULL DEFAULT now(), -- when its replica last gave a sign of life
    length_ms     bigint NOT NULL DEFAULT 0,
    ended_at      timestamptz,
    exit_code     integer,
    cut_short     boolean NOT NULL DEFAULT false,
    clipped       boolean NOT NULL DEFAULT false,
    input_bytes   bigint NOT NULL DEFAULT 0,
    input_sha256  text NOT NULL DEFAULT '',
    output_bytes  bigint NOT NULL DEFAULT 0,
    output_sha256 text NOT NULL DEFAULT ''
);
CREATE INDEX recordings_by_time ON recordings (tenant_id, started_at, id);
CREATE INDEX recordings_by_account ON recordings (account_id, started_at, id);
CREATE INDEX recordings_open ON recordings (id) WHERE ended_at IS NULL;

CREATE TABLE recording_pieces (
    recording_id uuid NOT NULL REFERENCES recordings ON DELETE CASCADE,
    number       integer NOT NULL,
    data         bytea NOT NULL,
    PRIMARY KEY (recording_id, number)
);
ALTER TABLE recording_pieces ALTER data SET STORAGE EXTERNAL;

-- The events that came under each grant, and their sums. Both are worked out from events as they are sealed.
CREATE TABLE grant_events (
    grant_id   uuid NOT NULL,
    at         timestamptz NOT NULL,
    event_id   uuid NOT NULL,
    account_id uuid NOT NULL,
    kind       text NOT NULL, -- which of a receipt's lists it is on, if any
    shared     boolean NOT NULL, -- another grant could have allowed it too
    PRIMARY KEY (grant_id, at, event_id)
);
CREATE INDEX grant_events_listed ON grant_events (grant_id, kind, at) WHERE kind <> '';

CREATE TABLE grant_usage (
    grant_id     uuid NOT NULL,
    account_id   uuid NOT NULL,
    reads        bigint NOT NULL,
    refused      bigint NOT NULL,
    shared       bigint NOT NULL, -- of those reads and refusals
    by_agents    bigint NOT NULL, -- likewise
    last_used_at timestamptz,
    PRIMARY KEY (grant_id, account_id)
) WITH (fillfactor = 70);

-- The times for which an account was disabled, before it was enabled again.
CREATE TABLE account_absences (
    account_id uuid NOT NULL REFERENCES accounts,
    since      timestamptz NOT NULL,
    until      timestamptz NOT NULL,
    PRIMARY KEY (account_id, since)
);
INSERT INTO account_absences (account_id, since, until)
SELECT s.account_id, s.at, s.next_at
FROM (SELECT e.account_id, e.action, e.at, lead(e.action) OVER turns AS next_action, lead(e.at) OVER turns AS next_at
      FROM audit_events e JOIN accounts a ON a.id = e.account_id
      WHERE e.action IN ('account.disable', 'account.enable')
      WINDOW turns AS (PARTITION BY e.account_id ORDER BY e.at, e.id)) s
WHERE s.action = 'account.disable' AND s.next_action = 'account.enable'
ON CONFLICT DO NOTHING;

-- The stretches of time for which each account was enabled.
CREATE VIEW account_presences AS
SELECT a.id AS account_id, '-infinity'::timestamptz AS since,
       coalesce((SELECT min(b.since) FROM account_absences b WHERE b.account_id = a.id), a.disabled_at) AS until
FROM accounts a
UNION ALL
SELECT a.id, gone.until, coalesce(
    (SELECT min(b.since) FROM account_absences b WHERE b.account_id = a.id AND b.since > gone.since), a.disabled_at)
FROM account_absences gone JOIN accounts a ON a.id = gone.account_id;

CREATE INDEX requests_given ON requests (given_id) WHERE given_id IS NOT NULL;
