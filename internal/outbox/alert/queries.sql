-- name: Bell :many
SELECT a.id, a.kind, a.event, shown.count FROM (
    (SELECT (SELECT l.alert_id FROM unseen_alerts l
             WHERE l.account_id = @account_id AND l.actor = u.actor AND l.kind = u.kind
             ORDER BY l.alert_id DESC LIMIT 1) AS id, count(*) AS count
     FROM unseen_alerts u WHERE u.account_id = @account_id GROUP BY u.actor, u.kind ORDER BY 1 DESC LIMIT 20)
    UNION ALL
    (SELECT o.alert_id, 1 FROM open_emergencies o WHERE o.tenant_id = @tenant_id ORDER BY 1 LIMIT 100)
) shown JOIN alerts a ON a.id = shown.id
ORDER BY a.kind = 'emergency' DESC, a.id DESC;

-- name: List :many
SELECT a.id, a.kind, a.event,
       (EXISTS (SELECT 1 FROM unseen_alerts u WHERE u.account_id = @account_id AND u.alert_id = a.id)
        OR EXISTS (SELECT 1 FROM open_emergencies o WHERE o.alert_id = a.id))::boolean AS open
FROM alerts a
WHERE a.tenant_id = @tenant_id AND (a.at, a.id) < (@before::timestamptz, @before_id::uuid)
ORDER BY a.at DESC, a.id DESC LIMIT sqlc.arg('fetch')::int;

-- name: Untold :many
SELECT w.tenant_id, w.actor, w.kind, w.id FROM (
    SELECT a.tenant_id, a.actor, a.kind, max(a.id::text COLLATE "C")::uuid AS id FROM alerts a WHERE a.told_at IS NULL
    GROUP BY a.tenant_id, a.actor, a.kind, CASE WHEN a.kind = 'emergency' THEN a.id END
) w
WHERE w.kind = 'emergency' OR @most::int > (
    SELECT count(*) FROM alerts b
    WHERE b.tenant_id = w.tenant_id AND b.bulletin_id = b.id AND b.told_at > @since::timestamptz
      AND b.actor = w.actor AND b.kind = w.kind);

-- name: LockWorkspace :exec
SELECT pg_advisory_xact_lock(hashtextextended('alerts of ' || (@tenant_id::uuid)::text, 0));

-- name: Readers :many
SELECT DISTINCT unnest(readers)::uuid FROM alerts WHERE bulletin_id = @id::uuid;

-- name: Bulletin :many
SELECT id, kind, event, count(*) OVER () AS count FROM alerts
WHERE tenant_id = @tenant_id AND bulletin_id = @id::uuid ORDER BY id DESC LIMIT @listed::int;
