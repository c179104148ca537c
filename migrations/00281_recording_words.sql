-- +goose Up
-- A Bloom filter of the words in a recording that has ended, sealed under the recording's own key.
CREATE TABLE recording_words (
    recording_id uuid PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    filter       bytea NOT NULL
);
ALTER TABLE recording_words ALTER filter SET STORAGE MAIN;

ALTER TABLE recordings ADD indexed boolean NOT NULL DEFAULT false;
CREATE INDEX recordings_to_index ON recordings (started_at) WHERE NOT indexed AND ended_at IS NOT NULL;
