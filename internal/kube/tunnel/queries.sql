-- name: Insert :exec
WITH forgotten AS (DELETE FROM connectors old WHERE old.cluster_id = @cluster_id AND old.gone)
INSERT INTO connectors (id, cluster_id, replica, version, address, ceiling, connected_at, seen_at)
VALUES (@id, @cluster_id, @replica, @version, @address, @ceiling, @connected_at, @seen_at);

-- name: Beat :many
-- Renews a replica's rows, gives up on those of a replica that has died, and says which of the first still stand.
-- Locked rows wait for the next beat, so that it can be part of no deadlock.
WITH changed AS (
    UPDATE connectors c
    SET gone = NOT c.id = ANY (@held::uuid[]),
        seen_at = CASE WHEN c.id = ANY (@held::uuid[]) THEN @now::timestamptz ELSE c.seen_at END
    WHERE c.id IN (SELECT due.id FROM connectors due
                   WHERE NOT due.gone AND (due.id = ANY (@held::uuid[]) OR due.seen_at < @dead_before::timestamptz)
                   FOR NO KEY UPDATE SKIP LOCKED))
SELECT id FROM connectors WHERE id = ANY (@held::uuid[]) AND NOT gone;

-- name: Leave :exec
UPDATE connectors SET gone = true, seen_at = $2 WHERE id = $1;

-- name: Dismiss :exec
UPDATE connectors SET gone = true WHERE cluster_id = $1 AND NOT gone;

-- name: Holders :many
-- A link whose connector is draining takes no new request, so it counts as gone here and in Present.
SELECT replica, (gone OR retired_at IS NOT NULL)::boolean AS gone, coalesce(retired_at, seen_at)::timestamptz AS served_at
FROM connectors WHERE cluster_id = $1 ORDER BY served_at DESC;

-- name: Present :many
SELECT cluster_id, version, address, ceiling, connected_at FROM connectors
WHERE cluster_id = ANY (@cluster_ids::uuid[]) AND NOT gone AND retired_at IS NULL ORDER BY connected_at, id;

-- name: Drain :exec
UPDATE connectors
SET closes_at = @closes_at::timestamptz, retired_at = CASE WHEN @retired::boolean THEN coalesce(retired_at, seen_at) END
WHERE id = @id;

-- name: Draining :many
-- A link is retired as soon as its cluster has another that is not draining.
SELECT c.id, c.closes_at::timestamptz AS closes_at, (c.retired_at IS NOT NULL OR EXISTS (
    SELECT 1 FROM connectors other WHERE other.cluster_id = c.cluster_id AND NOT other.gone AND other.closes_at IS NULL
))::boolean AS retired
FROM connectors c WHERE NOT c.gone AND c.closes_at IS NOT NULL;
