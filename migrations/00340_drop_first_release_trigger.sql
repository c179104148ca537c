-- +goose Up

-- It queued the events that replicas of the first release wrote during an upgrade.
DROP TRIGGER queue_earlier_event ON audit_events;
DROP FUNCTION queue_earlier_event;
