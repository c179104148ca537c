-- name: Provider :one
SELECT * FROM sso_providers WHERE tenant_id = $1;

-- name: LockProvider :one
SELECT * FROM sso_providers WHERE tenant_id = $1 FOR UPDATE;

-- name: HoldProvider :one
SELECT * FROM sso_providers WHERE tenant_id = $1 FOR SHARE;

-- name: AnyProvider :one
SELECT EXISTS (SELECT 1 FROM sso_providers);

-- name: SaveProvider :exec
INSERT INTO sso_providers (tenant_id, revision, name, issuer, client_id, client_secret,
    scopes, domains, trust_addresses, groups_claim, confirm_hours, tested_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (tenant_id) DO UPDATE SET
    revision = $2, name = $3, issuer = $4, client_id = $5, client_secret = $6, scopes = $7, domains = $8,
    trust_addresses = $9, groups_claim = $10, confirm_hours = $11, tested_at = $12;

-- name: SetTested :exec
UPDATE sso_providers SET tested_at = $3 WHERE tenant_id = $1 AND revision = $2;

-- name: SetRequired :exec
UPDATE sso_providers SET required_at = $2 WHERE tenant_id = $1;

-- name: People :many
SELECT id FROM accounts WHERE tenant_id = $1 AND kind = 'person' AND disabled_at IS NULL;

-- name: Lapsed :many
SELECT c.account_id FROM confirmations c JOIN accounts a ON a.id = c.account_id
WHERE a.tenant_id = @tenant_id AND c.ends_at <= @now::timestamptz
  AND (@linked_too::boolean OR NOT EXISTS (SELECT 1 FROM sso_identities i WHERE i.account_id = a.id));

-- name: DeleteProvider :exec
DELETE FROM sso_providers WHERE tenant_id = $1;

-- name: GroupLinks :many
SELECT l.value, l.group_id, g.name FROM sso_group_links l JOIN groups g ON g.id = l.group_id
WHERE l.tenant_id = $1 AND g.deleted_at IS NULL ORDER BY l.value, g.name;

-- name: ClearGroupLinks :exec
DELETE FROM sso_group_links WHERE tenant_id = $1;

-- name: AddGroupLink :exec
INSERT INTO sso_group_links (tenant_id, value, group_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: MappedMemberships :many
SELECT group_id FROM memberships WHERE account_id = $1 AND left_at IS NULL AND source = 'sign_on';

-- name: AccountOfSubject :one
SELECT i.account_id FROM sso_identities i JOIN accounts a ON a.id = i.account_id
WHERE i.tenant_id = @tenant_id AND i.issuer = @issuer AND i.subject = @subject::text AND a.deleted_at IS NULL;

-- name: IsLinked :one
SELECT EXISTS (SELECT 1 FROM sso_identities WHERE account_id = $1 AND issuer = $2 AND subject IS NOT NULL);

-- name: IsBarred :one
SELECT EXISTS (
    SELECT 1 FROM accounts WHERE tenant_id = $1 AND handle = $2 AND deleted_at IS NULL AND pending AND barred
);

-- name: NeverSignedIn :one
-- Such an account was made by a directory. A link that was released keeps its row.
SELECT (a.password_hash = '' AND i.account_id IS NULL)::boolean
FROM accounts a LEFT JOIN sso_identities i ON i.account_id = a.id WHERE a.id = $1;

-- name: ForgetDeleted :exec
DELETE FROM sso_identities i USING accounts a
WHERE a.id = i.account_id AND i.tenant_id = $1 AND a.deleted_at IS NOT NULL;

-- name: Link :execrows
INSERT INTO sso_identities AS i (account_id, tenant_id, issuer, subject, confirmed_at, refresh_token, check_at)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (account_id) DO UPDATE
SET issuer = $3, subject = $4, confirmed_at = $5, refresh_token = coalesce($6, i.refresh_token), check_at = $7
WHERE i.subject IS NULL OR i.issuer <> $3 OR i.subject = $4;

-- name: Release :one
UPDATE sso_identities SET subject = NULL, refresh_token = NULL
WHERE tenant_id = $1 AND account_id = $2 AND subject IS NOT NULL RETURNING account_id;

-- name: KeepLapsed :exec
UPDATE sso_identities SET confirmed_at = confirmed_at - make_interval(hours => sqlc.arg(hours)::int)
WHERE account_id = ANY (@account_ids::uuid[]);

-- name: Recheck :exec
UPDATE sso_identities SET check_at = @now, refresh_token = CASE WHEN @same_client::boolean THEN refresh_token END
WHERE tenant_id = @tenant_id;

-- name: Identities :many
SELECT i.account_id, a.handle AS account, coalesce(i.subject, '')::text AS subject,
    i.confirmed_at, c.ends_at, (i.refresh_token IS NOT NULL)::boolean AS silent
FROM sso_identities i JOIN accounts a ON a.id = i.account_id JOIN confirmations c ON c.account_id = a.id
WHERE i.tenant_id = @tenant_id AND a.deleted_at IS NULL AND a.handle > @after ORDER BY a.handle
LIMIT sqlc.arg('fetch')::int;

-- name: ClaimDue :many
UPDATE sso_identities SET check_at = @retry_at WHERE account_id IN (
    SELECT i.account_id FROM sso_identities i JOIN accounts a ON a.id = i.account_id
    WHERE i.refresh_token IS NOT NULL AND i.check_at <= @now AND a.disabled_at IS NULL
    ORDER BY i.check_at LIMIT sqlc.arg('fetch')::int FOR UPDATE OF i SKIP LOCKED
) RETURNING *;

-- name: Checked :execrows
-- Unless the person signed on, or the token was dropped, while the provider was being asked.
UPDATE sso_identities SET refresh_token = @refresh_token, confirmed_at = @confirmed_at, check_at = @check_at
WHERE account_id = @account_id AND confirmed_at = @seen AND refresh_token IS NOT NULL;

-- name: Due :one
SELECT ends_at FROM confirmations WHERE account_id = $1 AND warn_at <= $2;

-- name: MapsGroups :one
SELECT EXISTS (SELECT 1 FROM sso_providers WHERE tenant_id = $1 AND groups_claim <> '');
