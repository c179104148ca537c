-- name: Waiting :many
SELECT t.id FROM tenants t WHERE EXISTS (SELECT 1 FROM audit_unsealed u WHERE u.tenant_id = t.id);

-- name: HasWaiting :one
SELECT EXISTS (SELECT 1 FROM audit_unsealed WHERE tenant_id = $1);

-- name: Unsealed :one
SELECT count(DISTINCT event_id) AS count,
       coalesce(extract(epoch FROM now() - min(queued_at) FILTER (WHERE isfinite(queued_at))), 0)::bigint AS seconds
FROM audit_unsealed WHERE tenant_id = $1;

-- name: Retentions :one
SELECT t.audit_retention_days AS event_days, t.recording_retention_days AS recording_days,
       coalesce(e.keeps_days, 0)::int AS held_event_days, coalesce(r.keeps_days, 0)::int AS held_recording_days
FROM tenants t
LEFT JOIN retention_holds e ON e.tenant_id = t.id AND e.setting = 'audit_retention_days' AND e.until > @now
LEFT JOIN retention_holds r ON r.tenant_id = t.id AND r.setting = 'recording_retention_days' AND r.until > @now
WHERE t.id = @tenant_id;

-- name: SetLockTimeout :exec
SELECT set_config('lock_timeout', @timeout::text, true);

-- name: Lock :one
INSERT INTO audit_chains (tenant_id) VALUES ($1)
ON CONFLICT (tenant_id) DO UPDATE SET tenant_id = excluded.tenant_id
RETURNING signer;

-- name: SetSigner :exec
UPDATE audit_chains SET signer = $2 WHERE tenant_id = $1;

-- name: Chain :one
SELECT * FROM audit_chains WHERE tenant_id = $1;

-- name: Last :one
SELECT note, size FROM audit_seals WHERE tenant_id = $1 ORDER BY number DESC LIMIT 1;

-- name: Insert :exec
INSERT INTO audit_seals (tenant_id, number, size, previous, event_ids, digests, note)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: From :many
-- The seals from a number on: at least one, and not many more entries than asked for.
SELECT s.* FROM audit_seals s WHERE s.tenant_id = @tenant_id AND s.number IN (
    SELECT sized.number FROM (
        SELECT next.number, next.size - min(next.size) OVER () AS ahead
        FROM (SELECT n.number, n.size FROM audit_seals n WHERE n.tenant_id = @tenant_id AND n.number >= @number
              ORDER BY n.number LIMIT 500) next
    ) sized WHERE sized.ahead <= @entries::bigint)
ORDER BY s.number;

-- name: Holding :one
-- The seal with the first entry after a place in the chain.
SELECT number FROM audit_seals WHERE tenant_id = $1 AND size > $2 ORDER BY size, number LIMIT 1;

-- name: DeleteBefore :exec
DELETE FROM audit_seals WHERE tenant_id = $1 AND number < $2;

-- name: CountEvents :one
SELECT (SELECT count(*) FROM audit_events e WHERE e.tenant_id = $1) AS stored,
       (SELECT count(DISTINCT u.event_id) FROM audit_unsealed u WHERE u.tenant_id = $1) AS waiting;

-- name: AnswerWaits :one
SELECT EXISTS (SELECT 1 FROM audit_unsealed WHERE tenant_id = $1 AND event_id = $2 AND answered);

-- name: Stray :one
SELECT e.id, e.at FROM audit_events e WHERE e.id IN (
    SELECT a.id FROM audit_events a WHERE a.tenant_id = $1
    EXCEPT SELECT unnest(s.event_ids) FROM audit_seals s WHERE s.tenant_id = $1
    EXCEPT SELECT u.event_id FROM audit_unsealed u WHERE u.tenant_id = $1)
ORDER BY e.at LIMIT 1;

-- name: DueForVerifying :many
SELECT tenant_id FROM audit_chains
WHERE verified_at IS NULL OR verified_at < @before::timestamptz OR verify_asked_at IS NOT NULL;

-- name: AskToVerify :exec
INSERT INTO audit_chains (tenant_id, verify_asked_at) VALUES ($1, $2)
ON CONFLICT (tenant_id) DO UPDATE SET verify_asked_at = excluded.verify_asked_at;

-- name: Verified :exec
INSERT INTO audit_chains (tenant_id, verified_at, finding) VALUES ($1, $2, $3)
ON CONFLICT (tenant_id) DO UPDATE SET verified_at = excluded.verified_at, finding = excluded.finding,
    verify_asked_at = NULL;
