-- name: Get :one
SELECT * FROM audit_sinks WHERE tenant_id = $1;

-- name: Set :exec
INSERT INTO audit_sinks (tenant_id, id, target, host, sent) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (tenant_id) DO UPDATE
SET id = excluded.id, target = excluded.target, host = excluded.host, sent = excluded.sent, next_at = now(),
    failure = '', failed_at = NULL;

-- name: Delete :one
DELETE FROM audit_sinks WHERE tenant_id = $1 RETURNING *;

-- name: Claim :many
UPDATE audit_sinks k SET next_at = now() + interval '8 seconds'
WHERE k.next_at <= now() AND EXISTS (SELECT 1 FROM audit_seals s WHERE s.tenant_id = k.tenant_id AND s.size > k.sent)
RETURNING *;

-- name: Delivered :execrows
UPDATE audit_sinks
SET sent = @sent, delivered_at = @now::timestamptz, failure = '', failed_at = NULL,
    next_at = now() + interval '8 seconds'
WHERE id = @id AND sent = @was;

-- name: Release :exec
UPDATE audit_sinks SET next_at = now() WHERE id = $1;

-- name: Renew :exec
UPDATE audit_sinks SET next_at = now() + interval '8 seconds' WHERE id = $1;

-- name: Failed :exec
UPDATE audit_sinks
SET failure = @failure, failed_at = @now::timestamptz, next_at = now() + make_interval(secs => @pause::float8),
    failing_since = CASE WHEN failed_at IS NULL THEN @now::timestamptz ELSE coalesce(failing_since, failed_at) END
WHERE id = @id;

-- name: CountFailing :one
SELECT count(*) FROM audit_sinks WHERE failed_at IS NOT NULL;
