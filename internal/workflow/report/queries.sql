-- name: Access :many
SELECT page.*, coalesce((
    SELECT string_agg(DISTINCT mover.handle, ', ') FROM grant_changes c JOIN accounts mover ON mover.id = c.author_id
    WHERE c.grant_id = page.grant_id AND c.kind = 'moved'), '')::text AS moved_by
FROM (
    SELECT a.handle, a.disabled_at, held.*
    FROM accounts a, LATERAL (
        SELECT (a.handle || ' ' || extract(epoch FROM h.held_from) || ' ' || h.grant_id)::text AS key,
               h.grant_id, h.held_from, h.ends_at, h.revoked_at,
               g.cluster, g.role, g.cluster_role, g.namespace, g.group_name, g.granted_by_handle, g.reason
        FROM holdings h JOIN named_grants g ON g.id = h.grant_id
        WHERE h.account_id = a.id AND (@cluster::text = '' OR g.cluster = @cluster)
            AND h.held_from < @until::timestamptz
          AND coalesce(least(h.ends_at, h.revoked_at, a.disabled_at),
              'infinity') > greatest(@since::timestamptz, h.held_from)
        OFFSET 0 -- keeps this a look-up for each account, which stops when the page is full
    ) held
    WHERE a.tenant_id = @tenant_id AND a.handle COLLATE "C" >= split_part(@after::text, ' ', 1)
        AND held.key COLLATE "C" > @after::text
    ORDER BY a.handle COLLATE "C", held.key COLLATE "C" LIMIT sqlc.arg('fetch')::int
) page
ORDER BY page.key COLLATE "C";
