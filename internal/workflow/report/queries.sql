-- name: Access :many
-- One row for each stretch in which an account held a grant, was enabled, and the grant reached a cluster.
SELECT page.*, coalesce((
    SELECT string_agg(DISTINCT mover.handle, ', ') FROM grant_changes c JOIN accounts mover ON mover.id = c.author_id
    WHERE c.grant_id = page.grant_id AND c.kind = 'moved'), '')::text AS moved_by
FROM (
    SELECT a.handle, held.*
    FROM accounts a, LATERAL (
        SELECT (a.handle || ' ' || extract(epoch FROM s.held_from) || ' ' || s.grant_id || ' ' || c.name)::text AS key,
               s.grant_id, s.held_from, s.ends, coalesce(s.held_until, s.held_from)::timestamptz AS held_until,
               c.name AS cluster, g.role, g.cluster_role, g.namespace, g.group_name, g.granted_by_handle, g.reason
        FROM (
            SELECT h.grant_id, coalesce(w.cluster_id, h.cluster_id) AS cluster_id,
                   greatest(h.held_from, p.since, w.joined_at)::timestamptz AS held_from,
                   least(h.ends_at, h.revoked_at, p.until, w.left_at) AS held_until,
                   (least(h.ends_at, h.revoked_at, p.until, w.left_at) IS NOT NULL)::boolean AS ends
            FROM holdings h
            JOIN account_presences p ON p.account_id = a.id
            LEFT JOIN grant_clusters w ON w.grant_id = h.grant_id
            WHERE h.account_id = a.id AND h.held_from < @until::timestamptz
              AND coalesce(least(h.ends_at, h.revoked_at), 'infinity') > @since::timestamptz
        ) s
        JOIN clusters c ON c.id = s.cluster_id
        JOIN named_grants g ON g.id = s.grant_id
        WHERE (@cluster::text = '' OR c.name = @cluster) AND s.held_from < @until::timestamptz
          AND coalesce(s.held_until, 'infinity') > greatest(@since::timestamptz, s.held_from)
        OFFSET 0 -- keeps this a look-up for each account, which stops when the page is full
    ) held
    WHERE a.tenant_id = @tenant_id AND a.handle COLLATE "C" >= split_part(@after::text, ' ', 1)
        AND held.key COLLATE "C" > @after::text
    ORDER BY a.handle COLLATE "C", held.key COLLATE "C" LIMIT sqlc.arg('fetch')::int
) page
ORDER BY page.key COLLATE "C";

-- name: ForeignBindings :many
SELECT c.name AS cluster, f.namespace, f.name, f.subject, f.role_ref, f.found_at
FROM foreign_bindings f JOIN clusters c ON c.id = f.cluster_id
WHERE f.tenant_id = @tenant_id AND (@cluster::text = '' OR c.name = @cluster) AND f.found_at < @until::timestamptz
ORDER BY f.subject, c.name, f.namespace, f.name LIMIT 5000;

-- name: CouldTake :many
SELECT a.handle, gr.name AS group_name, coalesce(c.name, l.cluster_selector)::text AS cluster, ro.name AS role,
       l.namespace, l.emergency, l.cluster_selector, l.id AS rule_id
FROM rules l JOIN roles ro ON ro.id = l.role_id JOIN groups gr ON gr.id = l.group_id
LEFT JOIN clusters c ON c.id = l.cluster_id
JOIN memberships m ON m.group_id = l.group_id JOIN accounts a ON a.id = m.account_id AND NOT a.pending
JOIN account_presences p ON p.account_id = a.id
WHERE l.tenant_id = @tenant_id AND l.at_once_seconds > 0 AND (@cluster::text = '' OR coalesce(c.name, @cluster) = @cluster)
  AND greatest(l.created_at, m.joined_at, p.since, @since::timestamptz)
      < least(l.deleted_at, ro.deleted_at, c.deleted_at, m.left_at, m.ends_at, p.until, @until::timestamptz)
  AND (a.handle, l.id) > (@after_handle::text, @after_rule::uuid)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY a.handle, l.id LIMIT sqlc.arg('fetch')::int;
