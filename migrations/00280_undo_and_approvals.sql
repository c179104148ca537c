-- +goose Up
-- Counts the tries at undoing it, less those that are known to have changed nothing. Another try can then finish.
ALTER TABLE agent_writes ADD undo_tries integer NOT NULL DEFAULT 0;

-- Sealed: the objects as they were shown, by which to tell that the approval no longer holds.
ALTER TABLE agent_approvals ADD premises bytea;
