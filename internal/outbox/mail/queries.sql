-- name: Insert :one
INSERT INTO emails AS e (id, tenant_id, kind, account_id, about_id, token, cluster_id,
    role_id, namespace, ends_at, due_at, requeue_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (account_id, cluster_id, role_id, namespace, ends_at) WHERE kind = 'notice'
DO UPDATE SET state = 'pending', attempts = 0, claims = e.claims + 1, due_at = excluded.due_at,
    requeue_at = excluded.requeue_at, picked_until = NULL
WHERE e.state = 'cancelled' AND e.perhaps_sent_at IS NULL
RETURNING id, claims;

-- name: Requeue :many
UPDATE emails SET requeue_at = @again
WHERE id IN (SELECT e.id FROM emails e WHERE e.state = 'pending' AND e.requeue_at <= @now
    ORDER BY e.requeue_at LIMIT 500 FOR UPDATE SKIP LOCKED)
RETURNING id, kind, claims;

-- name: PickNotice :one
UPDATE emails SET picked_until = @until::timestamptz
WHERE id = (SELECT e.id FROM emails e
            WHERE e.state = 'pending' AND e.kind = 'notice' AND e.due_at <= @now
              AND (e.picked_until IS NULL OR e.picked_until <= @now)
            ORDER BY e.ends_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING id;

-- name: Due :one
SELECT * FROM emails WHERE id = $1 AND state = 'pending' AND due_at <= $2;

-- name: UrgentIsWaiting :one
SELECT EXISTS (SELECT 1 FROM emails WHERE state = 'pending' AND kind <> 'notice' AND rate_limited_until > $1);

-- name: Claim :execrows
UPDATE emails
SET claims = claims + 1, attempts = attempts + 1, due_at = @lease_end, requeue_at = @lease_end,
    perhaps_sent_at = coalesce(perhaps_sent_at, @now::timestamptz), request = @request,
        idempotency_key = @idempotency_key, api_key_hash = @api_key_hash
WHERE id = @id AND claims = @claims AND state = 'pending';

-- name: Sent :exec
UPDATE emails SET state = 'sent', due_at = $2, token = NULL, request = NULL WHERE id = $1;

-- name: Cancel :exec
UPDATE emails SET state = 'cancelled', due_at = $3, token = NULL, request = NULL
WHERE id = $1 AND claims = $2 AND state = 'pending';

-- name: Delay :exec
UPDATE emails
SET attempts = attempts - 1, perhaps_sent_at = @perhaps_sent_at, due_at = @due_at,
    requeue_at = @requeue_at, rate_limited_until = @requeue_at
WHERE id = @id AND claims = @claims AND state = 'pending';

-- name: Fail :execrows
UPDATE emails
SET perhaps_sent_at = @perhaps_sent_at, due_at = @due_at, requeue_at = @due_at,
    problem = @problem, problem_detail = @problem_detail, problem_at = @problem_at,
    state = CASE WHEN @give_up::bool THEN 'failed' ELSE state END,
    token = CASE WHEN NOT @give_up::bool THEN token END, request = CASE WHEN NOT @give_up::bool THEN request END
WHERE id = @id AND claims = @claims AND state = 'pending';

-- name: LastSent :one
SELECT due_at FROM emails WHERE tenant_id = $1 AND state = 'sent' ORDER BY due_at DESC LIMIT 1;

-- name: LastProblem :one
SELECT problem, problem_detail, problem_at FROM emails WHERE tenant_id = $1 AND problem_at IS NOT NULL
ORDER BY problem_at DESC LIMIT 1;

-- name: About :one
SELECT state, problem, problem_detail FROM emails WHERE tenant_id = $1 AND about_id = $2;

-- name: Purge :exec
DELETE FROM emails WHERE due_at < $1;
