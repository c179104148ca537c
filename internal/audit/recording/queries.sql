-- name: Insert :exec
INSERT INTO recordings (id, tenant_id, account_id, account, cluster, namespace, pod, command, grant_ids, terminal,
                        with_input, key, started_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- name: Discard :exec
DELETE FROM recordings WHERE id = $1 AND ended_at IS NULL;

-- name: AddPiece :one
-- An empty piece is only a heartbeat. Sending a piece again does no harm.
WITH alive AS (
    UPDATE recordings r SET seen_at = now(), length_ms = @length_ms
    WHERE r.id = @id AND r.ended_at IS NULL RETURNING r.id
), added AS (
    INSERT INTO recording_pieces (recording_id, number, data)
    SELECT alive.id, @number::int, @data::bytea FROM alive WHERE length(@data::bytea) > 0 ON CONFLICT DO NOTHING
)
SELECT EXISTS (SELECT 1 FROM alive);

-- name: End :execrows
UPDATE recordings
SET ended_at = $2, length_ms = $3, exit_code = $4, cut_short = $5, clipped = $6, input_bytes = $7, input_sha256 = $8,
    output_bytes = $9, output_sha256 = $10
WHERE id = $1 AND ended_at IS NULL;

-- name: Abandoned :many
SELECT * FROM recordings WHERE ended_at IS NULL AND seen_at < now() - interval '15 seconds' LIMIT 500;

-- name: Digest :one
-- This is a stored format: it must never change.
SELECT encode(pg_catalog.sha256(convert_to(jsonb_build_array(
           r.id, r.tenant_id, r.account_id, r.account, r.cluster, r.namespace, r.pod, r.command, r.grant_ids,
           r.terminal, r.with_input, extract(epoch FROM r.started_at), extract(epoch FROM r.ended_at), r.length_ms,
           r.exit_code, r.cut_short, r.clipped, r.input_bytes, r.input_sha256, r.output_bytes, r.output_sha256)::text, 'UTF8')
       || coalesce((SELECT string_agg(int4send(p.number) || pg_catalog.sha256(p.data), '' ORDER BY p.number)
                    FROM recording_pieces p WHERE p.recording_id = r.id), '')), 'hex')::text
FROM recordings r WHERE r.id = $1;

-- name: Get :one
SELECT * FROM recordings WHERE tenant_id = $1 AND id = $2;

-- name: Pieces :many
SELECT number, data FROM recording_pieces WHERE recording_id = $1 AND number >= $2 ORDER BY number LIMIT 8;

-- name: List :many
SELECT r.* FROM recordings r
WHERE r.tenant_id = @tenant_id AND (r.started_at, r.id) < (@before::timestamptz, @before_id::uuid)
  AND (cardinality(@account_ids::uuid[]) = 0 OR r.account_id = ANY (@account_ids::uuid[]))
  AND (@cluster::text = '' OR r.cluster = @cluster)
  AND (sqlc.narg(grant_id)::uuid IS NULL OR sqlc.narg(grant_id) = ANY (r.grant_ids))
ORDER BY r.started_at DESC, r.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: OpenedLately :one
SELECT EXISTS (SELECT 1 FROM audit_events WHERE actor_id = @actor_id::uuid AND at > @since AND tenant_id = @tenant_id
    AND action = 'recording.open' AND details->>'target_id' = @id::text);

-- name: CountBefore :one
SELECT count(*) FROM recordings WHERE tenant_id = $1 AND started_at < $2 AND ended_at < $2;

-- name: Purge :execrows
DELETE FROM recordings WHERE id IN (
    SELECT r.id FROM recordings r WHERE r.tenant_id = $1 AND r.started_at < $2 AND r.ended_at < $2 LIMIT 20);

-- name: NextToIndex :one
SELECT * FROM recordings WHERE NOT indexed AND ended_at IS NOT NULL ORDER BY started_at DESC LIMIT 1;

-- name: StoreWords :exec
WITH marked AS (UPDATE recordings r SET indexed = true WHERE r.id = @id RETURNING r.id)
INSERT INTO recording_words (recording_id, filter) SELECT marked.id, @filter::bytea FROM marked
ON CONFLICT (recording_id) DO UPDATE SET filter = excluded.filter;

-- name: Words :many
SELECT * FROM recording_words WHERE recording_id = ANY (@ids::uuid[]);
