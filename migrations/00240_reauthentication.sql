-- +goose Up

ALTER TABLE terminal_logins
    ADD reauthenticate text NOT NULL DEFAULT '', -- the account that must answer, with fresh proof, if any
    ADD proved_until   timestamptz;              -- that of the browser that answered

-- The API token with which a bot opened a session for itself. The session is revoked with it.
ALTER TABLE agent_sessions ADD parent_token_id uuid;
CREATE INDEX tokens_parent ON tokens (parent_id) WHERE parent_id IS NOT NULL;
