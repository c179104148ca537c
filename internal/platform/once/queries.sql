-- name: Claim :execrows
INSERT INTO form_outcomes (id, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: Release :exec
DELETE FROM form_outcomes WHERE id = $1;

-- name: Settle :exec
UPDATE form_outcomes SET outcome = $2, result = $3 WHERE id = $1;

-- name: Get :one
SELECT * FROM form_outcomes WHERE id = $1;

-- name: MarkShown :many
UPDATE form_outcomes SET shown_at = @now::timestamptz
WHERE id = ANY (@ids::uuid[]) AND result IS NOT NULL AND shown_at IS NULL RETURNING id;

-- name: EraseShown :exec
UPDATE form_outcomes SET result = NULL WHERE result IS NOT NULL AND shown_at < @before::timestamptz;

-- name: Purge :exec
WITH erased AS (
    UPDATE form_outcomes o SET result = NULL
    WHERE o.result IS NOT NULL AND o.created_at < @results_before AND o.created_at >= @before)
DELETE FROM form_outcomes f WHERE f.created_at < @before;
