-- name: LockWorkspace :exec
SELECT pg_advisory_xact_lock(hashtextextended('reviews of ' || (@tenant_id::uuid)::text, 0));

-- name: Insert :exec
INSERT INTO reviews (id, tenant_id, name, started_at, started_by, due_at, unanswered) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: Fill :exec
INSERT INTO review_items (review_id, kind, target_id, group_id, account_id, account, group_name, cluster, role,
    namespace, ends_at, emergency, entry)
SELECT @review_id::uuid, 'grant', g.id, g.group_id, g.account_id, g.account, g.group_name, g.cluster, g.role,
       g.namespace, g.ends_at, false, coalesce((SELECT min(f.name) FROM managed f WHERE f.target_id = g.id), '')
FROM named_grants g
WHERE g.tenant_id = @tenant_id::uuid AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz)
  AND counts_as_permanent(greatest(g.starts_at, @now::timestamptz), g.ends_at)
UNION ALL
SELECT @review_id::uuid, 'rule', l.id, l.group_id, NULL, '', l.group_name, l.cluster, l.role, l.namespace, NULL,
       l.emergency, coalesce((SELECT min(f.name) FROM managed f WHERE f.target_id = l.id), '')
FROM live_rules l WHERE l.tenant_id = @tenant_id::uuid AND l.at_once_seconds > 0
UNION ALL
SELECT @review_id::uuid, 'membership', m.id, m.group_id, m.account_id, a.handle, gr.name, '', '', '', m.ends_at,
       false, coalesce((SELECT min(f.name) FROM managed f WHERE f.target_id = m.id), '')
FROM memberships m JOIN accounts a ON a.id = m.account_id JOIN groups gr ON gr.id = m.group_id
WHERE m.tenant_id = @tenant_id::uuid AND m.left_at IS NULL AND m.source <> 'schedule'
  AND counts_as_permanent(greatest(m.joined_at, @now::timestamptz), m.ends_at);

-- name: Reviews :many
SELECT sqlc.embed(r), (SELECT count(*) FROM review_items i WHERE i.review_id = r.id) AS total,
       (SELECT count(*) FROM review_items i WHERE i.review_id = r.id AND i.use IS NOT NULL) AS prepared,
       (SELECT count(*) FROM review_items i
        WHERE i.review_id = r.id AND i.outcome IN ('', 'waiting', 'shrinking')) AS open
FROM reviews r WHERE r.tenant_id = @tenant_id AND (sqlc.narg(id)::uuid IS NULL OR r.id = sqlc.narg(id))
  AND (r.started_at, r.id) < (@before::timestamptz, @before_id::uuid)
ORDER BY r.started_at DESC, r.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: Items :many
SELECT sqlc.embed(i), coalesce(k.source, '')::text AS source, coalesce(k.name, '')::text AS entry,
       (i.outcome = '' AND NOT EXISTS (SELECT 1 FROM review_deciders d WHERE d.item_id = i.id))::boolean
       AS no_reviewer
FROM review_items i JOIN reviews r ON r.id = i.review_id
LEFT JOIN managed f ON f.tenant_id = r.tenant_id AND f.name = i.entry AND f.kind = replace(i.kind, 'membership', 'member')
LEFT JOIN LATERAL (
    SELECT e.source, e.name FROM kept_elsewhere e WHERE e.target_id = coalesce(f.target_id, i.target_id) LIMIT 1
) k ON true
WHERE r.tenant_id = @tenant_id AND r.ready_at IS NOT NULL
  AND (sqlc.narg(review_id)::uuid IS NULL OR i.review_id = sqlc.narg(review_id))
  AND (sqlc.narg(ids)::uuid[] IS NULL OR i.id = ANY (sqlc.narg(ids)::uuid[]))
ORDER BY @undecided_first::boolean AND i.outcome <> '', i.group_name, i.account, i.id
OFFSET sqlc.arg(skip)::int LIMIT sqlc.arg(most)::int;

-- name: ToDecide :many
SELECT d.item_id FROM review_deciders d
WHERE d.account_id = @account_id AND d.review_id IN (
    SELECT r.id FROM reviews r WHERE r.tenant_id = @tenant_id AND r.closed_at IS NULL)
UNION
SELECT i.id FROM review_items i JOIN reviews r ON r.id = i.review_id
WHERE r.tenant_id = @tenant_id AND r.closed_at IS NULL AND i.outcome = 'waiting' AND i.decided_by = @handle;

-- name: Waiting :many
-- The bell asks this on every page, so it looks only for someone who could be a reviewer, and stops at one item.
SELECT r.id, r.name, r.due_at FROM reviews r
WHERE r.tenant_id = @tenant_id AND r.closed_at IS NULL
  AND (@admin::boolean OR EXISTS (SELECT 1 FROM group_owners o WHERE o.account_id = @account_id))
  AND EXISTS (SELECT 1 FROM review_deciders d WHERE d.review_id = r.id AND d.account_id = @account_id)
ORDER BY r.due_at;

-- name: Deciders :many
SELECT DISTINCT account_id FROM review_deciders WHERE review_id = $1;

-- name: MayDecide :one
SELECT EXISTS (SELECT 1 FROM review_deciders WHERE item_id = $1 AND account_id = $2);

-- name: LockItem :exec
SELECT 1 FROM review_items WHERE id = $1 FOR NO KEY UPDATE;

-- name: Decide :exec
UPDATE review_items SET decision = $2, decided_by = $3, decided_at = $4, note = $5, outcome = $6, stops_at = $7,
    entry = $8, shrunk_to = $9
WHERE id = $1;

-- name: Finish :exec
UPDATE review_items SET outcome = $2, stops_at = $3 WHERE id = $1 AND outcome IN ('waiting', 'shrinking');

-- name: Standing :many
-- What the file keeps is followed by its entry's name, since an apply may make it anew. A member of sign-on whom an
-- admin removed may come back until the provider has been asked again.
SELECT t.item_id, t.decision, t.id::uuid AS id,
       (EXISTS (SELECT 1 FROM grants g WHERE g.id = t.id AND NOT is_over(g.ends_at, g.revoked_at, @now::timestamptz))
        OR EXISTS (SELECT 1 FROM live_rules l WHERE l.id = t.id AND l.at_once_seconds > 0
                   AND (t.in_file OR l.group_id = t.group_id))
        OR EXISTS (SELECT 1 FROM memberships m WHERE m.id = t.id AND m.left_at IS NULL))::boolean AS standing,
       (t.in_file AND NOT EXISTS (SELECT 1 FROM live_rules l WHERE l.id = t.id)
        OR EXISTS (
            SELECT 1 FROM memberships m
            JOIN memberships again USING (group_id, account_id, source)
            JOIN sso_identities asked USING (account_id)
            JOIN sso_group_links link USING (group_id)
            JOIN accounts a ON a.id = m.account_id AND a.disabled_at IS NULL
            JOIN groups gr ON gr.id = m.group_id AND gr.deleted_at IS NULL
            WHERE m.id = t.id AND m.source = 'sign_on'
              AND (again.left_at IS NULL OR again.removed_by IS NOT NULL AND again.left_at >= asked.confirmed_at)
        ))::boolean AS comes_back,
       EXISTS (SELECT 1 FROM kept_elsewhere e WHERE e.target_id = t.id) AS kept_elsewhere,
       (t.id <> t.target_id)::boolean AS replaced,
       coalesce((SELECT g.ends_at FROM grants g WHERE g.id = t.id),
                (SELECT m.ends_at FROM memberships m WHERE m.id = t.id), '9999-01-01')::timestamptz AS ends_at,
       (EXISTS (SELECT 1 FROM grants g WHERE g.id = t.id AND g.waits_until > @now::timestamptz)
        OR EXISTS (SELECT 1 FROM memberships m WHERE m.id = t.id AND m.waits_until > @now::timestamptz))::boolean AS booked
FROM (
    SELECT i.id AS item_id, i.decision, i.target_id, coalesce(f.target_id, i.target_id) AS id,
           f.target_id IS NOT NULL AS in_file, i.group_id
    FROM review_items i JOIN reviews r ON r.id = i.review_id
    LEFT JOIN managed f ON f.tenant_id = r.tenant_id AND f.name = i.entry
        AND f.kind = replace(i.kind, 'membership', 'member')
    WHERE i.id = ANY (@item_ids::uuid[])
) t;

-- name: Unprepared :many
SELECT * FROM review_items WHERE review_id = $1 AND use IS NULL ORDER BY id LIMIT 500;

-- name: Prepare :exec
UPDATE review_items SET use = $2, proposal = $3 WHERE id = $1;

-- name: SetReady :execrows
UPDATE reviews SET ready_at = $2 WHERE id = $1 AND ready_at IS NULL;

-- name: SetReminded :execrows
UPDATE reviews SET reminded_at = $2 WHERE id = $1 AND reminded_at IS NULL;

-- name: Close :one
UPDATE reviews r SET closed_at = $2 WHERE r.id = $1 AND r.closed_at IS NULL AND NOT EXISTS (
    SELECT 1 FROM review_items i WHERE i.review_id = r.id AND i.outcome IN ('', 'waiting', 'shrinking'))
RETURNING r.name;

-- name: Open :many
SELECT * FROM reviews WHERE closed_at IS NULL ORDER BY due_at;

-- name: Unfinished :many
-- In no fixed order, so that items that keep failing hide no others.
SELECT id FROM review_items WHERE review_id = @review_id AND (outcome = 'shrinking' OR outcome = '' AND @overdue::boolean)
ORDER BY random() LIMIT @most::int;

-- name: WaitingElsewhere :many
SELECT id FROM review_items WHERE review_id = $1 AND outcome = 'waiting';

-- name: Scheduled :many
SELECT t.id, t.review_every_days FROM tenants t
WHERE t.review_every_days > 0 AND NOT EXISTS (SELECT 1 FROM reviews r
    WHERE r.tenant_id = t.id AND r.started_at + t.review_every_days * interval '24 hours' > @now::timestamptz);

-- name: Calls :many
SELECT e.actor, e.cluster, coalesce(e.details->>'namespace', '')::text AS namespace,
       coalesce(e.details->>'verb', '')::text AS verb, coalesce(e.details->>'api_group', '')::text AS api_group,
       coalesce(e.details->>'resource', '')::text AS resource,
       coalesce(e.details->>'subresource', '')::text AS subresource,
       count(*) AS calls, max(l.at)::timestamptz AS last_at, bool_or(l.shared)::boolean AS shared,
       coalesce(array_agg(DISTINCT date_trunc('minute', l.at)) FILTER (WHERE l.kind <> ''
           OR e.details ? 'subresource' AND e.details->>'subresource' <> 'log'), '{}')::timestamptz[] AS minutes
FROM grant_events l JOIN audit_events e ON e.id = l.event_id
WHERE l.grant_id = @grant_id AND l.at > @since::timestamptz AND e.action = 'kube.request'
  AND e.details ? 'resource' AND coalesce(e.status, 0) NOT IN (401, 403)
GROUP BY 1, 2, 3, 4, 5, 6, 7;

-- name: CallsToPaths :many
-- The allowed calls that named no resource, such as /metrics, which are filed under no grant. It leaves out the paths
-- that anyone may read.
SELECT live.id::uuid AS grant_id, e.actor, count(*) AS calls, max(e.at)::timestamptz AS last_at
FROM audit_events e, jsonb_array_elements_text(e.details->'grants') AS live (id)
WHERE e.tenant_id = @tenant_id AND e.action = 'kube.request' AND e.at > @since::timestamptz
  AND NOT e.details ? 'resource' AND e.details->>'path' !~ '^/(api|apis|version|openapi|healthz|livez|readyz)(/|$)'
  AND coalesce(e.status, 0) NOT IN (401, 403, 404)
GROUP BY 1, 2;

-- name: Takes :many
SELECT a.handle, count(*) AS takes, max(r.created_at)::timestamptz AS last_at
FROM requests r JOIN accounts a ON a.id = r.account_id
WHERE r.tenant_id = @tenant_id AND r.rule_id = @rule_id::uuid AND r.created_at > @since::timestamptz GROUP BY a.handle;

-- name: MemberUse :many
SELECT u.last_used_at::timestamptz FROM grants g
JOIN grant_usage u ON u.grant_id = g.id AND u.account_id = @account_id::uuid
WHERE g.group_id = @group_id::uuid AND u.last_used_at IS NOT NULL
UNION ALL
SELECT r.created_at FROM requests r JOIN rules l ON l.id = r.rule_id
WHERE r.account_id = @account_id::uuid AND l.group_id = @group_id::uuid
ORDER BY 1 DESC LIMIT 1;

-- name: HasRule :one
SELECT EXISTS (SELECT 1 FROM live_rules WHERE group_id = $1 AND cluster = $2 AND role = $3);

-- name: Holders :many
SELECT DISTINCT h.account_id::uuid FROM holdings h JOIN accounts a ON a.id = h.account_id
WHERE h.grant_id = $1 AND h.revoked_at IS NULL AND a.kind = 'person' AND a.disabled_at IS NULL;

-- name: RulesOf :many
SELECT id FROM live_rules WHERE group_id = $1 ORDER BY created_at;
