-- name: Advance :one
INSERT INTO knowledge_generations (tenant_id, generation) VALUES ($1, 1)
ON CONFLICT (tenant_id) DO UPDATE SET generation = knowledge_generations.generation + 1
RETURNING generation;

-- name: AddPassageCount :one
UPDATE knowledge_generations SET passages = passages + @added WHERE tenant_id = @tenant_id RETURNING passages;

-- name: Generation :one
SELECT coalesce(max(generation), 0)::bigint FROM knowledge_generations WHERE tenant_id = $1;

-- name: WorkspacesWithDocuments :many
SELECT tenant_id FROM knowledge_generations WHERE passages > 0;

-- name: TouchDocument :execrows
UPDATE documents SET synced_at = $4 WHERE tenant_id = $1 AND path = $2 AND sha256 = $3 AND reader = $5;

-- name: InsertDocument :exec
INSERT INTO documents (id, tenant_id, source_id, path, format, title, sha256, size, passages,
    generation, synced_at, reader, unread)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- name: InsertPiece :exec
INSERT INTO document_pieces (document_id, start, bytes) VALUES ($1, $2, $3);

-- name: Piece :one
SELECT bytes FROM document_pieces WHERE document_id = $1 AND start = $2;

-- name: DocumentsToReread :many
SELECT tenant_id, path, size FROM documents WHERE reader < $1 AND format = 'markdown' AND source_id IS NULL LIMIT 100;

-- name: KeepAsRead :exec
UPDATE documents SET reader = $2 WHERE id = $1;

-- name: InsertPassages :copyfrom
INSERT INTO passages (tenant_id, document_id, ordinal, start, heading, unit, first_unit, last_unit, context, text,
    opening)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: DeleteDocument :one
DELETE FROM documents WHERE tenant_id = $1 AND path = $2 RETURNING passages;

-- name: ListDocuments :many
SELECT d.path, d.source_id, d.format, d.title, d.sha256, d.size, d.passages, d.unread,
    greatest(d.synced_at, s.synced_at)::timestamptz AS synced_at
FROM documents d LEFT JOIN sources s ON s.id = d.source_id AND NOT d.stale
WHERE d.tenant_id = @tenant_id AND d.path > @after AND d.path >= @prefix::text AND starts_with(d.path, @prefix::text)
    AND (d.source_id IS NULL OR NOT @uploaded::boolean)
    AND (@name::text = '' OR strpos(lower(regexp_replace(
        pg_catalog.normalize(d.path || ' ' || d.title, 'NFD'), '[\u0300-\u036f]', '', 'g')), @name::text) > 0)
ORDER BY d.path LIMIT @most;

-- name: GetDocument :one
SELECT d.id, d.path, d.source_id, d.format, d.title, d.sha256, d.size, d.passages, d.unread, d.reader,
       (SELECT coalesce(sum(length(bytes)), 0) FROM document_pieces WHERE document_id = d.id)::bigint AS text_bytes,
       greatest(d.synced_at, s.synced_at)::timestamptz AS synced_at
FROM documents d LEFT JOIN sources s ON s.id = d.source_id AND NOT d.stale
WHERE d.tenant_id = $1 AND d.path = $2;

-- name: PassageRange :many
SELECT ordinal, start, heading, unit, first_unit, last_unit, text, opening FROM passages
WHERE document_id = $1 AND ordinal >= @from_ordinal ORDER BY ordinal LIMIT @most;

-- name: CountDocuments :one
SELECT count(*) FROM documents WHERE tenant_id = $1;

-- name: DocumentIDs :many
SELECT id FROM documents WHERE tenant_id = $1;

-- name: ChangedDocuments :many
SELECT id, path, passages FROM documents WHERE tenant_id = $1 AND generation > $2;

-- name: PassagesToIndex :many
SELECT document_id, context, text, (CASE WHEN embedded_with = @model THEN embedding END)::bytea AS embedding
FROM passages WHERE document_id = ANY(@ids::uuid[]) ORDER BY document_id, ordinal;

-- name: PassagesFound :many
-- The subqueries hide the lists' length. PostgreSQL would otherwise plan anew for each search, which takes longer than
-- the reading.
SELECT p.document_id, p.ordinal, p.heading, p.unit, p.first_unit, p.last_unit, p.text, p.opening, d.path,
       greatest(d.synced_at, s.synced_at)::timestamptz AS synced_at
FROM (SELECT unnest((SELECT @ids::uuid[])) AS id, unnest((SELECT @ordinals::integer[])) AS ordinal) hit
JOIN passages p ON p.document_id = hit.id AND p.ordinal = hit.ordinal
JOIN documents d ON d.id = hit.id
LEFT JOIN sources s ON s.id = d.source_id AND NOT d.stale
WHERE p.tenant_id = @tenant_id;

-- name: DocumentsToEmbed :many
-- One document of each workspace, so that a large backlog in one does not hold up the others.
SELECT d.id, g.tenant_id FROM knowledge_generations g,
    LATERAL (SELECT id FROM documents WHERE tenant_id = g.tenant_id AND embedded_with <> $1 LIMIT 1) d;

-- name: PassagesToEmbed :many
SELECT ordinal, context, text FROM passages WHERE document_id = $1 AND embedded_with <> $2 ORDER BY ordinal LIMIT $3;

-- name: StoreEmbeddings :exec
UPDATE passages p SET embedded_with = @model, embedding = done.embedding
FROM (SELECT unnest(@ordinals::integer[]) AS ordinal, unnest(@embeddings::bytea[]) AS embedding) done
WHERE p.document_id = @document_id AND p.ordinal = done.ordinal;

-- name: MarkEmbedded :exec
UPDATE documents SET embedded_with = $2, generation = $3 WHERE id = $1;

-- name: InsertSource :exec
INSERT INTO sources (id, tenant_id, name, git_url, branch, path, token, created_at, next_sync_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: UpdateSource :exec
UPDATE sources SET name = $2, git_url = $3, branch = $4, path = $5, token = $6, attempt = attempt + 1 WHERE id = $1;

-- name: MoveDocuments :exec
UPDATE documents SET path = @name::text || substr(path, strpos(path, '/')), generation = @generation
WHERE source_id = @source_id;

-- name: GetSource :one
SELECT * FROM sources WHERE tenant_id = $1 AND id = $2;

-- name: SourceNamed :one
SELECT EXISTS (SELECT FROM sources WHERE tenant_id = $1 AND name = $2);

-- name: ListSources :many
SELECT sqlc.embed(s), (SELECT count(*) FROM documents d WHERE d.source_id = s.id) AS documents
FROM sources s WHERE s.tenant_id = $1 AND (sqlc.narg(id)::uuid IS NULL OR s.id = sqlc.narg(id)) ORDER BY s.name;

-- name: FailingSources :many
SELECT id, name, failing_since, failure FROM sources WHERE tenant_id = $1 AND failing_since <= $2 ORDER BY name;

-- name: DeleteSource :exec
DELETE FROM sources WHERE id = $1;

-- name: SourceDocuments :many
SELECT path, sha256, reader FROM documents WHERE source_id = $1;

-- name: AskForSync :one
UPDATE sources SET pending = true, attempt = attempt + 1, running_until = $3
WHERE tenant_id = $1 AND id = $2 RETURNING name;

-- name: KeepWaiting :exec
UPDATE sources SET running_until = $3 WHERE tenant_id = $1 AND id = $2 AND running_until IS NOT NULL;

-- name: ClaimDueSources :many
UPDATE sources SET next_sync_at = @next, running_until = @running_until
WHERE next_sync_at <= @now OR running_until <= @now RETURNING tenant_id, id;

-- name: BeginSync :one
UPDATE sources SET attempt = attempt + 1, running_until = $3 WHERE tenant_id = $1 AND id = $2 RETURNING *;

-- name: KeepSyncing :execrows
UPDATE sources SET running_until = $3 WHERE id = $1 AND attempt = $2 AND running_until IS NOT NULL;

-- name: FinishSync :execrows
UPDATE sources
SET pending = false, commit_id = $3, synced_at = $4, failed_files = $5, failing_since = NULL, failure = '',
    running_until = NULL
WHERE id = $1 AND attempt = $2;

-- name: FailSync :exec
UPDATE sources
SET pending = false, running_until = NULL, failure = $3, failing_since = coalesce(failing_since, @now::timestamptz)
WHERE id = $1 AND attempt = $2;

-- name: MarkStale :exec
UPDATE documents SET stale = NOT stale WHERE source_id = @source_id AND stale <> (path = ANY(@paths::text[]));

-- name: DeleteSourceDocuments :one
WITH gone AS (DELETE FROM documents WHERE source_id = $1 RETURNING passages)
SELECT coalesce(sum(passages), 0)::bigint FROM gone;

-- name: Headings :many
SELECT heading, min(ordinal)::integer AS ordinal FROM passages WHERE document_id = $1 GROUP BY heading ORDER BY 2;
