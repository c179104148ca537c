-- +goose Up

-- A document's text is stored in pieces, so that a reader holds only the part that it is showing or sending.
-- A piece may end in the middle of a character.
CREATE TABLE document_pieces (
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    start       integer NOT NULL, -- in the text, in bytes
    bytes       bytea NOT NULL,
    PRIMARY KEY (document_id, start)
);
INSERT INTO document_pieces (document_id, start, bytes)
SELECT d.id, start, substring(whole.bytes FROM start + 1 FOR 262144)
FROM documents d,
    LATERAL (SELECT convert_to(d.text, 'UTF8') AS bytes OFFSET 0) whole, -- OFFSET converts each text only once
    generate_series(0, length(whole.bytes) - 1, 262144) start;

ALTER TABLE documents
    DROP COLUMN text,
    ADD COLUMN reader integer NOT NULL DEFAULT 0, -- the version of the code that read the file
    ADD COLUMN unread jsonb NOT NULL DEFAULT '{}'; -- the parts of the file that could not be read

-- The Markdown that opens the code block or table which a passage begins in the middle of.
ALTER TABLE passages ADD COLUMN opening text NOT NULL DEFAULT '';

-- A waiting or running sync keeps moving this time forward. Once it has passed, the sync has died and is started again.
ALTER TABLE sources ADD COLUMN running_until timestamptz;

-- Every source is fetched once more, so that its files are read by the new reader.
UPDATE sources SET pending = true, next_sync_at = created_at;
