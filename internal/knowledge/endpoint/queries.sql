-- name: Insert :one
INSERT INTO endpoints (id, tenant_id, name, description, key_prefix, key_selector, key_hash,
    status, created_at, keyed_by)
VALUES ($1, $2, $3, $4, $5, $6, $7, 'active', $8, $9) RETURNING *;

-- name: List :many
SELECT * FROM endpoints WHERE tenant_id = $1 AND status <> 'deleted' ORDER BY created_at, id;

-- name: WithKeyFrom :many
SELECT * FROM endpoints WHERE tenant_id = $1 AND keyed_by = $2 AND status <> 'deleted' ORDER BY created_at, id;

-- name: Get :one
SELECT * FROM endpoints WHERE tenant_id = $1 AND id = $2 AND status <> 'deleted';

-- name: Update :one
UPDATE endpoints
SET name = coalesce(sqlc.narg(name), name), description = coalesce(sqlc.narg(description), description),
    status = coalesce(sqlc.narg(status), status)
WHERE tenant_id = $1 AND id = $2 AND status <> 'deleted' RETURNING *;

-- name: SetKey :one
UPDATE endpoints SET key_prefix = $3, key_selector = $4, key_hash = $5, keyed_by = $6
WHERE tenant_id = $1 AND id = $2 AND status <> 'deleted' RETURNING *;

-- name: Delete :one
UPDATE endpoints SET status = 'deleted', key_selector = '', key_hash = ''
WHERE tenant_id = $1 AND id = $2 AND status <> 'deleted' RETURNING *;

-- name: Candidates :many
SELECT e.id, e.tenant_id, e.key_hash FROM endpoints e JOIN tenants t ON t.id = e.tenant_id
WHERE t.slug = $1 AND e.key_selector = $2 AND e.status = 'active';

-- name: RecordCall :exec
-- The commit does not wait for the disk: a crash of PostgreSQL may lose the last moment's counts, and nothing else.
WITH counted AS (
    INSERT INTO endpoint_months (tenant_id, month, calls) VALUES (@tenant_id, @month, 1)
    ON CONFLICT (tenant_id, month) DO UPDATE SET calls = endpoint_months.calls + 1
    RETURNING calls, set_config('synchronous_commit', 'off', true)
), used AS (
    UPDATE endpoints SET total_queries = total_queries + 1, last_used_at = greatest(last_used_at, @at::timestamptz)
    WHERE id = @endpoint_id
)
INSERT INTO endpoint_calls (tenant_id, endpoint_id, at, latency_ms, tokens_in, tokens_out, overage)
SELECT @tenant_id, @endpoint_id, @at::timestamptz, @latency_ms::integer, @tokens_in::integer, @tokens_out::integer,
       EXISTS (SELECT FROM endpoint_quotas q
           WHERE q.tenant_id = @tenant_id AND q.monthly_calls > 0 AND q.monthly_calls < counted.calls)
FROM counted;

-- name: Latencies :many
-- Whole milliseconds take few values, so counting each gives exact percentiles without sorting the calls.
SELECT c.endpoint_id, e.name, e.status, c.latency_ms, c.calls, c.tokens_in, c.tokens_out, c.overage
FROM (
    SELECT endpoint_id, latency_ms, count(*) AS calls, sum(tokens_in)::bigint AS tokens_in,
        sum(tokens_out)::bigint AS tokens_out,
           count(*) FILTER (WHERE overage) AS overage
    FROM endpoint_calls WHERE endpoint_calls.tenant_id = $1 AND at >= $2 GROUP BY endpoint_id, latency_ms
) c JOIN endpoints e ON e.id = c.endpoint_id
ORDER BY c.latency_ms;

-- name: CallsByDay :many
SELECT date_bin('24 hours', at, @since::timestamptz)::timestamptz AS day, count(*) AS calls
FROM endpoint_calls WHERE tenant_id = @tenant_id AND at >= @since::timestamptz GROUP BY 1;

-- name: Quota :one
SELECT coalesce((SELECT monthly_calls FROM endpoint_quotas q WHERE q.tenant_id = $1), 0)::integer AS monthly_calls,
       coalesce((SELECT calls FROM endpoint_months m WHERE m.tenant_id = $1 AND m.month = $2), 0)::bigint AS used;

-- name: SetQuota :exec
INSERT INTO endpoint_quotas (tenant_id, monthly_calls) VALUES ($1, $2)
ON CONFLICT (tenant_id) DO UPDATE SET monthly_calls = excluded.monthly_calls;

-- name: PurgeCalls :exec
DELETE FROM endpoint_calls c USING tenants t WHERE c.tenant_id = t.id AND c.at < $1;
