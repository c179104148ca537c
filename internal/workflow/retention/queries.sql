-- name: AccessChanges :exec
DELETE FROM access_changes WHERE at < $1;

-- name: Throttles :exec
DELETE FROM throttles WHERE resets_at < $1;

-- name: Credentials :exec
WITH links AS (DELETE FROM password_links l WHERE l.expires_at < @before),
     old_invites AS (DELETE FROM invites i WHERE i.expires_at < @before),
     old_tokens AS (DELETE FROM tokens t WHERE t.expires_at < @before AND t.sign_in_id IS NULL)
DELETE FROM sign_ins s WHERE s.expires_at < @before;

-- name: Emails :exec
DELETE FROM emails WHERE due_at < $1;

-- name: AuditRetentions :many
SELECT id, audit_retention_days FROM tenants;

-- name: AuditEvents :execrows
DELETE FROM audit_events WHERE id IN (SELECT e.id FROM audit_events e WHERE e.tenant_id = $1 AND e.at < $2 LIMIT $3);
