-- name: Scopes :many
SELECT g.id, g.namespace, r.cluster_role FROM grants g JOIN roles r ON r.id = g.role_id WHERE g.id = ANY (@ids::uuid[]);

-- name: Link :exec
INSERT INTO grant_events (grant_id, at, event_id, account_id, kind, shared)
SELECT unnest(@grant_ids::uuid[]), unnest(@ats::timestamptz[]), unnest(@event_ids::uuid[]),
       unnest(@account_ids::uuid[]), unnest(@kinds::text[]), unnest(@shareds::boolean[])
ON CONFLICT (grant_id, at, event_id) DO UPDATE SET kind = excluded.kind;

-- name: Count :exec
INSERT INTO grant_usage AS u (grant_id, account_id, reads, refused, shared, by_agents, last_used_at)
SELECT unnest(@grant_ids::uuid[]), unnest(@account_ids::uuid[]), unnest(@reads::bigint[]), unnest(@refused::bigint[]),
       unnest(@shared::bigint[]), unnest(@by_agents::bigint[]),
       nullif(unnest(@last_used::timestamptz[]), @never::timestamptz)
ON CONFLICT (grant_id, account_id) DO UPDATE
SET reads = u.reads + excluded.reads, refused = u.refused + excluded.refused, shared = u.shared + excluded.shared,
    by_agents = u.by_agents + excluded.by_agents, last_used_at = greatest(u.last_used_at, excluded.last_used_at);

-- name: Held :one
SELECT EXISTS (SELECT 1 FROM holdings WHERE grant_id = @grant_id AND account_id = @account_id::uuid);

-- name: Usage :many
SELECT u.*, a.handle FROM grant_usage u JOIN accounts a ON a.id = u.account_id
WHERE u.grant_id = @grant_id AND (@everyone::boolean OR u.account_id = @account_id) ORDER BY a.handle;

-- name: Listed :many
-- Whoever deleted an object later, it no longer outlives anything, unless undo has put it back.
SELECT sqlc.embed(e), g.shared, (g.kind = 'lasting' AND coalesce((
    SELECT d.details->>'verb' = 'delete' FROM audit_events d
    WHERE d.tenant_id = e.tenant_id AND (d.at, d.id) > (e.at, e.id) AND d.cluster = e.cluster
      AND coalesce(d.details->>'name', d.answer->>'name') = coalesce(e.details->>'name', e.answer->>'name')
      AND (d.details->>'verb' = 'delete' OR d.details->>'verb' = 'create' AND d.details->>'purpose' = 'undo')
      AND d.status < 300 AND NOT (d.details ? 'dry_run' OR d.answer ? 'dry_run')
      AND d.details->>'resource' = e.details->>'resource' AND NOT d.details ? 'subresource'
      AND d.details->>'api_group' IS NOT DISTINCT FROM e.details->>'api_group'
      AND d.details->>'namespace' IS NOT DISTINCT FROM e.details->>'namespace'
    ORDER BY d.at DESC, d.id DESC LIMIT 1
), false))::boolean AS deleted
FROM (SELECT l.* FROM grant_events l
      WHERE l.grant_id = @grant_id AND l.kind = @kind AND l.kind <> ''
        AND (@everyone::boolean OR l.account_id = @account_id)
      ORDER BY l.at DESC LIMIT sqlc.arg('fetch')::int) g
JOIN audit_rows e ON e.id = g.event_id
ORDER BY e.at, e.id;

-- name: Approvals :many
SELECT r.id, r.created_at, r.reason, r.agent, (r.rule_id IS NOT NULL)::boolean AS by_rule,
       coalesce((SELECT a.handle FROM accounts a WHERE a.id = r.closed_by), '')::text AS approver, r.note,
       r.approved_by
FROM named_requests r WHERE r.given_id = @grant_id::uuid AND (@everyone::boolean OR r.account_id = @account_id)
ORDER BY r.created_at;

-- name: Purge :exec
DELETE FROM grant_events e USING grants g
WHERE g.tenant_id = @tenant_id AND g.starts_at < @before AND e.grant_id = g.id AND e.at < @before;

-- name: ShellEnds :many
SELECT EXISTS (SELECT 1 FROM recordings r WHERE r.id = (@ids::uuid[])[n]) AS recorded,
       (SELECT e.details FROM audit_events e
        WHERE e.action = 'shell.end' AND e.details->>'target_id' = ((@ids::uuid[])[n])::text LIMIT 1)::jsonb AS ended
FROM generate_series(1, cardinality(@ids::uuid[])) n ORDER BY n;

-- name: Account :one
SELECT id FROM accounts WHERE tenant_id = $1 AND id = $2;

-- name: Leaving :many
SELECT u.grant_id FROM grant_usage u
WHERE u.account_id = @account_id AND u.grant_id = ANY (ARRAY(
    SELECT h.grant_id FROM holdings h WHERE h.account_id = @account_id))
  AND EXISTS (SELECT 1 FROM grant_events e WHERE e.grant_id = u.grant_id AND e.account_id = u.account_id
                                             AND e.kind IN ('lasting', 'secret') AND e.kind <> '')
ORDER BY u.last_used_at DESC NULLS LAST LIMIT sqlc.arg('fetch')::int;

-- name: Owns :one
SELECT EXISTS (SELECT 1 FROM grants g JOIN group_owners o ON o.group_id = g.group_id
    WHERE g.id = @grant_id AND o.account_id = @account_id);

-- name: Behind :one
-- A call reaches a receipt with its seal. A queue that is too long to search is taken to hold one.
WITH waiting AS (SELECT u.event_id FROM audit_unsealed u WHERE u.tenant_id = @tenant_id LIMIT @searched::int)
SELECT ((SELECT count(*) FROM waiting) = @searched::int OR EXISTS (
    SELECT 1 FROM audit_events e
    WHERE e.id = ANY (ARRAY(SELECT event_id FROM waiting))
      AND (e.details->'grants' ? (@grant_or_account::uuid)::text OR e.actor_id = @grant_or_account::uuid)
      AND (e.details->>'verb' IN ('create', 'update', 'patch') OR e.details->>'resource' = 'secrets')
))::boolean;
