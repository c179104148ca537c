-- +goose Up

ALTER TABLE tenants ADD COLUMN review_every_days integer NOT NULL DEFAULT 0;

-- The same as grant.CountsAsPermanent.
CREATE FUNCTION counts_as_permanent(since timestamptz, ends_at timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN ends_at IS NULL OR ends_at - since > interval '720 hours';

CREATE TABLE reviews (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    name        text NOT NULL,
    started_at  timestamptz NOT NULL,
    started_by  text NOT NULL,
    due_at      timestamptz NOT NULL,
    unanswered  text NOT NULL CHECK (unanswered IN ('keep', 'end')),
    ready_at    timestamptz, -- every item has its use and its proposal
    reminded_at timestamptz,
    closed_at   timestamptz
);
CREATE INDEX reviews_newest ON reviews (tenant_id, started_at);
CREATE INDEX reviews_open ON reviews (tenant_id) WHERE closed_at IS NULL;

CREATE TABLE review_items (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    review_id  uuid NOT NULL REFERENCES reviews,
    kind       text NOT NULL CHECK (kind IN ('grant', 'rule', 'membership')),
    target_id  uuid NOT NULL,
    group_id   uuid, -- whose owners decide
    account_id uuid, -- for a direct grant or a membership
    account    text NOT NULL,
    group_name text NOT NULL,
    cluster    text NOT NULL,
    role       text NOT NULL,
    namespace  text NOT NULL,
    ends_at    timestamptz,
    emergency  boolean NOT NULL,
    use        jsonb, -- null until it has been worked out
    proposal   jsonb,
    decision   text NOT NULL DEFAULT '',
    decided_by text NOT NULL DEFAULT '',
    decided_at timestamptz,
    note       text NOT NULL DEFAULT '',
    outcome    text NOT NULL DEFAULT '',
    entry      text NOT NULL DEFAULT '', -- the file's name for it, when the review started and then when it was decided
    shrunk_to  uuid, -- the grant that replaces it
    stops_at   timestamptz -- when a decision takes, or took, the access away
);
CREATE INDEX review_items_in_order ON review_items (review_id, group_name, account, id);
CREATE INDEX review_items_unfinished ON review_items (review_id) WHERE outcome IN ('', 'waiting', 'shrinking');

-- Who decides each item that is undecided. Nobody decides their own access, which includes that of a group that
-- they have been in since the review started.
CREATE VIEW review_deciders AS
SELECT i.id AS item_id, i.review_id, decider.id AS account_id
FROM review_items i
JOIN reviews r ON r.id = i.review_id AND r.ready_at IS NOT NULL AND r.closed_at IS NULL
CROSS JOIN LATERAL (
    SELECT candidate.id FROM (
        SELECT o.account_id AS id, 1 AS turn FROM group_owners o WHERE o.group_id = i.group_id
        UNION ALL
        SELECT a.id, 2 FROM accounts a WHERE a.tenant_id = r.tenant_id AND a.role = 'admin' AND a.kind = 'person'
    ) candidate JOIN accounts a ON a.id = candidate.id AND a.disabled_at IS NULL
    WHERE candidate.id IS DISTINCT FROM i.account_id AND NOT (i.kind <> 'membership' AND EXISTS (
        SELECT 1 FROM memberships m WHERE m.group_id = i.group_id AND m.account_id = candidate.id
          AND (m.left_at IS NULL OR m.left_at > r.started_at)))
    ORDER BY candidate.turn FETCH FIRST 1 ROW WITH TIES
) decider
WHERE i.outcome = '';

-- The standing access that a file, SCIM or sign-on keeps, and so must change itself.
CREATE VIEW kept_elsewhere AS
SELECT target_id, 'file'::text AS source, name FROM managed WHERE kind IN ('grant', 'rule', 'member')
UNION ALL
SELECT id, source, ''::text FROM memberships WHERE keeping_source(source, tenant_id) IN ('scim', 'sign_on');
CREATE INDEX managed_target ON managed (target_id);
