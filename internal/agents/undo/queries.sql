-- name: Usage :one
SELECT count(*) AS writes, coalesce(sum(octet_length(earlier) + octet_length(later)), 0)::bigint AS bytes
FROM agent_writes WHERE session_id = $1;

-- name: Insert :exec
INSERT INTO agent_writes (id, session_id, cluster_id, cluster, at, trace, earlier, later)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Confirm :exec
UPDATE agent_writes SET trace = $2, later = $3 WHERE id = $1;

-- name: Drop :exec
DELETE FROM agent_writes WHERE id = $1;

-- name: Traces :many
SELECT id, cluster_id, cluster, at, trace, undone_at, undo_tries FROM agent_writes
WHERE session_id = @session_id AND at > @since ORDER BY position;

-- name: States :one
SELECT head.earlier, tail.later FROM agent_writes head, agent_writes tail
WHERE head.id = @first_id AND tail.id = @last_id;

-- name: CountTry :exec
UPDATE agent_writes SET undo_tries = undo_tries + @more::int WHERE id = @id;

-- name: MarkUndone :execrows
UPDATE agent_writes SET undone_at = @now::timestamptz WHERE id = ANY(@ids::uuid[]) AND undone_at IS NULL;

-- name: Purge :exec
DELETE FROM agent_writes WHERE at <= $1;
