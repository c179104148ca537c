-- name: Take :one
INSERT INTO throttles AS t (key, attempts, resets_at) VALUES (@key, 1, @resets_at)
ON CONFLICT (key) DO UPDATE
SET attempts  = CASE WHEN t.resets_at <= @now::timestamptz THEN 1 ELSE t.attempts + 1 END,
    resets_at = CASE WHEN t.resets_at <= @now::timestamptz THEN excluded.resets_at ELSE t.resets_at END
RETURNING attempts, resets_at;

-- name: Refund :exec
UPDATE throttles SET attempts = attempts - 1 WHERE key = $1 AND attempts > 0;

-- name: Purge :exec
DELETE FROM throttles WHERE resets_at < $1;
