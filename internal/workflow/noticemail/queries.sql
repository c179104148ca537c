-- name: Candidates :many
-- For each access that may be due an e-mail or a message in Slack, the account's live grants for that same access.
WITH unsent AS MATERIALIZED (
    SELECT DISTINCT h.tenant_id, h.account_id, place_id(h.cluster_id, h.cluster_selector)::uuid AS cluster_id,
           h.role_id, scope_key(h.namespace)::text AS namespace, h.ends_at
    FROM holdings h
    WHERE is_live(h.waits_until, h.ends_at, h.revoked_at, @now::timestamptz) AND h.email_at <= @now::timestamptz
      AND h.ends_at > @now::timestamptz -- lets the index skip the permanent ones
      AND (NOT @slack::boolean OR h.tenant_id IN (SELECT tenant_id FROM slack_apps) AND NOT EXISTS (
          SELECT 1 FROM slack_messages m
          WHERE m.kind = 'notice' AND (m.account_id, m.ends_at, m.cluster_id, m.role_id, m.namespace) = (h.account_id,
                h.ends_at, place_id(h.cluster_id, h.cluster_selector), h.role_id, scope_key(h.namespace))))
      AND (@slack::boolean OR NOT EXISTS (
          SELECT 1 FROM emails e
          WHERE e.kind = 'notice' AND e.ends_at > @now::timestamptz
            AND (e.account_id, e.cluster_id, e.role_id, e.namespace, e.ends_at) = (h.account_id,
                place_id(h.cluster_id, h.cluster_selector), h.role_id, scope_key(h.namespace), h.ends_at)
            AND (e.state <> 'cancelled' OR e.perhaps_sent_at IS NOT NULL)))
)
SELECT dense_rank() OVER (ORDER BY u.ends_at, u.account_id, u.cluster_id, u.role_id, u.namespace) AS candidate,
       u.tenant_id, u.account_id, u.cluster_id, u.role_id, u.namespace, u.ends_at::timestamptz AS ending,
       alike.grant_id, alike.starts_at, alike.ends_at, alike.waits_until
FROM unsent u
JOIN accounts a ON a.id = u.account_id AND a.kind = 'person' AND a.disabled_at IS NULL
    AND CASE WHEN @slack::boolean THEN a.slack_notifications ELSE a.email_notifications END
JOIN LATERAL (
    SELECT o.grant_id, o.starts_at, o.ends_at, o.waits_until FROM holdings o
    WHERE (o.account_id, place_id(o.cluster_id, o.cluster_selector), o.role_id, scope_key(o.namespace))
        = (u.account_id, u.cluster_id, u.role_id, u.namespace)
      AND NOT is_over(o.ends_at, o.revoked_at, @now::timestamptz)
      AND (o.ends_at IS NULL OR o.ends_at >= u.ends_at)
    OFFSET 0 -- keeps this a look-up per candidate rather than a second pass over every grant
) alike ON true
ORDER BY candidate;
