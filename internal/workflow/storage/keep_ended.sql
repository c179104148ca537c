-- Each later_ table holds the replaced database's rows, and "given" the workspaces to work on. Nothing here gives
-- access. Clusters, groups, roles and accounts that were deleted come back, but with none.

UPDATE grants t
SET revoked_at = least(t.revoked_at, l.revoked_at, CASE WHEN l.ends_at <= t.starts_at THEN now END),
    ends_at = CASE WHEN l.ends_at > t.starts_at THEN least(t.ends_at, l.ends_at) ELSE t.ends_at END,
    email_at = least(t.email_at, l.email_at)
FROM later_grants l JOIN given USING (tenant_id)
WHERE l.id = t.id AND (l.revoked_at, l.ends_at) IS DISTINCT FROM (t.revoked_at, t.ends_at);

UPDATE grant_clusters t SET left_at = l.left_at
FROM later_grant_clusters l JOIN given USING (tenant_id) WHERE l.id = t.id AND t.left_at IS NULL;

UPDATE memberships t SET left_at = least(t.left_at, l.left_at), ends_at = least(t.ends_at, l.ends_at)
FROM later_memberships l JOIN given USING (tenant_id) WHERE l.id = t.id;

-- Shifts are read again from the calendars that are still followed.
DELETE FROM schedules t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_schedules l WHERE l.group_id = t.group_id AND l.version = t.version);
DELETE FROM shifts t USING given WHERE given.tenant_id = t.tenant_id;

-- A rule that has been given to others, or for other access, no longer gives what it gave.
UPDATE rules t
SET at_once_seconds = least(t.at_once_seconds, l.at_once_seconds),
    per_day_seconds = least(t.per_day_seconds, l.per_day_seconds),
    approvals = greatest(t.approvals, l.approvals),
    at_most_seconds = coalesce(least(nullif(t.at_most_seconds, 0), nullif(l.at_most_seconds, 0)), 0),
    reason_pattern = coalesce(nullif(l.reason_pattern, ''), t.reason_pattern),
    emergency = t.emergency OR coalesce(l.emergency, false),
    deleted_at = least(t.deleted_at, l.deleted_at, CASE WHEN
        (l.group_id, l.cluster_id, coalesce(l.cluster_selector, ''), l.role_id, l.namespace, l.approver_group_id)
        IS DISTINCT FROM (t.group_id, t.cluster_id, t.cluster_selector, t.role_id, t.namespace, t.approver_group_id)
        THEN now END)
FROM later_rules l JOIN given USING (tenant_id) WHERE l.id = t.id;

UPDATE accounts t
SET disabled_at = coalesce(t.disabled_at, l.disabled_at),
    role = CASE WHEN t.role = 'admin' OR l.role = 'member' THEN l.role ELSE t.role END,
    password_hash = CASE WHEN l.deleted_at IS NULL THEN l.password_hash ELSE t.password_hash END
FROM later_accounts l JOIN given USING (tenant_id) WHERE l.id = t.id;

-- Someone who was still expected would otherwise join again, and get what waited for them.
UPDATE accounts t SET barred = true FROM later_accounts l JOIN given USING (tenant_id)
WHERE l.id = t.id AND t.pending AND (l.barred OR NOT l.pending AND l.disabled_at IS NOT NULL AND l.deleted_at IS NULL);

-- Whoever has a person's former address could reset their password.
UPDATE accounts t SET email = l.email FROM later_accounts l JOIN given USING (tenant_id)
WHERE l.id = t.id AND l.email <> t.email AND l.deleted_at IS NULL AND NOT EXISTS (
    SELECT FROM accounts other WHERE other.tenant_id = t.tenant_id AND other.handle = l.email AND other.deleted_at IS NULL);

DELETE FROM group_owners t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_group_owners l WHERE l.group_id = t.group_id AND l.account_id = t.account_id);

UPDATE clusters t
SET labels = coalesce(l.labels, t.labels), protected_namespaces = l.protected_namespaces,
    connector_token = l.connector_token, next_connector_token = l.next_connector_token
FROM later_clusters l JOIN given USING (tenant_id)
WHERE l.id = t.id AND l.deleted_at IS NULL AND (l.credential IS NULL) = (t.credential IS NULL);

-- A credential that has ended is deleted after a while, so one that is missing has ended too.
UPDATE sign_ins t SET ended_at = now FROM given WHERE given.tenant_id = t.tenant_id AND t.ended_at IS NULL
  AND NOT EXISTS (SELECT FROM later_sign_ins l WHERE l.id = t.id AND l.ended_at IS NULL);

UPDATE tokens t SET revoked_at = now FROM given WHERE given.tenant_id = t.tenant_id AND t.revoked_at IS NULL
  AND NOT EXISTS (SELECT FROM later_tokens l WHERE l.id = t.id AND l.revoked_at IS NULL);

UPDATE agent_sessions t SET revoked_at = now FROM given
WHERE given.tenant_id = t.tenant_id AND t.revoked_at IS NULL AND t.ends_at > now
  AND NOT EXISTS (SELECT FROM later_agent_sessions l WHERE l.id = t.id AND l.revoked_at IS NULL);

UPDATE invites t SET withdrawn_at = now FROM given
WHERE given.tenant_id = t.tenant_id AND t.withdrawn_at IS NULL AND t.accepted_at IS NULL
  AND NOT EXISTS (SELECT FROM later_invites l WHERE l.hash = t.hash AND l.withdrawn_at IS NULL AND l.accepted_at IS NULL);

UPDATE password_links t SET used_at = now FROM given WHERE given.tenant_id = t.tenant_id AND t.used_at IS NULL
  AND NOT EXISTS (SELECT FROM later_password_links l WHERE l.hash = t.hash AND l.used_at IS NULL);

UPDATE refresh_tokens t SET spent = true FROM later_refresh_tokens l WHERE l.hash = t.hash AND l.spent;

UPDATE endpoints t SET status = 'disabled' FROM given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_endpoints l WHERE l.id = t.id AND l.status = 'active');

UPDATE endpoints t SET key_prefix = l.key_prefix, key_selector = l.key_selector, key_hash = l.key_hash
FROM later_endpoints l JOIN given USING (tenant_id) WHERE l.id = t.id;

DELETE FROM trusts t USING given
WHERE given.tenant_id = t.tenant_id AND NOT EXISTS (SELECT FROM later_trusts l WHERE l.id = t.id);

DELETE FROM scim_tokens t USING given
WHERE given.tenant_id = t.tenant_id AND NOT EXISTS (SELECT FROM later_scim_tokens l WHERE l.tenant_id = t.tenant_id);

UPDATE scim_tokens t SET hash = l.hash
FROM later_scim_tokens l JOIN given USING (tenant_id) WHERE l.tenant_id = t.tenant_id;

DELETE FROM slack_apps t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_slack_apps l WHERE l.tenant_id = t.tenant_id AND l.app_token_hash = t.app_token_hash);

DELETE FROM slack_links t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_slack_links l WHERE l.account_id = t.account_id AND l.user_id = t.user_id);

DELETE FROM sso_providers t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_sso_providers l WHERE l.tenant_id = t.tenant_id AND l.issuer = t.issuer);

UPDATE sso_providers t
SET domains = ARRAY(SELECT kept FROM unnest(t.domains) kept WHERE kept = ANY (l.domains)),
    trust_addresses = t.trust_addresses AND l.trust_addresses,
    confirm_hours = least(t.confirm_hours, l.confirm_hours),
    required_at = coalesce(t.required_at, l.required_at)
FROM later_sso_providers l JOIN given USING (tenant_id) WHERE l.tenant_id = t.tenant_id;

DELETE FROM sso_group_links t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_sso_group_links l WHERE l.group_id = t.group_id AND l.value = t.value);

DELETE FROM sso_identities t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_sso_identities l WHERE l.account_id = t.account_id AND l.subject = t.subject);

-- Each safeguard is the stricter of the two. Typed keys may hold passwords, so they are recorded only if they still are.
UPDATE tenants t
SET require_second_factor = CASE
        WHEN l.require_second_factor = 'everyone' OR t.require_second_factor = 'off' AND l.require_second_factor = 'admins'
        THEN l.require_second_factor ELSE t.require_second_factor END,
    shell_recording = CASE
        WHEN l.shell_recording <> 'off' THEN l.shell_recording
        WHEN t.shell_recording <> 'off' THEN 'output' ELSE 'off' END,
    token_lifetime_days = least(t.token_lifetime_days, l.token_lifetime_days),
    max_request_days = least(t.max_request_days, l.max_request_days),
    audit_retention_days = greatest(t.audit_retention_days, l.audit_retention_days),
    recording_retention_days = greatest(t.recording_retention_days, l.recording_retention_days)
FROM later_tenants l JOIN given ON given.tenant_id = l.id WHERE l.id = t.id;

UPDATE sign_ins t SET lacks_factor = true
FROM later_sign_ins l JOIN given USING (tenant_id) WHERE l.id = t.id AND l.lacks_factor;

-- Nothing goes to a former webhook or sink. A later address can be read only if the restore has its key.
DELETE FROM webhooks t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_webhooks l WHERE l.tenant_id = t.tenant_id AND (l.target = t.target OR has_key));

UPDATE webhooks t SET target = l.target, host = l.host, language = l.language, format = coalesce(l.format, t.format)
FROM later_webhooks l JOIN given USING (tenant_id) WHERE l.tenant_id = t.tenant_id;

DELETE FROM audit_sinks t USING given WHERE given.tenant_id = t.tenant_id
  AND NOT EXISTS (SELECT FROM later_audit_sinks l WHERE l.tenant_id = t.tenant_id AND (l.id = t.id OR has_key));

UPDATE audit_sinks t SET id = l.id, target = l.target, host = l.host
FROM later_audit_sinks l JOIN given USING (tenant_id) WHERE l.tenant_id = t.tenant_id AND l.id <> t.id;

-- A decision stands, unless it rests on a grant that the backup lacks.
UPDATE requests t
SET status = l.status, closed_at = l.closed_at, note = l.note, seen = l.seen,
    closed_by = (SELECT id FROM accounts WHERE id = l.closed_by)
FROM later_requests l JOIN given USING (tenant_id)
WHERE l.id = t.id AND t.status = 'pending' AND l.status IN ('denied', 'withdrawn');

UPDATE review_items t
SET decision = l.decision, decided_by = l.decided_by, decided_at = l.decided_at, note = l.note, outcome = l.outcome,
    entry = l.entry, shrunk_to = l.shrunk_to, stops_at = l.stops_at
FROM later_review_items l, reviews r JOIN given USING (tenant_id)
WHERE l.id = t.id AND r.id = t.review_id AND r.closed_at IS NULL AND l.outcome NOT IN ('', 'shrinking');

-- What an admin has kept since must not be cleaned up after all.
UPDATE outliving_objects t SET state = l.state, kept_by = l.kept_by, note = l.note
FROM later_outliving_objects l JOIN given USING (tenant_id) WHERE l.id = t.id AND l.state = 'kept';

-- Second factors are taken whole, or removing a lost one would leave its account with none. An authenticator's later
-- secret is of use only if the restore has its key.
CREATE TEMP TABLE people ON COMMIT DROP AS SELECT id FROM accounts JOIN given USING (tenant_id);
DELETE FROM passkeys WHERE account_id IN (TABLE people);
INSERT INTO passkeys SELECT * FROM later_passkeys WHERE account_id IN (TABLE people);
DELETE FROM authenticators WHERE account_id IN (TABLE people)
  AND (account_id NOT IN (SELECT account_id FROM later_authenticators) OR (SELECT bool_and(has_key) FROM given));
INSERT INTO authenticators SELECT * FROM later_authenticators
WHERE account_id IN (TABLE people) AND (SELECT bool_and(has_key) FROM given);
DELETE FROM recovery_codes WHERE account_id IN (TABLE people);
INSERT INTO recovery_codes SELECT * FROM later_recovery_codes WHERE account_id IN (TABLE people);
