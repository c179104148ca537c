-- name: InsertEmergency :exec
INSERT INTO emergencies (alert_id, tenant_id, grant_id, account_id, ends_at) VALUES ($1, $2, $3, $4, $5);

-- name: Emergencies :many
SELECT e.account_id, a.at AS taken_at, e.ends_at, e.signed_at, e.signed_by, e.note,
       EXISTS (SELECT 1 FROM open_emergencies o WHERE o.alert_id = e.alert_id) AS open
FROM emergencies e JOIN alerts a ON a.id = e.alert_id WHERE e.tenant_id = $1 AND e.grant_id = $2 ORDER BY a.at;

-- name: SignOff :execrows
UPDATE emergencies e SET signed_at = @now::timestamptz, signed_by = @signed_by, note = @note
WHERE e.tenant_id = @tenant_id AND e.grant_id = @grant_id AND (e.signed_at IS NULL OR e.signed_at < @now::timestamptz
    AND e.alert_id IN (SELECT o.alert_id FROM open_emergencies o WHERE o.grant_id = @grant_id));
