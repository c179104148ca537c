-- name: Insert :exec
INSERT INTO replicas (id, address, grace_ms, knows, seen_at) VALUES ($1, $2, $3, '{}', now());

-- name: Renew :execrows
UPDATE replicas SET knows = $2, seen_at = now() WHERE id = $1;

-- name: List :many
SELECT id, address, grace_ms, knows, (extract(epoch FROM now() - seen_at) * 1000)::bigint AS silent_ms FROM replicas;

-- name: Evict :exec
DELETE FROM replicas WHERE id IN (
    SELECT r.id FROM replicas r WHERE r.seen_at < now() - make_interval(secs => @silent::float8) FOR UPDATE SKIP LOCKED);

-- name: Hold :one
-- Keeps the replica from being evicted until its transaction has ended.
SELECT id FROM replicas WHERE id = $1 FOR KEY SHARE;

-- name: Delete :exec
DELETE FROM replicas WHERE id = $1;
