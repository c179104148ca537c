-- pg_dump --inserts --no-owner --no-privileges of a database that release b74d9ed wrote. Never edit it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.note_access_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    changed jsonb := to_jsonb(NEW);
BEGIN
    INSERT INTO access_changes (tenant_id, account_id)
    VALUES (coalesce(changed->>'tenant_id', changed->>'id')::uuid, (changed->>TG_ARGV[0])::uuid);
    RETURN NULL;
END $$;
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.access_changes (
    tenant_id uuid NOT NULL,
    account_id uuid,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE public.accounts (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    kind text NOT NULL,
    email text NOT NULL,
    name text NOT NULL,
    handle text GENERATED ALWAYS AS (
CASE kind
    WHEN 'bot'::text THEN ('bot:'::text || name)
    ELSE email
END) STORED NOT NULL,
    role text NOT NULL,
    password_hash text DEFAULT ''::text NOT NULL,
    language text,
    time_zone text DEFAULT 'UTC'::text NOT NULL,
    email_notifications boolean DEFAULT true NOT NULL,
    owner_id uuid,
    created_by uuid,
    created_at timestamp with time zone NOT NULL,
    disabled_at timestamp with time zone,
    deleted_at timestamp with time zone,
    request_notifications boolean DEFAULT true NOT NULL,
    CONSTRAINT accounts_check CHECK (((deleted_at IS NULL) OR (disabled_at IS NOT NULL))),
    CONSTRAINT accounts_kind_check CHECK ((kind = ANY (ARRAY['person'::text, 'bot'::text]))),
    CONSTRAINT accounts_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'auditor'::text, 'member'::text])))
);
CREATE TABLE public.agent_approvals (
    id uuid NOT NULL,
    session_id uuid NOT NULL,
    tool text NOT NULL,
    cluster text NOT NULL,
    call_mac bytea NOT NULL,
    state_mac bytea NOT NULL,
    stamp timestamp with time zone NOT NULL,
    changes bytea NOT NULL,
    status text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    closed boolean DEFAULT false NOT NULL,
    CONSTRAINT agent_approvals_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'approved'::text, 'denied'::text, 'used'::text, 'outdated'::text])))
);
CREATE TABLE public.agent_calls (
    id uuid NOT NULL,
    session_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    tool text NOT NULL,
    cluster text NOT NULL,
    target text NOT NULL,
    outcome text NOT NULL
);
CREATE TABLE public.agent_session_grants (
    session_id uuid NOT NULL,
    grant_id uuid NOT NULL
);
CREATE TABLE public.agent_sessions (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    mode text NOT NULL,
    secrets boolean NOT NULL,
    created_by uuid NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    last_used_at timestamp with time zone,
    CONSTRAINT agent_sessions_mode_check CHECK ((mode = ANY (ARRAY['read'::text, 'ask'::text, 'write'::text])))
);
CREATE TABLE public.agent_tokens (
    hash bytea NOT NULL,
    session_id uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.audit_events (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    action text NOT NULL,
    actor_id uuid,
    actor text NOT NULL,
    address text NOT NULL,
    token_id uuid,
    account_id uuid,
    cluster text NOT NULL,
    status integer,
    details jsonb NOT NULL
);
CREATE TABLE public.bindings (
    tenant_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    problem text NOT NULL,
    detail text NOT NULL
);
CREATE TABLE public.clusters (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    name text NOT NULL,
    server text NOT NULL,
    context text NOT NULL,
    credential bytea,
    credential_version integer DEFAULT 1 NOT NULL,
    credential_expires_at timestamp with time zone,
    own_namespace text NOT NULL,
    unverified_tls boolean NOT NULL,
    version text NOT NULL,
    namespaces text[] NOT NULL,
    problem text DEFAULT ''::text NOT NULL,
    problem_detail text DEFAULT ''::text NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone
);
CREATE TABLE public.sso_identities (
    account_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    issuer text NOT NULL,
    subject text,
    confirmed_at timestamp with time zone NOT NULL,
    refresh_token bytea,
    check_at timestamp with time zone NOT NULL
);
CREATE TABLE public.sso_providers (
    tenant_id uuid NOT NULL,
    revision uuid NOT NULL,
    name text NOT NULL,
    issuer text NOT NULL,
    client_id text NOT NULL,
    client_secret bytea NOT NULL,
    scopes text[] NOT NULL,
    domains text[] NOT NULL,
    trust_addresses boolean NOT NULL,
    groups_claim text NOT NULL,
    confirm_hours integer NOT NULL,
    tested_at timestamp with time zone,
    required_at timestamp with time zone
);
CREATE VIEW public.confirmations AS
 SELECT a.id AS account_id,
    (COALESCE(i.confirmed_at, p.required_at) + ((p.confirm_hours)::double precision * '01:00:00'::interval)) AS ends_at,
    (COALESCE(i.confirmed_at, p.required_at) + ((GREATEST(((p.confirm_hours)::numeric * 0.75), ((p.confirm_hours - 24))::numeric))::double precision * '01:00:00'::interval)) AS warn_at
   FROM ((public.accounts a
     JOIN public.sso_providers p ON ((p.tenant_id = a.tenant_id)))
     LEFT JOIN public.sso_identities i ON ((i.account_id = a.id)))
  WHERE ((a.kind = 'person'::text) AND ((i.account_id IS NOT NULL) OR (p.required_at IS NOT NULL)));
CREATE TABLE public.documents (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    source_id uuid,
    path text NOT NULL COLLATE pg_catalog."C",
    format text NOT NULL,
    title text NOT NULL,
    sha256 bytea NOT NULL,
    size integer NOT NULL,
    passages integer NOT NULL,
    generation bigint NOT NULL,
    embedded_with text DEFAULT ''::text NOT NULL,
    synced_at timestamp with time zone NOT NULL,
    stale boolean DEFAULT false NOT NULL,
    text text NOT NULL
);
CREATE TABLE public.emails (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    kind text NOT NULL,
    account_id uuid,
    about_id uuid,
    token bytea,
    cluster_id uuid,
    role_id uuid,
    namespace text,
    ends_at timestamp with time zone,
    state text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    claims integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone NOT NULL,
    requeue_at timestamp with time zone NOT NULL,
    perhaps_sent_at timestamp with time zone,
    request bytea,
    idempotency_key text DEFAULT ''::text NOT NULL,
    api_key_hash bytea,
    rate_limited_until timestamp with time zone,
    problem text DEFAULT ''::text NOT NULL,
    problem_detail text DEFAULT ''::text NOT NULL,
    problem_at timestamp with time zone,
    CONSTRAINT emails_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'sent'::text, 'cancelled'::text, 'failed'::text])))
);
CREATE TABLE public.endpoint_calls (
    tenant_id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    latency_ms integer NOT NULL,
    tokens_in integer NOT NULL,
    tokens_out integer NOT NULL,
    overage boolean NOT NULL
);
CREATE TABLE public.endpoint_months (
    tenant_id uuid NOT NULL,
    month timestamp with time zone NOT NULL,
    calls bigint NOT NULL
);
CREATE TABLE public.endpoint_quotas (
    tenant_id uuid NOT NULL,
    monthly_calls integer NOT NULL
);
CREATE TABLE public.endpoints (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    key_prefix text NOT NULL,
    key_selector bytea NOT NULL,
    key_hash text NOT NULL,
    keyed_by uuid,
    status text NOT NULL,
    total_queries bigint DEFAULT 0 NOT NULL,
    last_used_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT endpoints_status_check CHECK ((status = ANY (ARRAY['active'::text, 'disabled'::text, 'deleted'::text])))
);
CREATE TABLE public.foreign_bindings (
    tenant_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    subject text NOT NULL,
    role_ref text NOT NULL,
    found_at timestamp with time zone NOT NULL
);
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.grant_changes (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    grant_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    author_id uuid,
    kind text NOT NULL,
    ends_at timestamp with time zone,
    CONSTRAINT grant_changes_kind_check CHECK ((kind = ANY (ARRAY['created'::text, 'moved'::text, 'revoked'::text])))
);
CREATE TABLE public.grant_ties (
    tenant_id uuid NOT NULL,
    grant_id uuid NOT NULL,
    group_id uuid NOT NULL,
    keeps_until timestamp with time zone
);
CREATE TABLE public.grants (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid,
    group_id uuid,
    cluster_id uuid NOT NULL,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone,
    revoked_at timestamp with time zone,
    reason text NOT NULL,
    granted_by uuid,
    email_at timestamp with time zone,
    CONSTRAINT grants_check CHECK (((account_id IS NULL) <> (group_id IS NULL)))
);
CREATE VIEW public.grant_origins AS
 SELECT grants.id AS grant_id,
    grants.group_id
   FROM public.grants
  WHERE (grants.group_id IS NOT NULL)
UNION ALL
 SELECT grant_ties.grant_id,
    grant_ties.group_id
   FROM public.grant_ties
  WHERE (grant_ties.keeps_until IS NULL);
CREATE TABLE public.groups (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone
);
CREATE TABLE public.memberships (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    group_id uuid NOT NULL,
    account_id uuid NOT NULL,
    joined_at timestamp with time zone NOT NULL,
    added_by uuid,
    left_at timestamp with time zone,
    removed_by uuid
);
CREATE VIEW public.holdings AS
 SELECT g.id AS grant_id,
    g.tenant_id,
    g.account_id,
    g.group_id,
    g.cluster_id,
    g.role_id,
    g.namespace,
    g.starts_at,
    g.starts_at AS held_from,
    g.ends_at,
    g.email_at,
    g.revoked_at
   FROM public.grants g
  WHERE (g.account_id IS NOT NULL)
UNION ALL
 SELECT g.id AS grant_id,
    g.tenant_id,
    m.account_id,
    g.group_id,
    g.cluster_id,
    g.role_id,
    g.namespace,
    g.starts_at,
    GREATEST(g.starts_at, m.joined_at) AS held_from,
    g.ends_at,
    g.email_at,
        CASE
            WHEN (m.left_at < COALESCE(g.ends_at, 'infinity'::timestamp with time zone)) THEN LEAST(g.revoked_at, m.left_at)
            ELSE g.revoked_at
        END AS revoked_at
   FROM (public.grants g
     JOIN public.memberships m ON ((m.group_id = g.group_id)))
  WHERE ((m.joined_at < COALESCE(LEAST(g.revoked_at, g.ends_at), 'infinity'::timestamp with time zone)) AND ((m.left_at IS NULL) OR (m.left_at > g.starts_at)));
CREATE TABLE public.install (
    singleton boolean DEFAULT true NOT NULL,
    ca_certificate bytea NOT NULL,
    ca_key bytea NOT NULL,
    public_url text DEFAULT ''::text NOT NULL,
    CONSTRAINT install_singleton_check CHECK (singleton)
);
CREATE TABLE public.invites (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    language text NOT NULL,
    hash bytea NOT NULL,
    invited_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    accepted_at timestamp with time zone,
    withdrawn_at timestamp with time zone
);
CREATE TABLE public.knowledge_generations (
    tenant_id uuid NOT NULL,
    generation bigint NOT NULL,
    passages bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.roles (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    name text NOT NULL,
    cluster_role text NOT NULL,
    built_in boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone
);
CREATE TABLE public.rules (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    group_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    at_once_seconds bigint NOT NULL,
    per_day_seconds bigint NOT NULL,
    approver_group_id uuid,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone
);
CREATE VIEW public.live_rules AS
 SELECT r.id,
    r.tenant_id,
    r.group_id,
    r.cluster_id,
    r.role_id,
    r.namespace,
    r.at_once_seconds,
    r.per_day_seconds,
    r.approver_group_id,
    r.created_at,
    r.deleted_at,
    g.name AS group_name,
    c.name AS cluster,
    ro.name AS role,
    COALESCE(approvers.name, ''::text) AS approver_group
   FROM ((((public.rules r
     JOIN public.groups g ON (((g.id = r.group_id) AND (g.deleted_at IS NULL))))
     JOIN public.clusters c ON (((c.id = r.cluster_id) AND (c.deleted_at IS NULL))))
     JOIN public.roles ro ON (((ro.id = r.role_id) AND (ro.deleted_at IS NULL))))
     LEFT JOIN public.groups approvers ON (((approvers.id = r.approver_group_id) AND (approvers.deleted_at IS NULL))))
  WHERE (r.deleted_at IS NULL);
CREATE TABLE public.tenants (
    id uuid NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    token_lifetime_days integer DEFAULT 30 NOT NULL,
    audit_retention_days integer DEFAULT 400 NOT NULL,
    created_at timestamp with time zone NOT NULL,
    max_request_days integer DEFAULT 30 NOT NULL,
    shell_notices boolean DEFAULT true NOT NULL
);
CREATE VIEW public.named_agent_sessions AS
 SELECT s.id,
    s.tenant_id,
    s.account_id,
    s.name,
    s.mode,
    s.secrets,
    s.created_by,
    s.starts_at,
    s.ends_at,
    s.revoked_at,
    s.last_used_at,
    a.handle AS account,
    a.kind AS account_kind,
    a.disabled_at AS account_disabled_at,
    t.slug AS tenant_slug,
    ARRAY( SELECT g.grant_id
           FROM public.agent_session_grants g
          WHERE (g.session_id = s.id)
          ORDER BY g.grant_id) AS grant_ids
   FROM ((public.agent_sessions s
     JOIN public.accounts a ON ((a.id = s.account_id)))
     JOIN public.tenants t ON ((t.id = s.tenant_id)));
CREATE VIEW public.named_grants AS
 SELECT g.id,
    g.tenant_id,
    g.account_id,
    g.group_id,
    g.cluster_id,
    g.role_id,
    g.namespace,
    g.starts_at,
    g.ends_at,
    g.revoked_at,
    g.reason,
    g.granted_by,
    g.email_at,
    ( SELECT c.name
           FROM public.clusters c
          WHERE (c.id = g.cluster_id)) AS cluster,
    ( SELECT r.name
           FROM public.roles r
          WHERE (r.id = g.role_id)) AS role,
    ( SELECT r.cluster_role
           FROM public.roles r
          WHERE (r.id = g.role_id)) AS cluster_role,
    COALESCE(( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = g.account_id)), ''::text) AS account,
    COALESCE(( SELECT gr.name
           FROM public.groups gr
          WHERE (gr.id = g.group_id)), ''::text) AS group_name,
    COALESCE(( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = g.granted_by)), ''::text) AS granted_by_handle,
    COALESCE(b.problem, 'pending'::text) AS binding_problem,
    COALESCE(b.detail, ''::text) AS binding_detail
   FROM (public.grants g
     LEFT JOIN public.bindings b ON (((b.cluster_id = g.cluster_id) AND (b.role_id = g.role_id) AND (b.namespace = g.namespace))));
CREATE VIEW public.named_invites AS
 SELECT i.id,
    i.tenant_id,
    i.email,
    i.role,
    i.language,
    i.hash,
    i.invited_by,
    i.created_at,
    i.expires_at,
    i.accepted_at,
    i.withdrawn_at,
    t.name AS workspace,
    a.handle AS inviter,
    a.name AS inviter_name,
    ((a.role = 'admin'::text) AND (a.disabled_at IS NULL)) AS inviter_is_admin
   FROM ((public.invites i
     JOIN public.tenants t ON ((t.id = i.tenant_id)))
     JOIN public.accounts a ON ((a.id = i.invited_by)));
CREATE TABLE public.requests (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    grant_id uuid,
    cluster_id uuid NOT NULL,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    seconds bigint NOT NULL,
    reason text NOT NULL,
    agent_session_id uuid,
    agent text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    closed_at timestamp with time zone,
    closed_by uuid,
    note text DEFAULT ''::text NOT NULL,
    rule_id uuid,
    given_id uuid,
    given_from timestamp with time zone,
    given_until timestamp with time zone,
    seen boolean DEFAULT false NOT NULL,
    CONSTRAINT requests_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'approved'::text, 'denied'::text, 'withdrawn'::text, 'expired'::text])))
);
CREATE VIEW public.named_requests AS
 SELECT r.id,
    r.tenant_id,
    r.account_id,
    r.grant_id,
    r.cluster_id,
    r.role_id,
    r.namespace,
    r.seconds,
    r.reason,
    r.agent_session_id,
    r.agent,
    r.created_at,
    r.expires_at,
    r.status,
    r.closed_at,
    r.closed_by,
    r.note,
    r.rule_id,
    r.given_id,
    r.given_from,
    r.given_until,
    r.seen,
    ( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = r.account_id)) AS account,
    ( SELECT c.name
           FROM public.clusters c
          WHERE (c.id = r.cluster_id)) AS cluster,
    ( SELECT ro.name
           FROM public.roles ro
          WHERE (ro.id = r.role_id)) AS role,
    ( SELECT g.ends_at
           FROM public.grants g
          WHERE (g.id = r.grant_id)) AS grant_ends_at,
    COALESCE(( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = r.closed_by)), ''::text) AS closer,
    ((r.status = 'pending'::text) AND ((( SELECT g.revoked_at
           FROM public.grants g
          WHERE (g.id = r.grant_id)) IS NOT NULL) OR ( SELECT (a.disabled_at IS NOT NULL)
           FROM public.accounts a
          WHERE (a.id = r.account_id)) OR ( SELECT (c.deleted_at IS NOT NULL)
           FROM public.clusters c
          WHERE (c.id = r.cluster_id)) OR ( SELECT (ro.deleted_at IS NOT NULL)
           FROM public.roles ro
          WHERE (ro.id = r.role_id)) OR (EXISTS ( SELECT 1
           FROM public.grant_origins o
          WHERE ((o.grant_id = r.grant_id) AND (NOT (EXISTS ( SELECT 1
                   FROM public.memberships m
                  WHERE ((m.group_id = o.group_id) AND (m.account_id = r.account_id) AND (m.left_at IS NULL)))))))))) AS void
   FROM public.requests r;
CREATE TABLE public.oauth_clients (
    id text NOT NULL,
    name text NOT NULL,
    redirect_uris text[] NOT NULL,
    keep_until timestamp with time zone NOT NULL
);
CREATE TABLE public.oauth_tickets (
    hash bytea NOT NULL,
    kind text NOT NULL,
    client_id text NOT NULL,
    session_id uuid NOT NULL,
    redirect_uri text NOT NULL,
    challenge text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    used_at timestamp with time zone,
    CONSTRAINT oauth_tickets_kind_check CHECK ((kind = ANY (ARRAY['code'::text, 'refresh'::text])))
);
CREATE TABLE public.passages (
    tenant_id uuid NOT NULL,
    document_id uuid NOT NULL,
    ordinal integer NOT NULL,
    start integer NOT NULL,
    heading text NOT NULL,
    unit text NOT NULL,
    first_unit integer NOT NULL,
    last_unit integer NOT NULL,
    context text NOT NULL,
    text text NOT NULL,
    embedded_with text DEFAULT ''::text NOT NULL,
    embedding bytea
);
CREATE TABLE public.password_links (
    hash bytea NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    used_at timestamp with time zone,
    made_by uuid,
    by_operator boolean DEFAULT false NOT NULL
);
CREATE TABLE public.refresh_tokens (
    hash bytea NOT NULL,
    sign_in_id uuid NOT NULL,
    spent boolean DEFAULT false NOT NULL
);
CREATE VIEW public.request_approvers AS
 SELECT r.id AS request_id,
    approver.account_id,
    ru.group_id
   FROM (((public.requests r
     JOIN public.memberships asker ON (((asker.account_id = r.account_id) AND (asker.left_at IS NULL))))
     JOIN public.rules ru ON (((ru.group_id = asker.group_id) AND (ru.cluster_id = r.cluster_id) AND (ru.role_id = r.role_id) AND ((ru.namespace = r.namespace) OR (ru.namespace = '*'::text)) AND (ru.deleted_at IS NULL))))
     JOIN public.memberships approver ON (((approver.group_id = ru.approver_group_id) AND (approver.left_at IS NULL))))
  WHERE (approver.account_id <> r.account_id);
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE public.sign_ins (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    address text NOT NULL,
    user_agent text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    last_seen_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    proof text DEFAULT 'password'::text NOT NULL,
    CONSTRAINT sign_ins_proof_check CHECK ((proof = ANY (ARRAY['password'::text, 'sso'::text, 'operator'::text])))
);
CREATE TABLE public.sources (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    name text NOT NULL,
    git_url text NOT NULL,
    branch text NOT NULL,
    path text NOT NULL,
    token bytea,
    created_at timestamp with time zone NOT NULL,
    next_sync_at timestamp with time zone NOT NULL,
    pending boolean DEFAULT true NOT NULL,
    attempt bigint DEFAULT 0 NOT NULL,
    commit_id text DEFAULT ''::text NOT NULL,
    synced_at timestamp with time zone,
    failing_since timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL,
    failed_files jsonb DEFAULT '[]'::jsonb NOT NULL
);
CREATE TABLE public.sso_group_links (
    tenant_id uuid NOT NULL,
    value text NOT NULL,
    group_id uuid NOT NULL
);
CREATE TABLE public.terminal_logins (
    id uuid NOT NULL,
    challenge text NOT NULL,
    port integer NOT NULL,
    user_code text,
    workspace text NOT NULL,
    device text NOT NULL,
    address text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    denied boolean DEFAULT false NOT NULL,
    allowed_by uuid,
    code_hash bytea
);
CREATE TABLE public.throttles (
    key bytea NOT NULL,
    attempts integer NOT NULL,
    resets_at timestamp with time zone NOT NULL
);
CREATE TABLE public.tokens (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    cluster_id uuid,
    sign_in_id uuid,
    hash bytea NOT NULL,
    created_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    last_used_at timestamp with time zone,
    revoked_at timestamp with time zone
);
CREATE TABLE public.webhooks (
    tenant_id uuid NOT NULL,
    target bytea NOT NULL,
    host text NOT NULL,
    language text NOT NULL,
    delivered_at timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL,
    failed_at timestamp with time zone
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, '774', '2026-12-27 10:34:53.841761+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, '776', '2026-12-27 10:34:54.054395+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, '784', '2026-12-27 10:34:54.467353+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '787', '2026-12-27 10:34:54.544814+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, '790', '2026-12-27 10:34:54.590254+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', '792', '2026-12-27 10:34:54.675104+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '794', '2026-12-27 10:34:54.756152+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '796', '2026-12-27 10:34:54.794895+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '798', '2026-12-27 10:34:54.850986+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '799', '2026-12-27 10:34:54.865539+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '802', '2026-12-27 10:34:54.92401+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, '811', '2026-12-27 10:34:55.109038+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '811', '2026-12-27 10:34:55.109234+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '811', '2026-12-27 10:34:55.111157+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '0c4e72f7-f610-494d-8a05-b0e26068f203', '814', '2026-12-27 10:34:55.134202+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', '855', '2026-12-27 10:34:55.73014+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', '856', '2026-12-27 10:34:55.732141+00');
INSERT INTO public.access_changes VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', '856', '2026-12-27 10:34:55.733258+00');
INSERT INTO public.accounts VALUES ('ce22aac2-5d39-4aba-a058-f8a6806f72cb', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'person', 'admin@acme.example', 'Admin of acme', DEFAULT, 'admin', '$argon2id$v=19$m=19456,t=2,p=1$ljjzq6uHeLugtoWEnNF8zw$T2b5oryf7IpNcXYixpkcimyVqrD4SzgmvBoYDuAe/sA', NULL, 'UTC', true, NULL, NULL, '2026-12-27 10:34:28.094972+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('98544b14-48fd-47f9-9b5f-2d5afec609ed', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'person', 'admin@other.example', 'Admin of other', DEFAULT, 'admin', '$argon2id$v=19$m=19456,t=2,p=1$A8pN7TNAVeGNPIZ5XrsNyQ$5e1s8IFaLUPKJ+BqFA516eou7wGTS3K7D+eoMTCQnjs', NULL, 'UTC', true, NULL, NULL, '2026-12-27 10:34:28.256175+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'person', 'ana@acme.example', 'Ana García', DEFAULT, 'member', '$argon2id$v=19$m=19456,t=2,p=1$lhG3KNLefcrAjbLkagL5ow$tDumX2xLqgdi0xB4Z7hlefaICD4EzhfakkDjdtrzv74', 'es', 'Europe/Madrid', true, NULL, NULL, '2026-12-27 10:34:54.067215+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('0c4e72f7-f610-494d-8a05-b0e26068f203', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'bot', '', 'deploy', DEFAULT, 'admin', '', NULL, 'UTC', true, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2026-12-27 10:34:55.124568+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('6f7f2091-b64e-45e8-9349-0964a2042102', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'person', 'leo@acme.example', 'leo@acme.example', DEFAULT, 'member', '$argon2id$v=19$m=19456,t=2,p=1$lhG3KNLefcrAjbLkagL5ow$tDumX2xLqgdi0xB4Z7hlefaICD4EzhfakkDjdtrzv74', NULL, 'UTC', true, NULL, NULL, '2026-12-27 10:34:54.416376+00', '2026-12-27 10:34:55.731239+00', NULL, true);
INSERT INTO public.agent_approvals VALUES ('3b3bb149-b1ed-4e35-be43-be91de039266', 'a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', 'apply', 'prod', '\x64853927a01c49e87e3714ff28a1003e177864fb115ca2dda0978f7828ef057d', '\xae689f1e3b4afc079c3b91ea59d2bbaa49e4e3ddd530721c7dc2581225678bf8', '2026-12-27 10:34:55.208629+00', '\x0f744ff8778d94323b7287c6eb405d9d9526d6912fffd694f6e0c9659a60dd8108856725c2787c3c02627424be40d565c761d12447649f658120ea616eaff43b44ab45ef86d543ec9572381738835ab0feb4ba4e65e995cea8e4c72d8d972790172a6ffcd0a9bb5f6af605f69f5ded5fe761d93593d16caca0e949a281e5d8d71612e1a04496e78800d3793eaf314118f5bc7cad95fbf7fcf2ed808aca4592a6c3affa1236dee461b5e88e6a54c2323445f6456c5bdaacddea2d2f768e1981af0633063c68d1973f1cd33268dd2e6035735f2838b931814556c76ba6ba29b96c9956b0edc15ca3fea7dd7879c51a6d260adc866abb4c627adda90f70867c', 'pending', '2026-12-27 10:34:55.208629+00', '2026-12-27 10:49:55.208629+00', false);
INSERT INTO public.agent_calls VALUES ('01a2b711-51ab-7bff-acd6-24e2c0a78c8b', 'a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', '2026-12-27 10:34:55.208629+00', 'apply', 'prod', 'ConfigMap default/flags', 'waiting');
INSERT INTO public.agent_session_grants VALUES ('a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', 'bd682fb8-b835-46bb-a926-306a70065046');
INSERT INTO public.agent_session_grants VALUES ('a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', 'a3180058-bcbc-4587-ae6a-41802f2f1b15');
INSERT INTO public.agent_sessions VALUES ('a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'Assistant', 'ask', false, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '2026-12-27 10:34:55.182764+00', '2026-12-27 18:34:55.182764+00', NULL, '2026-12-27 10:34:55.208629+00');
INSERT INTO public.agent_sessions VALUES ('0f261f8a-2f98-46a9-bda7-b9472580de02', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'Cursor', 'ask', false, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2026-12-27 10:34:55.306211+00', '2026-12-27 14:34:55.306211+00', NULL, NULL);
INSERT INTO public.agent_tokens VALUES ('\xf4891c2cb196bba877e3de5f69c8100da4d54db619db9d7e1835deec24f687ac', 'a9f39d0f-2ca9-4a58-836b-a70e8f51a26b', '2026-12-27 18:34:55.182764+00');
INSERT INTO public.agent_tokens VALUES ('\xccc02f119d5465211a0ff172aac68794e72c715325441cf9503c7a227778f19b', '0f261f8a-2f98-46a9-bda7-b9472580de02', '2026-12-27 11:34:55.361576+00');
INSERT INTO public.agent_tokens VALUES ('\x850af8b6428837e00e9eb36aaca61a6dabde10105f31308e5663fd2feda38e1b', '0f261f8a-2f98-46a9-bda7-b9472580de02', '2026-12-27 11:34:55.380846+00');
INSERT INTO public.audit_events VALUES ('01a2b710-e812-7abd-8a14-dd9dade0d14a', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:28.094972+00', 'tenant.create', NULL, 'operator', '', NULL, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '', NULL, '{"name": "acme", "account": "admin@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b710-e81c-786d-ac95-ec2c856a3ad2', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:28.245073+00', 'user.login', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '', NULL, '{"value": "password", "account": "admin@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b710-e879-7ba6-805e-27cb139e1f23', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', '2026-12-27 10:34:28.256175+00', 'tenant.create', NULL, 'operator', '', NULL, '98544b14-48fd-47f9-9b5f-2d5afec609ed', '', NULL, '{"name": "other", "account": "admin@other.example"}');
INSERT INTO public.audit_events VALUES ('01a2b710-e87d-7519-b849-f14fe102ba31', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', '2026-12-27 10:34:28.34629+00', 'user.login', '98544b14-48fd-47f9-9b5f-2d5afec609ed', 'admin@other.example', '127.0.0.1', NULL, '98544b14-48fd-47f9-9b5f-2d5afec609ed', '', NULL, '{"value": "password", "account": "admin@other.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4c28-7bbf-ba61-241d8a22147f', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:53.759613+00', 'cluster.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"value": "https://127.0.0.1:35259", "target_id": "c0ec7d63-e198-49cd-a021-83d6f2501d1d"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4ceb-7c4d-a677-1f9a40b53bb6', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:53.878098+00', 'cluster.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'retired', NULL, '{"value": "https://127.0.0.1:35259", "target_id": "e9535bba-875a-4372-afdd-8992f9b9d4e0"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4e4b-72f6-bd15-e42f9c287f73', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.400335+00', 'user.login', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"value": "password", "account": "ana@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4e56-7de6-8f29-11897a79fa5e', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.416989+00', 'user.login', '6f7f2091-b64e-45e8-9349-0964a2042102', 'leo@acme.example', '127.0.0.1', NULL, '6f7f2091-b64e-45e8-9349-0964a2042102', '', NULL, '{"value": "password", "account": "leo@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4e65-74a6-b4c1-28989d3031ea', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.435896+00', 'user.profile', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"value": "Ana García", "account": "ana@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4e72-7d8b-ac30-28f5dc6803a5', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.443287+00', 'tenant.settings', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "token_lifetime_days", "value": "60"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4e75-7e7c-8ff2-cc5db51671d2', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.443287+00', 'tenant.settings', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "shell_notices", "value": "false"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4eaf-7487-b1a0-161d02b947c0', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.503363+00', 'group.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"group": "payments", "target_id": "fe12e497-857d-41e5-9c53-e8e9be43828a"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4ed1-77b0-a2cc-a9c58551280a', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.534053+00', 'group.join', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"group": "payments", "account": "ana@acme.example", "target_id": "fe12e497-857d-41e5-9c53-e8e9be43828a"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4ee2-79dc-9a15-1b6743820a6e', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.557136+00', 'role.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"role": "reader", "value": "view", "target_id": "01a2b711-4edd-725a-8cbb-da19d4eff18c"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4f07-7312-bdfd-bcdb06590d49', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.572792+00', 'grant.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"role": "viewer", "group": "payments", "reason": "On call", "namespace": "*", "target_id": "a3180058-bcbc-4587-ae6a-41802f2f1b15"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4f58-744d-bceb-fe6a9080a365', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.671426+00', 'grant.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, '6f7f2091-b64e-45e8-9349-0964a2042102', 'prod', NULL, '{"role": "viewer", "account": "leo@acme.example", "ends_at": "2027-01-26T10:34:54.671426Z", "namespace": "default", "target_id": "a3621ce2-d3a8-4ccd-8b93-4219e1a0da91"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4faa-7009-bcf1-18db44676f39', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.74961+00', 'grant.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'retired', NULL, '{"role": "viewer", "account": "ana@acme.example", "ends_at": "2027-01-26T10:34:54.74961Z", "namespace": "default", "target_id": "e909634a-d5e0-4eb3-836c-b34c8933360d"}');
INSERT INTO public.audit_events VALUES ('01a2b711-4fd0-7499-a28d-77d58d44fe8c', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.793358+00', 'grant.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "admin", "account": "ana@acme.example", "ends_at": "2026-12-27T18:34:54.793358Z", "namespace": "default", "target_id": "f1bab866-75f5-4a6b-a908-14eec4635427"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5009-759f-892b-7f113ab945b8', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.847698+00', 'grant.update', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "admin", "account": "ana@acme.example", "ends_at": "2026-12-27T19:34:54.847698Z", "namespace": "default", "target_id": "f1bab866-75f5-4a6b-a908-14eec4635427", "previous_ends_at": "2026-12-27T18:34:54.793358Z"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5012-746e-b85d-d3104ea9499f', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.86099+00', 'grant.revoke', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "admin", "account": "ana@acme.example", "ends_at": "2026-12-27T19:34:54.847698Z", "namespace": "default", "target_id": "f1bab866-75f5-4a6b-a908-14eec4635427"}');
INSERT INTO public.audit_events VALUES ('01a2b711-502b-75c2-95f7-2a11227a3eb9', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.876315+00', 'rule.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"role": "developer", "group": "payments", "value": "8h", "rule_id": "2eb66756-e537-4996-bf77-0a332885b43a", "duration": "2h", "namespace": "default"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5045-7dfc-8aa4-2c488b26ac47', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.894486+00', 'request.create', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "developer", "reason": "Deploy", "account": "ana@acme.example", "duration": "2h", "namespace": "default", "target_id": "5ca2a73b-70d1-44e8-9c56-dc2bdfcd98ba"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5052-79f9-a13b-d658a63c0008', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.894486+00', 'grant.create', NULL, 'curfew', '', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "developer", "reason": "Deploy", "account": "ana@acme.example", "ends_at": "2026-12-27T12:34:54.894486Z", "namespace": "default", "target_id": "bd682fb8-b835-46bb-a926-306a70065046"}');
INSERT INTO public.audit_events VALUES ('01a2b711-505b-79b9-8ae4-16476ea9c966', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.894486+00', 'request.approve', NULL, 'curfew', '', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "developer", "group": "payments", "grants": ["bd682fb8-b835-46bb-a926-306a70065046"], "account": "ana@acme.example", "ends_at": "2026-12-27T12:34:54.894486Z", "rule_id": "2eb66756-e537-4996-bf77-0a332885b43a", "duration": "2h", "namespace": "default", "target_id": "5ca2a73b-70d1-44e8-9c56-dc2bdfcd98ba"}');
INSERT INTO public.audit_events VALUES ('01a2b711-50a5-73f8-90e9-4f34b5ab63ab', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:54.991044+00', 'request.create', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"role": "admin", "reason": "Migración", "account": "ana@acme.example", "duration": "1h", "namespace": "default", "target_id": "09fc3655-d3e0-4f4e-b4ed-334e00c0ba6d"}');
INSERT INTO public.audit_events VALUES ('01a2b711-50cc-7c22-a5ff-e977bd92cbbd', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.039314+00', 'token.create', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'prod', NULL, '{"account": "ana@acme.example", "ends_at": "2027-02-25T10:34:55.039314Z", "target_id": "9244ecfe-ced3-4c03-8420-9e6657e6a827"}');
INSERT INTO public.audit_events VALUES ('01a2b711-50ce-7d6d-8c40-505b54eb4915', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.039314+00', 'token.create', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'retired', NULL, '{"account": "ana@acme.example", "ends_at": "2027-02-25T10:34:55.039314Z", "target_id": "e158cecb-3de8-4a69-88da-5d7156fff06e"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5107-7f0c-ba64-8c5f57c55d1a', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.104065+00', 'grant.revoke', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'retired', NULL, '{"role": "viewer", "account": "ana@acme.example", "ends_at": "2027-01-26T10:34:54.74961Z", "namespace": "default", "target_id": "e909634a-d5e0-4eb3-836c-b34c8933360d"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5108-77b6-93da-bf21f58032ab', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.104065+00', 'cluster.delete', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'retired', NULL, '{"target_id": "e9535bba-875a-4372-afdd-8992f9b9d4e0"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5115-7da7-9f1e-025e673e4878', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.124568+00', 'account.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, '0c4e72f7-f610-494d-8a05-b0e26068f203', '', NULL, '{"account": "bot:deploy"}');
INSERT INTO public.audit_events VALUES ('01a2b711-511e-74b0-87fa-dd1bb8abc690', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.129816+00', 'account.role', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, '0c4e72f7-f610-494d-8a05-b0e26068f203', '', NULL, '{"value": "admin", "account": "bot:deploy"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5133-7079-b90e-20e6c7102179', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.152542+00', 'token.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, '0c4e72f7-f610-494d-8a05-b0e26068f203', '', NULL, '{"account": "bot:deploy", "ends_at": "2027-02-25T10:34:55.152542Z", "target_id": "360a92e4-12f6-4fe0-ae04-7fd630f85190"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5136-7b95-b8fa-6a5c26759f4e', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.15729+00', 'user.password_link', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"account": "ana@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5145-7da0-a987-9af00c55668d', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.162825+00', 'invite.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"value": "member", "account": "new@acme.example", "target_id": "aee4f737-e720-48e5-8ab8-da864a28bed5"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5161-7468-88b3-64dcf3a36c30', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.182764+00', 'agent.consent', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"name": "Assistant", "value": "ask", "grants": ["bd682fb8-b835-46bb-a926-306a70065046", "a3180058-bcbc-4587-ae6a-41802f2f1b15"], "account": "ana@acme.example", "ends_at": "2026-12-27T18:34:55.182764Z", "target_id": "a9f39d0f-2ca9-4a58-836b-a70e8f51a26b"}');
INSERT INTO public.audit_events VALUES ('01a2b711-519c-78a3-a8e1-c31903059ca0', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.260544+00', 'kube.request', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 201, '{"name": "flags", "verb": "patch", "agent": "Assistant", "grants": ["a3180058-bcbc-4587-ae6a-41802f2f1b15", "bd682fb8-b835-46bb-a926-306a70065046"], "dry_run": true, "audit_id": "01a2b711-519c-78a3-a8e1-c31903059ca0", "resource": "configmaps", "namespace": "default", "agent_session_id": "a9f39d0f-2ca9-4a58-836b-a70e8f51a26b"}');
INSERT INTO public.audit_events VALUES ('01a2b711-50f5-7466-a342-7f60d7e42623', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.093267+00', 'kube.request', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', '9244ecfe-ced3-4c03-8420-9e6657e6a827', NULL, 'prod', 200, '{"verb": "list", "grants": ["a3180058-bcbc-4587-ae6a-41802f2f1b15", "bd682fb8-b835-46bb-a926-306a70065046"], "audit_id": "01a2b711-50f5-7466-a342-7f60d7e42623", "resource": "configmaps", "namespace": "default"}');
INSERT INTO public.audit_events VALUES ('01a2b711-517e-7105-97c8-9eef382739e2', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.230037+00', 'kube.request', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 200, '{"path": "/api", "verb": "get", "agent": "Assistant", "grants": ["a3180058-bcbc-4587-ae6a-41802f2f1b15", "bd682fb8-b835-46bb-a926-306a70065046"], "audit_id": "01a2b711-517e-7105-97c8-9eef382739e2", "agent_session_id": "a9f39d0f-2ca9-4a58-836b-a70e8f51a26b"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5185-761c-8b15-035e8dd3be08', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.237333+00', 'kube.request', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 200, '{"path": "/apis", "verb": "get", "agent": "Assistant", "grants": ["a3180058-bcbc-4587-ae6a-41802f2f1b15", "bd682fb8-b835-46bb-a926-306a70065046"], "audit_id": "01a2b711-5185-761c-8b15-035e8dd3be08", "agent_session_id": "a9f39d0f-2ca9-4a58-836b-a70e8f51a26b"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5195-79e7-8f8d-651a14b30d8f', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.253624+00', 'kube.request', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 404, '{"name": "flags", "verb": "get", "agent": "Assistant", "grants": ["a3180058-bcbc-4587-ae6a-41802f2f1b15", "bd682fb8-b835-46bb-a926-306a70065046"], "audit_id": "01a2b711-5195-79e7-8f8d-651a14b30d8f", "resource": "configmaps", "namespace": "default", "agent_session_id": "a9f39d0f-2ca9-4a58-836b-a70e8f51a26b"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5250-796d-a18d-efeebe5ad65b', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.41675+00', 'user.login', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'ana@acme.example', '127.0.0.1', NULL, 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '', NULL, '{"value": "password", "account": "ana@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5272-7c50-bc7b-30f45ef6c963', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.456457+00', 'document.put', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "rollback.md"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5306-752f-9522-11369b3c6781', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.491039+00', 'endpoint.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "Docs", "target_id": "60adb06c-a31c-41ea-810e-e0a49dbd2978"}');
INSERT INTO public.audit_events VALUES ('01a2b711-535f-75ab-88c7-aefae45236b8', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.710819+00', 'endpoint.quota', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"value": "1000"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5364-7570-ac3f-240c627d3edf', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.712974+00', 'source.create', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "ops", "value": "https://127.0.0.1:1/ops.git", "target_id": "6c54abf0-d9e3-4bd9-a7ee-98122369c446"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5369-7a4b-8dc4-e0e8800f46ae', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.720829+00', 'webhook.set', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "127.0.0.1:1"}');
INSERT INTO public.audit_events VALUES ('01a2b711-536f-7df7-b68b-59bf362c90b7', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.723312+00', 'sso.save', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "https://sso.acme.example", "value": "client_id=curfew domains= trust_addresses=false confirm_hours=12 groups_claim=groups groups=pay = payments"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5375-7578-b77f-0ec12cd6f34b', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.731239+00', 'account.disable', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, '6f7f2091-b64e-45e8-9349-0964a2042102', '', NULL, '{"account": "leo@acme.example"}');
INSERT INTO public.audit_events VALUES ('01a2b711-5414-729f-87a1-a778b707384a', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.82478+00', 'binding.foreign', NULL, 'curfew', '', NULL, NULL, 'prod', NULL, '{"name": "keep", "role": "ClusterRole/view", "account": "curfew:acme:ana@acme.example", "namespace": "default"}');
INSERT INTO public.audit_events VALUES ('01a2b711-51e5-700b-8bcf-dd292031da63', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.306211+00', 'agent.consent', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'admin@acme.example', '127.0.0.1', NULL, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '', NULL, '{"name": "Cursor", "value": "ask", "account": "admin@acme.example", "ends_at": "2026-12-27T14:34:55.306211Z", "target_id": "0f261f8a-2f98-46a9-bda7-b9472580de02"}');
INSERT INTO public.audit_events VALUES ('01a2b711-526b-7293-9f08-1d442cfc9756', '4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-27 10:34:55.117923+00', 'cluster.erase', NULL, 'curfew', '', NULL, NULL, 'retired', NULL, '{"target_id": "e9535bba-875a-4372-afdd-8992f9b9d4e0"}');
INSERT INTO public.bindings VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80c-7eed-ab38-ac514758ff1c', '*', '', '');
INSERT INTO public.bindings VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80c-7eed-ab38-ac514758ff1c', 'default', '', '');
INSERT INTO public.bindings VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80f-7ab5-90f7-7aae3b618a78', 'default', '', '');
INSERT INTO public.clusters VALUES ('e9535bba-875a-4372-afdd-8992f9b9d4e0', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'retired', 'https://127.0.0.1:35259', 'throwaway', NULL, 1, NULL, 'curfew-system', false, 'v1.34.3', '{curfew-system,default,kube-node-lease,kube-public,kube-system}', '', '', '2026-12-27 10:34:54.066373+00', '2026-12-27 10:34:53.878098+00', '2026-12-27 10:34:55.104065+00');
INSERT INTO public.clusters VALUES ('c0ec7d63-e198-49cd-a021-83d6f2501d1d', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'prod', 'https://127.0.0.1:35259', 'throwaway', '\x0f744ff886d09798b568e3c8ad8d96a0517e3b6fb0505b2d61ee1d79bf7c8fe3dfda37f6393a93d3a34a43d8cfa0fdfc8f2bc18bf6c8c2b8b431ac03d27044cefce0092518bcce251a59bbcf7421063084308a5700223e2d5244ca532b235cb6f0b551deb7efa012a5d51e9eadb25af02eb1160c82147fec34b16fa05dbac57fd40e6f018be0d62d4d49e3401e5cefa353dd8186d3dc2b5782eee3fc453c286fd9628eec683009d87582aef9d8ad26d44cdbd3f4a9f987a3052a30d0c8c7b6c80b2cee1a59e3f8a0db9e70e5b727a47076d5dfda2957e0747699fde126471fbfd8b8a4d06c40ad6698def8a6683b3114346fc72dd2960025490077246cf06cef5d62a32c1e204cca8b8d777be926e34b05a52f206d8b8d752b0bed9a764de0374702ac07fa81f55b2bcd163a7875a0ad230e45468b7658c8bfe57a643638df486dab7885c5c8c1338aed69e1caa8bb1a105c88a1a73139351861c08f295dcd58998a4958ddebf931dc9bf38b11c851bc0b58970114b5da038c81149fc82ea08b78f4cb4e6255f3c83d8e6c7b4998a96eaee98d8a3804993aa4e3479820f1fc316d82601fcdd5fc45316e471c2b81ea181cec60c3be39e9e4f393e8aa4e5daefb69fce651b8561ce250ca2d80f5d5f19956c05e1e33e049833a59fde06631505f4e06292fa6a4ed3367ca8e95f5c13599450f9d195ebd3f9ced2c6a8d1d1c61454b8bf1cb30756427862a8b3bc3e9001bce641fde27a14c6d06614b7ba21d62325b4631d8f71c12ab975190fc1415e6b59ca027a03394c50901452df32536c8b5ac3f55b009da4fef2c350ac9315db54105c08638d673e6f8d88c573b2c0ad10227e70df2f4375642f20b3583f3008914f367f9fbdee01256d4ec69a2db28edeb7f766952a257ac98e26c8ec6647ee104d0533db779dab2848887b42abbf3dbc8c1dafc64f4fd1d63c0c6115959ed056b1f6c966560738eeff6dd9f8e1c5e6c663adca3f286c0f73c9d8ee0427e69ad2ba1f2b1cf0c69ed7cd54a9e58ee6da3e768425e222c740f63cafcb45d8aa8171dd75dfda6fdce80baeefe3937b7d7acabc88f1834ff4b46d5c388db5a11b41f542a224cb19da5fd00f39a281853cce4da36c5c50c652e62a1bd33b608311f40e4767d7c5efcb8d981639d2eba5af129094053d58592cd8bbe4f32675de2a062c1d61ae9ee2bcf70691192c391b3d9d1cfa0a40da5f926d91303816c28be160c71dc3147cc443d852e1ff30bd124d8d16ac15ac6f7e76740544ab96176674cafc72f3554b9dbb77f82bcd6b7d4d652d4271c3a9f5f2616148291b621021a1138105716c8f9e043fe8cd50e8d094c4c7aab46303550f901860d7802dc7394a1928dfaa36b5d9055765323900ae4ad848905a13162bbef07e69714d358d71396f380d8d5bb28aca1ae99d3e2451270166ffcff461f62b814ac5544e883f5e54ab1f36372c06c69c056bfbaa4f37ef712cf058af4e5d71a42777745f1e2ef8e2f877886caa7cec1f32812f3586a8d22226ebc3eeff8dcbceafbd3795b013c4d8e1ef937cbaf84c4402e1bb5e09b181fd07c24e5d9a5c5fe6a5337d00dbcd6616f82c0c736df4509753c4f2876ebf23a3819c862903fa997c7178e3c672eea42810341d4c176eec85ceba436d806e977ba30d948954bf2bbbc6ae83e7f83a9a3d77c9c717ca3a7176c22b5ea6b790d32f95bf69763b756078fc5ce0ae3c08b05d3ccff90fbf231958b71c89d80cb5a1e3c3c13e28fd6b4322aeb37b3242a8c4a59fccf26dc9bce0c5228aae5258010755df3299695f05c411d09fe80c2abba6ba84407f73e41d5f2bc6e43c05c35e5f380e1e6f6978ac9c0f24fc15937958d6c729e77f61811e5f7abad08f5e60b7f0f4874908c5d4dd8d7f21dc47deaa1768d032d6aef71673b18572c6d3a79ee8a8e4023336f9f58a79e232928befa039784ec63902fefaac4cfda899ab201fe8351eb270ea33b80f95b2c3c3fe73db9b7da6695a118e3af0dccb32dba3c30559c673c9d68569e033fab7ad3f0dde514023b1163c312ccf86880c4616e45e8db7fbc49c135afbd1f4835ccbf035a500902d09244c83aa55e5ae4c4f69d9160b64a7fa157639046f7583cbe5f4cab077f82c2a50e8b25addcdd8983889ad7ee3b2c656a8497f82cd3a35021b3d36678d340eb872173c4fca8cd1cb8aa1d412696cf4e3addcb43dff63695be4d0eac94db75fe945c5dc821f8e1ca423019c8eeb8649d675ff3a7eefee5e160173a3e22bc5d61672f8cffec20e34520eadc6c6abdf3df2efb6b62d24378a130298a52e0b12a9e1f405f73bf0718eb68bd2ee36dc1e127e29014d1c0dd6f4c6ae2af0d9216eb252fb2a4856778bb9a28702ee3d156db77ba2e6660f2c0428817c1554fa86ae01321af6515af8e88f6da8a3d874c15ae6b02f51332b49fe2bad8a8d2393bb2d564eb6c3ece881b46b4adb8a903fce8858df7465a99f6817b16b6f493a48b7be89aa191a38f9ada85e22eec08cc15a600829bf80e62ca0fd2969a4e05cd79b9789589479672802282abf598ab11a1b26f654e67226053c1d00bcac7b43da7938abd8f69d3d24e57bb382560c8424ef34ae050baf6fa71d75983ab234e775cedb468af5e6a81403dffadb9e12f4400c34081761245d637ca16200b486bea1b640ee741d8433a852488ce14effa787232707c63644c9cca620adf15c7e4ad39b1142dcf449f00dfbd2e1e8ad5', 1, NULL, 'curfew-system', false, 'v1.34.3', '{curfew-system,default,kube-node-lease,kube-public,kube-system}', '', '', '2026-12-27 10:34:59.071315+00', '2026-12-27 10:34:53.759613+00', NULL);
INSERT INTO public.documents VALUES ('01a2b711-526b-7400-9d8d-e1b76636095e', '4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, 'rollback.md', 'markdown', 'Rollback', '\x72cdec9d8a2e4820e421d25cf20cc0058ad6d4e410c3e37bcc747215e513ca63', 51, 1, 1, '', '2026-12-27 10:34:55.456457+00', false, '# Rollback

Run `helm rollback` and watch the pods.');
INSERT INTO public.emails VALUES ('129811c1-018a-435a-a7e3-bebf244f9679', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'request_waiting', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '09fc3655-d3e0-4f4e-b4ed-334e00c0ba6d', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-27 10:34:55.030319+00', '2026-12-27 10:35:25.030319+00', '2026-12-27 10:34:55.030319+00', NULL, 'curfew/5ae55ad4-bb2d-4635-9d04-d3dd03c91e8f', '\x1960d6f88d517d39', NULL, '', '', NULL);
INSERT INTO public.emails VALUES ('ac32a338-4571-45aa-9f4f-a8a0b46d1ec8', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'invitation', NULL, 'aee4f737-e720-48e5-8ab8-da864a28bed5', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-27 10:34:55.177411+00', '2026-12-27 10:35:25.177411+00', '2026-12-27 10:34:55.177411+00', NULL, 'curfew/f9a22a48-62db-466b-b7be-b4877eb81851', '\x1960d6f88d517d39', NULL, '', '', NULL);
INSERT INTO public.endpoint_calls VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '60adb06c-a31c-41ea-810e-e0a49dbd2978', '2026-12-27 10:34:55.704419+00', 84, 2, 13, false);
INSERT INTO public.endpoint_months VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '2026-12-01 00:00:00+00', 1);
INSERT INTO public.endpoint_quotas VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 1000);
INSERT INTO public.endpoints VALUES ('60adb06c-a31c-41ea-810e-e0a49dbd2978', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'Docs', '', 'kva_1790', '\x087050f6', '$2a$10$Eowz8Zvf7Gt/qQ4v5tvJ1.dPFFiBYcAkaf9VCs0iUM8mIuZQxxe7K', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'active', 1, '2026-12-27 10:34:55.704419+00', '2026-12-27 10:34:55.491039+00');
INSERT INTO public.foreign_bindings VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', 'default', 'keep', 'curfew:acme:ana@acme.example', 'ClusterRole/view', '2026-12-27 10:34:55.82478+00');
INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-27 10:34:27.456526');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-27 10:34:27.464414');
INSERT INTO public.goose_db_version VALUES (3, 2, true, '2026-12-27 10:34:27.569773');
INSERT INTO public.goose_db_version VALUES (4, 3, true, '2026-12-27 10:34:27.570122');
INSERT INTO public.goose_db_version VALUES (5, 4, true, '2026-12-27 10:34:27.653842');
INSERT INTO public.goose_db_version VALUES (6, 5, true, '2026-12-27 10:34:27.667144');
INSERT INTO public.goose_db_version VALUES (7, 20, true, '2026-12-27 10:34:27.685726');
INSERT INTO public.goose_db_version VALUES (8, 21, true, '2026-12-27 10:34:27.701172');
INSERT INTO public.goose_db_version VALUES (9, 30, true, '2026-12-27 10:34:27.711386');
INSERT INTO public.goose_db_version VALUES (10, 40, true, '2026-12-27 10:34:27.743137');
INSERT INTO public.goose_db_version VALUES (11, 50, true, '2026-12-27 10:34:27.770049');
INSERT INTO public.goose_db_version VALUES (12, 51, true, '2026-12-27 10:34:27.771211');
INSERT INTO public.goose_db_version VALUES (13, 52, true, '2026-12-27 10:34:27.777757');
INSERT INTO public.goose_db_version VALUES (14, 70, true, '2026-12-27 10:34:27.791621');
INSERT INTO public.grant_changes VALUES ('01a2b711-4f03-7e05-a04a-67d2a190bac7', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'a3180058-bcbc-4587-ae6a-41802f2f1b15', '2026-12-27 10:34:54.572792+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'created', NULL);
INSERT INTO public.grant_changes VALUES ('01a2b711-4f56-7885-933d-6ac03dbe6ee0', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'a3621ce2-d3a8-4ccd-8b93-4219e1a0da91', '2026-12-27 10:34:54.671426+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'created', '2027-01-26 10:34:54.671426+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-4fa9-754e-b301-021a88b6f058', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e909634a-d5e0-4eb3-836c-b34c8933360d', '2026-12-27 10:34:54.74961+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'created', '2027-01-26 10:34:54.74961+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-4fcf-7473-b533-f641fd63a893', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'f1bab866-75f5-4a6b-a908-14eec4635427', '2026-12-27 10:34:54.793358+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'created', '2026-12-27 18:34:54.793358+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-5005-7f33-ab19-d0a13c509849', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'f1bab866-75f5-4a6b-a908-14eec4635427', '2026-12-27 10:34:54.847698+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'moved', '2026-12-27 19:34:54.847698+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-5011-79fe-bdef-29bd13ffeebb', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'f1bab866-75f5-4a6b-a908-14eec4635427', '2026-12-27 10:34:54.86099+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'revoked', '2026-12-27 19:34:54.847698+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-5050-738f-b8f2-24d7ead0c8dd', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'bd682fb8-b835-46bb-a926-306a70065046', '2026-12-27 10:34:54.894486+00', NULL, 'created', '2026-12-27 12:34:54.894486+00');
INSERT INTO public.grant_changes VALUES ('01a2b711-5107-7361-b141-4d6f89571221', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e909634a-d5e0-4eb3-836c-b34c8933360d', '2026-12-27 10:34:55.104065+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', 'revoked', '2027-01-26 10:34:54.74961+00');
INSERT INTO public.grant_ties VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'bd682fb8-b835-46bb-a926-306a70065046', 'fe12e497-857d-41e5-9c53-e8e9be43828a', NULL);
INSERT INTO public.grants VALUES ('a3180058-bcbc-4587-ae6a-41802f2f1b15', '4459cb74-29ae-424c-827b-f1f03920b3aa', NULL, 'fe12e497-857d-41e5-9c53-e8e9be43828a', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80c-7eed-ab38-ac514758ff1c', '*', '2026-12-27 10:34:54.572792+00', NULL, NULL, 'On call', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', NULL);
INSERT INTO public.grants VALUES ('a3621ce2-d3a8-4ccd-8b93-4219e1a0da91', '4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', NULL, 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80c-7eed-ab38-ac514758ff1c', 'default', '2026-12-27 10:34:54.671426+00', '2027-01-26 10:34:54.671426+00', NULL, '', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2027-01-25 10:34:54.671426+00');
INSERT INTO public.grants VALUES ('f1bab866-75f5-4a6b-a908-14eec4635427', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', NULL, 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e810-70d1-aca4-88556ade78de', 'default', '2026-12-27 10:34:54.793358+00', '2026-12-27 19:34:54.847698+00', '2026-12-27 10:34:54.86099+00', '', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2026-12-27 17:19:54.834113+00');
INSERT INTO public.grants VALUES ('bd682fb8-b835-46bb-a926-306a70065046', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', NULL, 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80f-7ab5-90f7-7aae3b618a78', 'default', '2026-12-27 10:34:54.894486+00', '2026-12-27 12:34:54.894486+00', NULL, 'Deploy', NULL, '2026-12-27 12:04:54.894486+00');
INSERT INTO public.grants VALUES ('e909634a-d5e0-4eb3-836c-b34c8933360d', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', NULL, 'e9535bba-875a-4372-afdd-8992f9b9d4e0', '01a2b710-e80c-7eed-ab38-ac514758ff1c', 'default', '2026-12-27 10:34:54.74961+00', '2027-01-26 10:34:54.74961+00', '2026-12-27 10:34:55.104065+00', '', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2027-01-25 10:34:54.74961+00');
INSERT INTO public.groups VALUES ('fe12e497-857d-41e5-9c53-e8e9be43828a', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'payments', '2026-12-27 10:34:54.503363+00', NULL);
INSERT INTO public.install VALUES (true, '\x3082018030820125a00302010202147aaaea7e0ada32f22a619214dc228f549d860791300a06082a8648ce3d040302301c311a3018060355040313114375726665772067617465776179204341301e170d3236313232363130333432375a170d3436313232323130333432375a301c311a30180603550403131143757266657720676174657761792043413059301306072a8648ce3d020106082a8648ce3d0301070342000450b12066e796c65b709aef1ea5aabdcaee87331420d3aa3e6438712b81da2f820edf31ef228be53b73b4ba5212828068d369eda4d160a3a492a3a659015f0872a3453043300e0603551d0f0101ff04040302020430120603551d130101ff040830060101ff020100301d0603551d0e04160414e3e1a376c53379f1a010631fdf13665c55128467300a06082a8648ce3d0403020349003046022100d67b18761e802d22398584c6c65dcbdf38d7e3e50ccb0ac24b414206e55a21ff022100bb18d56797eacc75a20c73c17af626b884252ec9905fad9225dc7f125e1a812d', '\x0f744ff8497d459c10d9377138fb9423f0845feb5234ec0d56a5c4f621409f77abdf28c1ba8fddcb0fe2a403db244211fe126e67bd14d249da6ea5c4da26a1478b896a4c63a9e35a769dc0e2dc8770587fe8c32ea442011f37dc0933646d7ffe9a0b633994e669e4f3252be1edeeb3e7869fea715f1eb29b26dfcdaf8a23d3984319752e1727959f4fe3496425a58d9cad0da47dcdae767ad194935ad1630ead3c1cbcbb758a4171c4d19e3992c57a912de1c19e24f5f1d954', 'http://curfew.example');
INSERT INTO public.invites VALUES ('aee4f737-e720-48e5-8ab8-da864a28bed5', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'new@acme.example', 'member', 'en', '\x2697e5624f2826defd3f442fb0a1dfee97170cfea80dd13a5b42e9ea044856e0', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2026-12-27 10:34:55.162825+00', '2027-01-03 10:34:55.162825+00', NULL, NULL);
INSERT INTO public.knowledge_generations VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 2, 1);
INSERT INTO public.memberships VALUES ('61f1d5d1-e65b-439d-bd5d-a28fac9ebd0a', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'fe12e497-857d-41e5-9c53-e8e9be43828a', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '2026-12-27 10:34:54.534053+00', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', NULL, NULL);
INSERT INTO public.oauth_clients VALUES ('J77BTAIT7LX36X36JQB7MNK3NF', 'Cursor', '{cursor://app.example/oauth,https://app.example/back?from=curfew,http://localhost:8787/callback}', '2027-03-27 10:34:55.306211+00');
INSERT INTO public.oauth_tickets VALUES ('\x2f991534403b177d22f32b69546860b37a83dbf3535f69150c42bd2860d8c411', 'code', 'J77BTAIT7LX36X36JQB7MNK3NF', '0f261f8a-2f98-46a9-bda7-b9472580de02', 'http://localhost:8787/callback', 'AKaopYQ563pi9GQf83eEMKvsNOZCHLRRNarAWfXnrnQ', '2026-12-27 10:34:55.306211+00', '2026-12-27 10:34:55.361576+00');
INSERT INTO public.oauth_tickets VALUES ('\x6fd41bbe57733d905a3899930d4e436b5e9a10220992f3e6b8b7fee48f1de423', 'refresh', 'J77BTAIT7LX36X36JQB7MNK3NF', '0f261f8a-2f98-46a9-bda7-b9472580de02', '', '', '2026-12-27 10:34:55.361576+00', '2026-12-27 10:34:55.380846+00');
INSERT INTO public.oauth_tickets VALUES ('\x0699938527b49e3894e1ff26f82d727784dd0eae12bdea8f16c09c587ae40bbc', 'refresh', 'J77BTAIT7LX36X36JQB7MNK3NF', '0f261f8a-2f98-46a9-bda7-b9472580de02', '', '', '2026-12-27 10:34:55.380846+00', NULL);
INSERT INTO public.passages VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '01a2b711-526b-7400-9d8d-e1b76636095e', 0, 0, 'Rollback', 'line', 1, 3, 'rollback
Rollback', '# Rollback

Run `helm rollback` and watch the pods.', '', NULL);
INSERT INTO public.password_links VALUES ('\x4a4972974045be317dc2b71147f276fbde5f312600ddac03e287c795cc0035a2', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '2026-12-28 10:34:55.15729+00', NULL, 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', false);
INSERT INTO public.refresh_tokens VALUES ('\x07536dc6331068aa238ce9a2d370ec50f7024ab80218f842b9a20646a5144235', '4bc44071-89b4-450c-9d79-5935c63fdf33', false);
INSERT INTO public.requests VALUES ('5ca2a73b-70d1-44e8-9c56-dc2bdfcd98ba', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', NULL, 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80f-7ab5-90f7-7aae3b618a78', 'default', 7200, 'Deploy', NULL, '', '2026-12-27 10:34:54.894486+00', '2026-12-28 10:34:54.894486+00', 'approved', '2026-12-27 10:34:54.894486+00', NULL, '', '2eb66756-e537-4996-bf77-0a332885b43a', 'bd682fb8-b835-46bb-a926-306a70065046', '2026-12-27 10:34:54.894486+00', '2026-12-27 12:34:54.894486+00', true);
INSERT INTO public.requests VALUES ('09fc3655-d3e0-4f4e-b4ed-334e00c0ba6d', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', NULL, 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e810-70d1-aca4-88556ade78de', 'default', 3600, 'Migración', NULL, '', '2026-12-27 10:34:54.991044+00', '2026-12-28 10:34:54.991044+00', 'pending', NULL, NULL, '', NULL, NULL, NULL, NULL, false);
INSERT INTO public.river_job VALUES (1, 'completed', 1, 1, '2026-12-27 10:34:29.165714+00', '2026-12-27 10:34:29.065983+00', '2026-12-27 10:34:29.17014+00', '2026-12-27 10:34:29.065619+00', 1, '{"name": "clusters"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 1, '2026-12-27 10:34:29.165714+00', '2026-12-27 10:34:29.065983+00', '2026-12-27 10:34:29.184633+00', '2026-12-27 10:34:29.065619+00', 1, '{"name": "retention"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 1, '2026-12-27 10:34:29.165714+00', '2026-12-27 10:34:29.065983+00', '2026-12-27 10:34:29.17156+00', '2026-12-27 10:34:29.065619+00', 1, '{"name": "agents"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'completed', 1, 1, '2026-12-27 10:34:29.165714+00', '2026-12-27 10:34:29.065983+00', '2026-12-27 10:34:29.171242+00', '2026-12-27 10:34:29.065619+00', 1, '{"name": "knowledge"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (5, 'completed', 1, 1, '2026-12-27 10:34:29.266058+00', '2026-12-27 10:34:29.065983+00', '2026-12-27 10:34:29.271288+00', '2026-12-27 10:34:29.065619+00', 1, '{"name": "endpoint calls"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (6, 'completed', 1, 1, '2026-12-27 10:34:53.869165+00', '2026-12-27 10:34:53.857441+00', '2026-12-27 10:34:54.318877+00', '2026-12-27 10:34:53.857441+00', 1, '{"cluster_id": "c0ec7d63-e198-49cd-a021-83d6f2501d1d"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x5eb7866d3017f0dd2428bda34e8ea7a551f331fbc998e106f138fae9047bb512', B'11010001');
INSERT INTO public.river_job VALUES (7, 'completed', 1, 1, '2026-12-27 10:34:54.064593+00', '2026-12-27 10:34:54.057323+00', '2026-12-27 10:34:54.539783+00', '2026-12-27 10:34:54.057323+00', 1, '{"cluster_id": "e9535bba-875a-4372-afdd-8992f9b9d4e0"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x94f10ac7d09ffc40b4c64bb6937fc5933137d92c9c32b1ee880435b9c3407e01', B'11010001');
INSERT INTO public.river_job VALUES (8, 'completed', 1, 1, '2026-12-27 10:34:54.86935+00', '2026-12-27 10:34:54.866812+00', '2026-12-27 10:34:55.089564+00', '2026-12-27 10:34:54.866812+00', 1, '{"cluster_id": "c0ec7d63-e198-49cd-a021-83d6f2501d1d"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x5eb7866d3017f0dd2428bda34e8ea7a551f331fbc998e106f138fae9047bb512', B'11010001');
INSERT INTO public.river_job VALUES (9, 'completed', 1, 1, '2026-12-27 10:34:55.029428+00', '2026-12-27 10:34:55.02321+00', '2026-12-27 10:34:55.077444+00', '2026-12-27 10:34:55.02321+00', 1, '{"id": "129811c1-018a-435a-a7e3-bebf244f9679", "claims": 0}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'send_email', '{}', 'mail', '{}', '\xb6d047e9670a04c7cf535352a998a8958b4f342aa8c46d0adab0bf0aee32d115', B'11010001');
INSERT INTO public.river_job VALUES (11, 'completed', 1, 1, '2026-12-27 10:34:55.176511+00', '2026-12-27 10:34:55.172751+00', '2026-12-27 10:34:55.186334+00', '2026-12-27 10:34:55.172751+00', 1, '{"id": "ac32a338-4571-45aa-9f4f-a8a0b46d1ec8", "claims": 0}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'send_email', '{}', 'mail', '{}', '\x85de051c01c398f2832d0a957cc44c5efdb87140d42412f6a5f0e0704a23b099', B'11010001');
INSERT INTO public.river_job VALUES (10, 'completed', 1, 1, '2026-12-27 10:34:55.117084+00', '2026-12-27 10:34:55.112768+00', '2026-12-27 10:34:55.468622+00', '2026-12-27 10:34:55.112768+00', 1, '{"cluster_id": "e9535bba-875a-4372-afdd-8992f9b9d4e0"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x94f10ac7d09ffc40b4c64bb6937fc5933137d92c9c32b1ee880435b9c3407e01', B'11010001');
INSERT INTO public.river_job VALUES (12, 'completed', 1, 1, '2026-12-27 10:34:55.717097+00', '2026-12-27 10:34:55.715469+00', '2026-12-27 10:34:55.720549+00', '2026-12-27 10:34:55.715469+00', 1, '{"source_id": "6c54abf0-d9e3-4bd9-a7ee-98122369c446", "tenant_id": "4459cb74-29ae-424c-827b-f1f03920b3aa"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'sync_source', '{}', 'knowledge', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (13, 'completed', 1, 1, '2026-12-27 10:34:59.068527+00', '2026-12-27 10:34:59.066863+00', '2026-12-27 10:34:59.070622+00', '2026-12-27 10:34:59.065619+00', 1, '{"name": "clusters"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (14, 'completed', 1, 1, '2026-12-27 10:34:59.070834+00', '2026-12-27 10:34:59.069578+00', '2026-12-27 10:34:59.117572+00', '2026-12-27 10:34:59.069578+00', 1, '{"cluster_id": "c0ec7d63-e198-49cd-a021-83d6f2501d1d"}', '{vm_2026_12_27T10_34_28_002325}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x5eb7866d3017f0dd2428bda34e8ea7a551f331fbc998e106f138fae9047bb512', B'11010001');
INSERT INTO public.river_leader VALUES ('2026-12-27 10:34:28.019836+00', '2026-12-27 10:35:13.146014+00', 'vm_2026_12_27T10_34_28_002325', 'default');
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-27 10:34:27.507506+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-27 10:34:27.516309+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-27 10:34:27.527483+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-27 10:34:27.528787+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-27 10:34:27.536517+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-27 10:34:27.552781+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-27 10:34:27.55483+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-27 10:34:27.568936+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-27 10:34:28.03702+00', '{}', NULL, '2026-12-27 10:34:28.03702+00');
INSERT INTO public.river_queue VALUES ('clusters', '2026-12-27 10:34:28.042801+00', '{}', NULL, '2026-12-27 10:34:28.042801+00');
INSERT INTO public.river_queue VALUES ('mail', '2026-12-27 10:34:28.043413+00', '{}', NULL, '2026-12-27 10:34:28.043413+00');
INSERT INTO public.river_queue VALUES ('mail_notices', '2026-12-27 10:34:28.043832+00', '{}', NULL, '2026-12-27 10:34:28.043832+00');
INSERT INTO public.river_queue VALUES ('webhooks', '2026-12-27 10:34:28.044172+00', '{}', NULL, '2026-12-27 10:34:28.044172+00');
INSERT INTO public.river_queue VALUES ('knowledge', '2026-12-27 10:34:28.044513+00', '{}', NULL, '2026-12-27 10:34:28.044513+00');
INSERT INTO public.roles VALUES ('01a2b710-e80c-7eed-ab38-ac514758ff1c', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'viewer', 'view', true, '2026-12-27 10:34:28.094972+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e80f-7ab5-90f7-7aae3b618a78', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'developer', 'edit', true, '2026-12-27 10:34:28.094972+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e810-70d1-aca4-88556ade78de', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'admin', 'admin', true, '2026-12-27 10:34:28.094972+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e810-753f-a4c1-88c56378b7ca', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'cluster-admin', 'cluster-admin', true, '2026-12-27 10:34:28.094972+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e878-71a8-b665-55f9dfb66d2b', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'viewer', 'view', true, '2026-12-27 10:34:28.256175+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e878-783b-ad5b-3714221e625f', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'developer', 'edit', true, '2026-12-27 10:34:28.256175+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e878-7e5c-9966-b4ac83efab84', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'admin', 'admin', true, '2026-12-27 10:34:28.256175+00', NULL);
INSERT INTO public.roles VALUES ('01a2b710-e879-7205-b60f-10b7c7cd0b58', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'cluster-admin', 'cluster-admin', true, '2026-12-27 10:34:28.256175+00', NULL);
INSERT INTO public.roles VALUES ('01a2b711-4edd-725a-8cbb-da19d4eff18c', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'reader', 'view', false, '2026-12-27 10:34:54.557136+00', NULL);
INSERT INTO public.rules VALUES ('2eb66756-e537-4996-bf77-0a332885b43a', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'fe12e497-857d-41e5-9c53-e8e9be43828a', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', '01a2b710-e80f-7ab5-90f7-7aae3b618a78', 'default', 7200, 28800, NULL, '2026-12-27 10:34:54.876315+00', NULL);
INSERT INTO public.sign_ins VALUES ('1d3f06cb-4d07-457a-9ace-d5df3c731b21', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '127.0.0.1', '', '2026-12-27 10:34:28.245073+00', '2026-12-27 10:34:28.245073+00', '2027-01-26 10:34:28.245073+00', NULL, 'password');
INSERT INTO public.sign_ins VALUES ('92acb520-90d6-43a9-9d22-14366aef31df', 'e20d8498-fcdd-4fe7-8071-d70db0853a9e', '98544b14-48fd-47f9-9b5f-2d5afec609ed', '127.0.0.1', '', '2026-12-27 10:34:28.34629+00', '2026-12-27 10:34:28.34629+00', '2027-01-26 10:34:28.34629+00', NULL, 'password');
INSERT INTO public.sign_ins VALUES ('db241d9b-9bce-47ef-881b-cb9eef207e94', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '127.0.0.1', '', '2026-12-27 10:34:54.400335+00', '2026-12-27 10:34:54.400335+00', '2027-01-26 10:34:54.400335+00', NULL, 'password');
INSERT INTO public.sign_ins VALUES ('4bc44071-89b4-450c-9d79-5935c63fdf33', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '127.0.0.1', 'Go-http-client/1.1 laptop', '2026-12-27 10:34:55.41675+00', '2026-12-27 10:34:55.41675+00', '2027-01-26 10:34:55.41675+00', NULL, 'password');
INSERT INTO public.sign_ins VALUES ('100eafa9-eb17-480c-8207-4721ac51862b', '4459cb74-29ae-424c-827b-f1f03920b3aa', '6f7f2091-b64e-45e8-9349-0964a2042102', '127.0.0.1', '', '2026-12-27 10:34:54.416989+00', '2026-12-27 10:34:54.416989+00', '2027-01-26 10:34:54.416989+00', '2026-12-27 10:34:55.731239+00', 'password');
INSERT INTO public.sources VALUES ('6c54abf0-d9e3-4bd9-a7ee-98122369c446', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'ops', 'https://127.0.0.1:1/ops.git', '', '', '\x0f744ff89a6483ceb256be5d6bc5c58ddf555df6116796dbed2b9d2bdf7f906d071a3f52905e3e42db2b8b4bb44248a374c078ce580dbec5d2c8e26a52b187158171475974cb', '2026-12-27 10:34:55.712974+00', '2026-12-27 10:49:55.712974+00', false, 2, '', NULL, '2026-12-27 10:34:55.718538+00', 'knowledge.sync.unreachable', '[]');
INSERT INTO public.sso_group_links VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'pay', 'fe12e497-857d-41e5-9c53-e8e9be43828a');
INSERT INTO public.sso_identities VALUES ('6f7f2091-b64e-45e8-9349-0964a2042102', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'https://sso.acme.example', 'leo', '2026-12-27 10:34:55.729523+00', NULL, '2026-12-27 10:34:55.729523+00');
INSERT INTO public.sso_providers VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '0e718663-cb04-42b2-a6cc-ef7d766ed48a', 'Company', 'https://sso.acme.example', 'curfew', '\x0f744ff85a723e5be026dc86adf22127e755919f68198e43ce2de1f3f61bbd33fab07828635b8639098feb6a4f3f5d9c190487bda6075cc6c64f093c8cf5c1adb632976ce84a', '{}', '{}', false, 'groups', 12, NULL, NULL);
INSERT INTO public.tenants VALUES ('e20d8498-fcdd-4fe7-8071-d70db0853a9e', 'other', 'other', 30, 400, '2026-12-27 10:34:28.256175+00', 30, true);
INSERT INTO public.tenants VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', 'acme', 'acme', 60, 400, '2026-12-27 10:34:28.094972+00', 30, false);
INSERT INTO public.terminal_logins VALUES ('a4fd5375-0ee6-4f6c-bbf5-bb6ba30d4ffa', 'AKaopYQ563pi9GQf83eEMKvsNOZCHLRRNarAWfXnrnQ', 0, 'DFZGXMVJ', '', 'laptop', '127.0.0.1', '2026-12-27 10:44:55.445604+00', false, NULL, NULL);
INSERT INTO public.throttles VALUES ('\x8aedcd755f7ad3976d20a7c360c0463a6f25ade16d55a9908c9b8af71362d599', 2, '2026-12-27 11:34:54.894486+00');
INSERT INTO public.throttles VALUES ('\x01b5824f1b1e59fab8c93da353a7731aee6ce75374e2834f5b08956ca32bee35', 1, '2026-12-27 10:35:55.208629+00');
INSERT INTO public.throttles VALUES ('\x2ff9c56519e3e66e01a47c3b28a85a8e354ff94f0215264653d6ffdf44fa0dd4', 1, '2026-12-27 11:34:55.282164+00');
INSERT INTO public.throttles VALUES ('\xa304a92e3ad2ca7b56a5bf96ebfe5223e25c97f413fbddc7e07acd3b7c2a0862', 0, '2026-12-27 10:49:55.407987+00');
INSERT INTO public.throttles VALUES ('\x447aa54b49dff6ae4beb633d016eaa18cfaac8f6767f00107199d8fe181dadbb', 2, '2026-12-27 10:49:55.396581+00');
INSERT INTO public.tokens VALUES ('e158cecb-3de8-4a69-88da-5d7156fff06e', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'e9535bba-875a-4372-afdd-8992f9b9d4e0', NULL, '\xcd1941a9c6853a769c3e2d0af233b4668bc5ea72a54dbb9d8a037d884178ee27', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '2026-12-27 10:34:55.039314+00', '2027-02-25 10:34:55.039314+00', NULL, '2026-12-27 10:34:55.104065+00');
INSERT INTO public.tokens VALUES ('360a92e4-12f6-4fe0-ae04-7fd630f85190', '4459cb74-29ae-424c-827b-f1f03920b3aa', '0c4e72f7-f610-494d-8a05-b0e26068f203', NULL, NULL, '\xac97e488695339da27fdebc2135e0794e977c140166e8987c4efd2b7b8ef672b', 'ce22aac2-5d39-4aba-a058-f8a6806f72cb', '2026-12-27 10:34:55.152542+00', '2027-02-25 10:34:55.152542+00', NULL, NULL);
INSERT INTO public.tokens VALUES ('9244ecfe-ced3-4c03-8420-9e6657e6a827', '4459cb74-29ae-424c-827b-f1f03920b3aa', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', 'c0ec7d63-e198-49cd-a021-83d6f2501d1d', NULL, '\x14ac05b4966fb66d5d938c82b31f29b70dc223dc0be90affd685cfe8d343c4ab', 'e0998ce8-c8bc-43cd-a95e-5dc774fb3c5b', '2026-12-27 10:34:55.039314+00', '2027-02-25 10:34:55.039314+00', '2026-12-27 10:34:55.260544+00', NULL);
INSERT INTO public.webhooks VALUES ('4459cb74-29ae-424c-827b-f1f03920b3aa', '\x0f744ff80d7e5134ad508b8c64ea60e506666e1ec13301c183772d6ad29d5783adcbeba803f2b5b9ba08bc6571520c96a283b15caff5fce9ee9e863aae7bbdc2a079490a298180949ec8a84a594a16e38204e16cd8bdc8937f0f7f34861e06a52b970a2fd26bb03d7a01b6723bf58e89fb978de64eec4e224882bdfd7e2adf1cb81062eec731c20b1913559cbeaa5b9af4caf50d8dfa4e', '127.0.0.1:1', 'en', NULL, '', NULL);
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 14, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 14, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.agent_approvals
    ADD CONSTRAINT agent_approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_calls
    ADD CONSTRAINT agent_calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_session_grants
    ADD CONSTRAINT agent_session_grants_pkey PRIMARY KEY (session_id, grant_id);
ALTER TABLE ONLY public.agent_sessions
    ADD CONSTRAINT agent_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_tokens
    ADD CONSTRAINT agent_tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_pkey PRIMARY KEY (cluster_id, role_id, namespace);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_tenant_id_path_key UNIQUE (tenant_id, path);
ALTER TABLE ONLY public.emails
    ADD CONSTRAINT emails_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.endpoint_months
    ADD CONSTRAINT endpoint_months_pkey PRIMARY KEY (tenant_id, month);
ALTER TABLE ONLY public.endpoint_quotas
    ADD CONSTRAINT endpoint_quotas_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.foreign_bindings
    ADD CONSTRAINT foreign_bindings_pkey PRIMARY KEY (cluster_id, namespace, name, subject, role_ref);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grant_changes
    ADD CONSTRAINT grant_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_pkey PRIMARY KEY (grant_id, group_id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.install
    ADD CONSTRAINT install_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.knowledge_generations
    ADD CONSTRAINT knowledge_generations_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_clients
    ADD CONSTRAINT oauth_clients_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_tickets
    ADD CONSTRAINT oauth_tickets_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (document_id, ordinal);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.refresh_tokens
    ADD CONSTRAINT refresh_tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.roles
    ADD CONSTRAINT roles_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.roles
    ADD CONSTRAINT roles_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_tenant_id_name_key UNIQUE (tenant_id, name);
ALTER TABLE ONLY public.sso_group_links
    ADD CONSTRAINT sso_group_links_pkey PRIMARY KEY (tenant_id, value, group_id);
ALTER TABLE ONLY public.sso_identities
    ADD CONSTRAINT sso_identities_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY public.sso_identities
    ADD CONSTRAINT sso_identities_tenant_id_issuer_subject_key UNIQUE (tenant_id, issuer, subject);
ALTER TABLE ONLY public.sso_providers
    ADD CONSTRAINT sso_providers_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT tenants_slug_key UNIQUE (slug);
ALTER TABLE ONLY public.terminal_logins
    ADD CONSTRAINT terminal_logins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.terminal_logins
    ADD CONSTRAINT terminal_logins_user_code_key UNIQUE (user_code);
ALTER TABLE ONLY public.throttles
    ADD CONSTRAINT throttles_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (tenant_id);
CREATE INDEX access_changes_xid ON public.access_changes USING btree (xid);
CREATE INDEX accounts_admins ON public.accounts USING btree (tenant_id) WHERE (role = 'admin'::text);
CREATE UNIQUE INDEX accounts_handle ON public.accounts USING btree (tenant_id, handle) WHERE (deleted_at IS NULL);
CREATE INDEX accounts_in_order ON public.accounts USING btree (tenant_id, handle COLLATE "C");
CREATE INDEX accounts_owner ON public.accounts USING btree (owner_id) WHERE (owner_id IS NOT NULL);
CREATE UNIQUE INDEX agent_approvals_open ON public.agent_approvals USING btree (session_id, call_mac) WHERE (NOT closed);
CREATE INDEX agent_approvals_session ON public.agent_approvals USING btree (session_id);
CREATE INDEX agent_calls_session ON public.agent_calls USING btree (session_id, at, id);
CREATE INDEX agent_session_grants_grant ON public.agent_session_grants USING btree (grant_id);
CREATE INDEX agent_sessions_account ON public.agent_sessions USING btree (account_id, starts_at, id);
CREATE INDEX agent_sessions_newest ON public.agent_sessions USING btree (tenant_id, starts_at, id);
CREATE INDEX agent_tokens_session ON public.agent_tokens USING btree (session_id);
CREATE INDEX audit_by_account ON public.audit_events USING btree (account_id, at, id) WHERE (account_id IS NOT NULL);
CREATE INDEX audit_by_action ON public.audit_events USING btree (tenant_id, action, at, id);
CREATE INDEX audit_by_actor ON public.audit_events USING btree (actor_id, at, id);
CREATE INDEX audit_by_cluster ON public.audit_events USING btree (tenant_id, cluster, at, id) WHERE (cluster <> ''::text);
CREATE INDEX audit_by_time ON public.audit_events USING btree (tenant_id, at, id);
CREATE UNIQUE INDEX clusters_name ON public.clusters USING btree (tenant_id, name) WHERE (deleted_at IS NULL);
CREATE INDEX documents_generation ON public.documents USING btree (tenant_id, generation);
CREATE INDEX documents_source ON public.documents USING btree (source_id) WHERE (source_id IS NOT NULL);
CREATE INDEX emails_about ON public.emails USING btree (about_id) WHERE (about_id IS NOT NULL);
CREATE INDEX emails_notice_end ON public.emails USING btree (ends_at) WHERE (kind = 'notice'::text);
CREATE UNIQUE INDEX emails_one_notice ON public.emails USING btree (account_id, cluster_id, role_id, namespace, ends_at) WHERE (kind = 'notice'::text);
CREATE INDEX emails_pending ON public.emails USING btree (requeue_at) WHERE (state = 'pending'::text);
CREATE INDEX emails_problem ON public.emails USING btree (tenant_id, problem_at) WHERE (problem_at IS NOT NULL);
CREATE INDEX emails_sent ON public.emails USING btree (tenant_id, due_at) WHERE (state = 'sent'::text);
CREATE INDEX endpoint_calls_time ON public.endpoint_calls USING btree (tenant_id, at);
CREATE INDEX endpoints_selector ON public.endpoints USING btree (key_selector);
CREATE INDEX endpoints_tenant ON public.endpoints USING btree (tenant_id);
CREATE INDEX grant_changes_grant ON public.grant_changes USING btree (grant_id, at);
CREATE INDEX grant_ties_group ON public.grant_ties USING btree (group_id);
CREATE INDEX grants_account ON public.grants USING btree (account_id) WHERE (account_id IS NOT NULL);
CREATE INDEX grants_cluster ON public.grants USING btree (cluster_id, role_id, namespace) WHERE (revoked_at IS NULL);
CREATE INDEX grants_ending ON public.grants USING btree (ends_at, email_at) WHERE (revoked_at IS NULL);
CREATE INDEX grants_group ON public.grants USING btree (group_id) WHERE (group_id IS NOT NULL);
CREATE INDEX grants_newest ON public.grants USING btree (tenant_id, starts_at, id);
CREATE INDEX grants_revoked ON public.grants USING btree (tenant_id, starts_at, id) WHERE (revoked_at IS NOT NULL);
CREATE UNIQUE INDEX groups_name ON public.groups USING btree (tenant_id, lower(name)) WHERE (deleted_at IS NULL);
CREATE INDEX invites_newest ON public.invites USING btree (tenant_id, created_at, id);
CREATE UNIQUE INDEX invites_open ON public.invites USING btree (tenant_id, email) WHERE ((accepted_at IS NULL) AND (withdrawn_at IS NULL));
CREATE INDEX memberships_account ON public.memberships USING btree (account_id);
CREATE UNIQUE INDEX memberships_current ON public.memberships USING btree (group_id, account_id) WHERE (left_at IS NULL);
CREATE INDEX memberships_group ON public.memberships USING btree (group_id);
CREATE INDEX oauth_tickets_session ON public.oauth_tickets USING btree (session_id);
CREATE INDEX password_links_account ON public.password_links USING btree (account_id);
CREATE INDEX refresh_tokens_sign_in ON public.refresh_tokens USING btree (sign_in_id);
CREATE INDEX requests_account ON public.requests USING btree (account_id, created_at, id);
CREATE INDEX requests_newest ON public.requests USING btree (tenant_id, created_at, id);
CREATE INDEX requests_pending ON public.requests USING btree (tenant_id, created_at) WHERE (status = 'pending'::text);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE UNIQUE INDEX roles_name ON public.roles USING btree (tenant_id, name) WHERE (deleted_at IS NULL);
CREATE UNIQUE INDEX rules_access ON public.rules USING btree (group_id, cluster_id, role_id, namespace) WHERE (deleted_at IS NULL);
CREATE INDEX rules_newest ON public.rules USING btree (tenant_id, created_at, id);
CREATE INDEX sign_ins_account ON public.sign_ins USING btree (account_id);
CREATE INDEX sso_identities_due ON public.sso_identities USING btree (check_at) WHERE (refresh_token IS NOT NULL);
CREATE INDEX terminal_logins_expiry ON public.terminal_logins USING btree (expires_at);
CREATE INDEX tokens_account ON public.tokens USING btree (account_id, created_at);
CREATE INDEX tokens_sign_in ON public.tokens USING btree (sign_in_id) WHERE (sign_in_id IS NOT NULL);
CREATE TRIGGER access_change AFTER UPDATE OF role, disabled_at ON public.accounts FOR EACH ROW EXECUTE FUNCTION public.note_access_change('id');
CREATE TRIGGER access_change AFTER UPDATE OF credential_version, deleted_at ON public.clusters FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER INSERT OR UPDATE ON public.grants FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER INSERT OR UPDATE ON public.memberships FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER UPDATE OF ended_at, expires_at ON public.sign_ins FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER INSERT OR UPDATE OF confirmed_at ON public.sso_identities FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER UPDATE OF confirm_hours, required_at ON public.sso_providers FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE ON public.tenants FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE OF revoked_at, expires_at ON public.tokens FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_tenant_id_owner_id_fkey FOREIGN KEY (tenant_id, owner_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.agent_approvals
    ADD CONSTRAINT agent_approvals_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.agent_calls
    ADD CONSTRAINT agent_calls_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.agent_session_grants
    ADD CONSTRAINT agent_session_grants_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.agent_session_grants
    ADD CONSTRAINT agent_session_grants_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.agent_sessions
    ADD CONSTRAINT agent_sessions_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.agent_sessions
    ADD CONSTRAINT agent_sessions_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.agent_tokens
    ADD CONSTRAINT agent_tokens_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_role_id_fkey FOREIGN KEY (role_id) REFERENCES public.roles(id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.emails
    ADD CONSTRAINT emails_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.endpoint_quotas
    ADD CONSTRAINT endpoint_quotas_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_keyed_by_fkey FOREIGN KEY (keyed_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.foreign_bindings
    ADD CONSTRAINT foreign_bindings_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id);
ALTER TABLE ONLY public.foreign_bindings
    ADD CONSTRAINT foreign_bindings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.grant_changes
    ADD CONSTRAINT grant_changes_author_id_fkey FOREIGN KEY (author_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.grant_changes
    ADD CONSTRAINT grant_changes_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.grant_changes
    ADD CONSTRAINT grant_changes_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.groups(id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_granted_by_fkey FOREIGN KEY (granted_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_tenant_id_cluster_id_fkey FOREIGN KEY (tenant_id, cluster_id) REFERENCES public.clusters(tenant_id, id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_tenant_id_group_id_fkey FOREIGN KEY (tenant_id, group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_tenant_id_role_id_fkey FOREIGN KEY (tenant_id, role_id) REFERENCES public.roles(tenant_id, id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_invited_by_fkey FOREIGN KEY (invited_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.knowledge_generations
    ADD CONSTRAINT knowledge_generations_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_added_by_fkey FOREIGN KEY (added_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_removed_by_fkey FOREIGN KEY (removed_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_tenant_id_group_id_fkey FOREIGN KEY (tenant_id, group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.oauth_tickets
    ADD CONSTRAINT oauth_tickets_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_document_id_fkey FOREIGN KEY (document_id) REFERENCES public.documents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_made_by_fkey FOREIGN KEY (made_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.refresh_tokens
    ADD CONSTRAINT refresh_tokens_sign_in_id_fkey FOREIGN KEY (sign_in_id) REFERENCES public.sign_ins(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_closed_by_fkey FOREIGN KEY (closed_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_given_id_fkey FOREIGN KEY (given_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_rule_id_fkey FOREIGN KEY (rule_id) REFERENCES public.rules(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_tenant_id_cluster_id_fkey FOREIGN KEY (tenant_id, cluster_id) REFERENCES public.clusters(tenant_id, id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_tenant_id_role_id_fkey FOREIGN KEY (tenant_id, role_id) REFERENCES public.roles(tenant_id, id);
ALTER TABLE ONLY public.roles
    ADD CONSTRAINT roles_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_tenant_id_approver_group_id_fkey FOREIGN KEY (tenant_id, approver_group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_tenant_id_cluster_id_fkey FOREIGN KEY (tenant_id, cluster_id) REFERENCES public.clusters(tenant_id, id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_tenant_id_group_id_fkey FOREIGN KEY (tenant_id, group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_tenant_id_role_id_fkey FOREIGN KEY (tenant_id, role_id) REFERENCES public.roles(tenant_id, id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.sso_group_links
    ADD CONSTRAINT sso_group_links_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.sso_providers(tenant_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sso_group_links
    ADD CONSTRAINT sso_group_links_tenant_id_group_id_fkey FOREIGN KEY (tenant_id, group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.sso_identities
    ADD CONSTRAINT sso_identities_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.sso_identities
    ADD CONSTRAINT sso_identities_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.sso_providers(tenant_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sso_providers
    ADD CONSTRAINT sso_providers_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.terminal_logins
    ADD CONSTRAINT terminal_logins_allowed_by_fkey FOREIGN KEY (allowed_by) REFERENCES public.sign_ins(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_sign_in_id_fkey FOREIGN KEY (sign_in_id) REFERENCES public.sign_ins(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_tenant_id_cluster_id_fkey FOREIGN KEY (tenant_id, cluster_id) REFERENCES public.clusters(tenant_id, id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
