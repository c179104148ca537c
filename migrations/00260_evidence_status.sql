-- +goose Up
ALTER TABLE audit_sinks ADD failing_since timestamptz; -- the first of the failures that end with failed_at
ALTER TABLE audit_chains ADD verify_asked_at timestamptz; -- an admin is waiting for a verification
