-- pg_dump --inserts --no-owner --no-privileges of a database that release ebb4ddc wrote. Never edit it.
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
CREATE FUNCTION public.announce_access_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NOTIFY access_changes;
    RETURN NULL;
END $$;
CREATE FUNCTION public.audit_operation(details jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (((details ->> 'resource'::text) = 'pods'::text) AND ((details ->> 'subresource'::text) = ANY (ARRAY['exec'::text, 'attach'::text, 'portforward'::text]))) THEN (details ->> 'subresource'::text) ELSE (details ->> 'verb'::text) END;
CREATE FUNCTION public.is_over(ends_at timestamp with time zone, revoked_at timestamp with time zone, at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (NOT ((revoked_at IS NULL) AND ((ends_at IS NULL) OR (ends_at > at))));
CREATE FUNCTION public.is_live(waits_until timestamp with time zone, ends_at timestamp with time zone, revoked_at timestamp with time zone, at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((NOT public.is_over(ends_at, revoked_at, at)) AND ((waits_until IS NULL) OR (waits_until <= at)));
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
CREATE FUNCTION public.note_grant_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO access_changes (tenant_id, account_id, group_id) VALUES (NEW.tenant_id, NEW.account_id, NEW.group_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.note_provider_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO access_changes (tenant_id) VALUES (OLD.tenant_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.place_id(cluster_id uuid, cluster_selector text) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE(cluster_id, (encode(substr(sha256((cluster_selector)::bytea), 1, 16), 'hex'::text))::uuid);
CREATE FUNCTION public.protected_of(chosen text[], own_namespace text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE(chosen, CASE WHEN (own_namespace = ANY (ARRAY[''::text, 'curfew-system'::text, 'kube-system'::text])) THEN ARRAY['curfew-system'::text, 'kube-system'::text] ELSE ARRAY['curfew-system'::text, 'kube-system'::text, own_namespace] END);
CREATE FUNCTION public.queue_earlier_event() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO audit_unsealed (tenant_id, event_id, answered, earlier)
    SELECT NEW.tenant_id, NEW.id, NEW.status IS NOT NULL, true FROM audit_chains c
    WHERE c.tenant_id = NEW.tenant_id AND c.upgraded_at > now() - interval '1 hour'
    ON CONFLICT DO NOTHING;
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
CREATE FUNCTION public.scope_key(namespace text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (octet_length(namespace) <= 63) THEN namespace ELSE encode(sha256((namespace)::bytea), 'hex'::text) END;
CREATE FUNCTION public.searchable(words text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower(CASE WHEN (octet_length(words) = length(words)) THEN words ELSE regexp_replace(NORMALIZE(words, NFD), '[\u0300-\u036f]'::text, ''::text, 'g'::text) END);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.access_changes (
    tenant_id uuid NOT NULL,
    account_id uuid,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    group_id uuid
);
CREATE TABLE public.account_absences (
    account_id uuid NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL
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
CREATE VIEW public.account_presences AS
 SELECT a.id AS account_id,
    '-infinity'::timestamp with time zone AS since,
    COALESCE(( SELECT min(b.since) AS min
           FROM public.account_absences b
          WHERE (b.account_id = a.id)), a.disabled_at) AS until
   FROM public.accounts a
UNION ALL
 SELECT a.id AS account_id,
    gone.until AS since,
    COALESCE(( SELECT min(b.since) AS min
           FROM public.account_absences b
          WHERE ((b.account_id = a.id) AND (b.since > gone.since))), a.disabled_at) AS until
   FROM (public.account_absences gone
     JOIN public.accounts a ON ((a.id = gone.account_id)));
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
CREATE TABLE public.agent_writes (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    session_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    cluster text NOT NULL,
    at timestamp with time zone NOT NULL,
    trace bytea NOT NULL,
    earlier bytea NOT NULL,
    later bytea NOT NULL,
    undone_at timestamp with time zone
);
ALTER TABLE public.agent_writes ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.agent_writes_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.alerts (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    event jsonb NOT NULL,
    readers uuid[] NOT NULL,
    bulletin_id uuid,
    told_at timestamp with time zone
);
CREATE TABLE public.audit_chains (
    tenant_id uuid NOT NULL,
    signer bytea,
    upgraded_at timestamp with time zone,
    verified_at timestamp with time zone,
    finding jsonb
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
    details jsonb NOT NULL,
    answer jsonb,
    grant_list_id uuid
);
CREATE TABLE public.audit_grant_lists (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    until timestamp with time zone NOT NULL,
    grant_ids uuid[] NOT NULL
);
CREATE VIEW public.audit_rows AS
 SELECT e.id,
    e.tenant_id,
    e.at,
    e.action,
    e.actor_id,
    e.actor,
    e.address,
    e.token_id,
    e.account_id,
    e.cluster,
    e.status,
    e.details,
    e.answer,
        CASE
            WHEN (e.grant_list_id IS NOT NULL) THEN ( SELECT l.grant_ids
               FROM public.audit_grant_lists l
              WHERE (l.id = e.grant_list_id))
            ELSE NULL::uuid[]
        END AS grant_ids
   FROM public.audit_events e;
CREATE TABLE public.audit_seals (
    tenant_id uuid NOT NULL,
    number bigint NOT NULL,
    size bigint NOT NULL,
    previous bytea NOT NULL,
    event_ids uuid[] NOT NULL,
    digests bytea NOT NULL,
    note text NOT NULL
);
ALTER TABLE ONLY public.audit_seals ALTER COLUMN event_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.audit_seals ALTER COLUMN digests SET STORAGE EXTERNAL;
CREATE TABLE public.audit_sinks (
    tenant_id uuid NOT NULL,
    id uuid NOT NULL,
    target bytea NOT NULL,
    host text NOT NULL,
    sent bigint NOT NULL,
    next_at timestamp with time zone DEFAULT now() NOT NULL,
    delivered_at timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL,
    failed_at timestamp with time zone
);
CREATE TABLE public.audit_unsealed (
    tenant_id uuid NOT NULL,
    event_id uuid NOT NULL,
    answered boolean NOT NULL,
    earlier boolean DEFAULT false NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
CREATE TABLE public.authenticators (
    account_id uuid NOT NULL,
    secret bytea,
    pending bytea,
    last_step bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.bindings (
    tenant_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    problem text NOT NULL,
    detail text NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    reached text[] DEFAULT '{}'::text[] NOT NULL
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
    deleted_at timestamp with time zone,
    fingerprint text DEFAULT ''::text NOT NULL,
    withheld boolean DEFAULT false NOT NULL,
    connector_token bytea,
    next_connector_token bytea,
    connector_refusal jsonb,
    offered_fingerprint text DEFAULT ''::text NOT NULL,
    ceiling jsonb,
    down_since timestamp with time zone,
    down_announced boolean DEFAULT false NOT NULL,
    back_at timestamp with time zone,
    labels jsonb DEFAULT '{}'::jsonb NOT NULL,
    protected_namespaces text[]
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
CREATE TABLE public.connectors (
    id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    replica text NOT NULL,
    version text NOT NULL,
    address text NOT NULL,
    ceiling jsonb NOT NULL,
    connected_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    gone boolean DEFAULT false NOT NULL
);
CREATE TABLE public.document_pieces (
    document_id uuid NOT NULL,
    start integer NOT NULL,
    bytes bytea NOT NULL
);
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
    reader integer DEFAULT 0 NOT NULL,
    unread jsonb DEFAULT '{}'::jsonb NOT NULL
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
    picked_until timestamp with time zone,
    CONSTRAINT emails_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'sent'::text, 'cancelled'::text, 'failed'::text])))
);
CREATE TABLE public.emergencies (
    alert_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    grant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    signed_at timestamp with time zone,
    signed_by text DEFAULT ''::text NOT NULL,
    note text DEFAULT ''::text NOT NULL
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
CREATE TABLE public.form_outcomes (
    id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    outcome bytea,
    result bytea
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
CREATE TABLE public.grant_clusters (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    tenant_id uuid NOT NULL,
    grant_id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    joined_at timestamp with time zone NOT NULL,
    left_at timestamp with time zone
);
CREATE TABLE public.grant_events (
    grant_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    event_id uuid NOT NULL,
    account_id uuid NOT NULL,
    kind text NOT NULL,
    shared boolean NOT NULL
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
    cluster_id uuid,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone,
    revoked_at timestamp with time zone,
    reason text NOT NULL,
    granted_by uuid,
    email_at timestamp with time zone,
    waits_until timestamp with time zone,
    continues uuid,
    cluster_selector text DEFAULT ''::text NOT NULL,
    CONSTRAINT grants_check CHECK (((account_id IS NULL) <> (group_id IS NULL))),
    CONSTRAINT grants_check1 CHECK ((waits_until = starts_at)),
    CONSTRAINT grants_check2 CHECK (((cluster_id IS NULL) = (cluster_selector <> ''::text)))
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
CREATE VIEW public.grant_reach AS
 SELECT grant_clusters.grant_id,
    grant_clusters.cluster_id,
    grant_clusters.joined_at,
    grant_clusters.left_at
   FROM public.grant_clusters
UNION ALL
 SELECT grants.id AS grant_id,
    grants.cluster_id,
    '-infinity'::timestamp with time zone AS joined_at,
    NULL::timestamp with time zone AS left_at
   FROM public.grants
  WHERE (grants.cluster_id IS NOT NULL);
CREATE TABLE public.grant_usage (
    grant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    reads bigint NOT NULL,
    refused bigint NOT NULL,
    shared bigint NOT NULL,
    by_agents bigint NOT NULL,
    last_used_at timestamp with time zone
)
WITH (fillfactor='70');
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
    removed_by uuid,
    waits_until timestamp with time zone,
    waiting boolean DEFAULT false NOT NULL,
    ends_at timestamp with time zone,
    CONSTRAINT memberships_check CHECK ((waits_until = joined_at))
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
    g.revoked_at,
    g.waits_until,
    g.cluster_selector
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
        END AS revoked_at,
    g.waits_until,
    g.cluster_selector
   FROM (public.grants g
     JOIN public.memberships m ON (((m.group_id = g.group_id) AND (m.waits_until IS NULL) AND (m.ends_at IS NULL))))
  WHERE ((m.joined_at < COALESCE(LEAST(g.revoked_at, g.ends_at), 'infinity'::timestamp with time zone)) AND ((m.left_at IS NULL) OR (m.left_at > g.starts_at)))
UNION ALL
 SELECT g.id AS grant_id,
    g.tenant_id,
    m.account_id,
    g.group_id,
    g.cluster_id,
    g.role_id,
    g.namespace,
        CASE
            WHEN (m.ends_at < COALESCE(g.ends_at, 'infinity'::timestamp with time zone)) THEN GREATEST(g.starts_at, m.joined_at)
            ELSE g.starts_at
        END AS starts_at,
    GREATEST(g.starts_at, m.joined_at) AS held_from,
    LEAST(g.ends_at, m.ends_at) AS ends_at,
    LEAST(g.email_at, (m.ends_at - '24:00:00'::interval)) AS email_at,
        CASE
            WHEN (LEAST(g.revoked_at, m.left_at) < COALESCE(LEAST(g.ends_at, m.ends_at), 'infinity'::timestamp with time zone)) THEN LEAST(g.revoked_at, m.left_at)
            ELSE NULL::timestamp with time zone
        END AS revoked_at,
    GREATEST(g.waits_until, m.waits_until) AS waits_until,
    g.cluster_selector
   FROM (public.grants g
     JOIN public.memberships m ON (((m.group_id = g.group_id) AND ((m.waits_until IS NOT NULL) OR (m.ends_at IS NOT NULL)))))
  WHERE ((m.joined_at < COALESCE(LEAST(g.revoked_at, g.ends_at), 'infinity'::timestamp with time zone)) AND (COALESCE(LEAST(m.left_at, m.ends_at), 'infinity'::timestamp with time zone) > g.starts_at));
CREATE TABLE public.install (
    singleton boolean DEFAULT true NOT NULL,
    ca_certificate bytea NOT NULL,
    ca_key bytea NOT NULL,
    public_url text DEFAULT ''::text NOT NULL,
    CONSTRAINT install_singleton_check CHECK (singleton)
);
CREATE TABLE public.invite_groups (
    tenant_id uuid NOT NULL,
    invite_id uuid NOT NULL,
    group_id uuid NOT NULL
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
CREATE TABLE public.last_refusals (
    account_id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    call text NOT NULL,
    cluster text NOT NULL,
    role text NOT NULL,
    namespace text NOT NULL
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
    cluster_id uuid,
    role_id uuid NOT NULL,
    namespace text NOT NULL,
    at_once_seconds bigint NOT NULL,
    per_day_seconds bigint NOT NULL,
    approver_group_id uuid,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    cluster_selector text DEFAULT ''::text NOT NULL,
    emergency boolean DEFAULT false NOT NULL,
    CONSTRAINT rules_check CHECK (((cluster_id IS NULL) = (cluster_selector <> ''::text)))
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
    r.cluster_selector,
    r.emergency,
    g.name AS group_name,
    COALESCE(c.name, r.cluster_selector) AS cluster,
    ro.name AS role,
    ro.cluster_role,
    COALESCE(approvers.name, ''::text) AS approver_group
   FROM ((((public.rules r
     JOIN public.groups g ON (((g.id = r.group_id) AND (g.deleted_at IS NULL))))
     LEFT JOIN public.clusters c ON ((c.id = r.cluster_id)))
     JOIN public.roles ro ON (((ro.id = r.role_id) AND (ro.deleted_at IS NULL))))
     LEFT JOIN public.groups approvers ON (((approvers.id = r.approver_group_id) AND (approvers.deleted_at IS NULL))))
  WHERE ((r.deleted_at IS NULL) AND (c.deleted_at IS NULL));
CREATE TABLE public.managed (
    tenant_id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    target_id uuid NOT NULL,
    made boolean NOT NULL
);
CREATE VIEW public.members AS
 SELECT memberships.id,
    memberships.group_id,
    memberships.account_id,
    memberships.ends_at
   FROM public.memberships
  WHERE ((memberships.left_at IS NULL) AND (NOT memberships.waiting));
CREATE TABLE public.tenants (
    id uuid NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    token_lifetime_days integer DEFAULT 30 NOT NULL,
    audit_retention_days integer DEFAULT 400 NOT NULL,
    created_at timestamp with time zone NOT NULL,
    max_request_days integer DEFAULT 30 NOT NULL,
    shell_notices boolean DEFAULT true NOT NULL,
    shell_recording text DEFAULT 'off'::text NOT NULL,
    recording_retention_days integer DEFAULT 90 NOT NULL,
    require_second_factor text DEFAULT 'off'::text NOT NULL,
    escalation_minutes integer DEFAULT 15 NOT NULL,
    CONSTRAINT tenants_shell_recording_check CHECK ((shell_recording = ANY (ARRAY['off'::text, 'output'::text, 'all'::text])))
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
    g.waits_until,
    g.continues,
    g.cluster_selector,
    COALESCE(( SELECT c.name
           FROM public.clusters c
          WHERE (c.id = g.cluster_id)), g.cluster_selector) AS cluster,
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
    COALESCE(b.detail, ''::text) AS binding_detail,
    ((g.revoked_at IS NOT NULL) AND (g.account_id IS NOT NULL) AND (NOT (g.account_id IS DISTINCT FROM ( SELECT c.author_id
           FROM public.grant_changes c
          WHERE ((c.grant_id = g.id) AND (c.kind = 'revoked'::text))
         LIMIT 1)))) AS given_back,
    (COALESCE(( SELECT (c.deleted_at IS NOT NULL)
           FROM public.clusters c
          WHERE (c.id = g.cluster_id)), false) OR ( SELECT (r.deleted_at IS NOT NULL)
           FROM public.roles r
          WHERE (r.id = g.role_id))) AS target_deleted,
    public.place_id(g.cluster_id, g.cluster_selector) AS place_id,
    public.scope_key(g.namespace) AS scope_key
   FROM (public.grants g
     LEFT JOIN public.bindings b ON (((b.cluster_id = g.cluster_id) AND (b.role_id = g.role_id) AND (public.scope_key(b.namespace) = public.scope_key(g.namespace)))));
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
    cluster_id uuid,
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
    cluster_selector text DEFAULT ''::text NOT NULL,
    starts_at timestamp with time zone,
    emergency boolean DEFAULT false NOT NULL,
    command_id uuid,
    escalates_at timestamp with time zone,
    escalated boolean DEFAULT false NOT NULL,
    CONSTRAINT requests_check CHECK (((cluster_id IS NULL) = (cluster_selector <> ''::text))),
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
    r.cluster_selector,
    r.starts_at,
    r.emergency,
    r.command_id,
    r.escalates_at,
    r.escalated,
    ( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = r.account_id)) AS account,
    COALESCE(( SELECT c.name
           FROM public.clusters c
          WHERE (c.id = r.cluster_id)), r.cluster_selector) AS cluster,
    ( SELECT ro.name
           FROM public.roles ro
          WHERE (ro.id = r.role_id)) AS role,
    ( SELECT g.ends_at
           FROM public.grants g
          WHERE (g.id = r.grant_id)) AS grant_ends_at,
    ( SELECT g.waits_until
           FROM public.grants g
          WHERE ((g.id = r.given_id) AND (r.starts_at IS NOT NULL) AND (g.revoked_at IS NULL))) AS given_waits_until,
    COALESCE(( SELECT a.handle
           FROM public.accounts a
          WHERE (a.id = r.closed_by)), ''::text) AS closer,
    ((r.status = 'pending'::text) AND ((( SELECT g.revoked_at
           FROM public.grants g
          WHERE (g.id = r.grant_id)) IS NOT NULL) OR ( SELECT (a.disabled_at IS NOT NULL)
           FROM public.accounts a
          WHERE (a.id = r.account_id)) OR COALESCE(( SELECT (c.deleted_at IS NOT NULL)
           FROM public.clusters c
          WHERE (c.id = r.cluster_id)), false) OR ( SELECT (ro.deleted_at IS NOT NULL)
           FROM public.roles ro
          WHERE (ro.id = r.role_id)) OR (EXISTS ( SELECT 1
           FROM public.grant_origins o
          WHERE ((o.grant_id = r.grant_id) AND (NOT (EXISTS ( SELECT 1
                   FROM public.members m
                  WHERE ((m.group_id = o.group_id) AND (m.account_id = r.account_id)))))))))) AS void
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
CREATE VIEW public.open_emergencies AS
 SELECT e.alert_id,
    e.tenant_id,
    e.grant_id
   FROM public.emergencies e
  WHERE (((e.signed_at IS NULL) OR (e.signed_at < e.ends_at)) AND ((e.signed_at IS NULL) OR (EXISTS ( SELECT 1
           FROM public.grant_usage u
          WHERE ((u.grant_id = e.grant_id) AND (u.last_used_at > e.signed_at))))));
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
    embedding bytea,
    opening text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.passkeys (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    credential_id bytea NOT NULL,
    credential jsonb NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    last_used_at timestamp with time zone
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
CREATE TABLE public.recording_pieces (
    recording_id uuid NOT NULL,
    number integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.recording_pieces ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.recordings (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    account text NOT NULL,
    cluster text NOT NULL,
    namespace text NOT NULL,
    pod text NOT NULL,
    command text[] NOT NULL,
    grant_ids uuid[] NOT NULL,
    terminal boolean NOT NULL,
    with_input boolean NOT NULL,
    key bytea NOT NULL,
    started_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    length_ms bigint DEFAULT 0 NOT NULL,
    ended_at timestamp with time zone,
    exit_code integer,
    cut_short boolean DEFAULT false NOT NULL,
    clipped boolean DEFAULT false NOT NULL,
    input_bytes bigint DEFAULT 0 NOT NULL,
    input_sha256 text DEFAULT ''::text NOT NULL,
    output_bytes bigint DEFAULT 0 NOT NULL,
    output_sha256 text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.recovery_codes (
    account_id uuid NOT NULL,
    hash bytea NOT NULL
);
CREATE TABLE public.refresh_tokens (
    hash bytea NOT NULL,
    sign_in_id uuid,
    spent boolean DEFAULT false NOT NULL,
    agent_session_id uuid,
    client_id text DEFAULT ''::text NOT NULL,
    replaces bytea,
    CONSTRAINT refresh_tokens_check CHECK (((sign_in_id IS NULL) <> (agent_session_id IS NULL)))
);
CREATE TABLE public.request_rules (
    tenant_id uuid NOT NULL,
    request_id uuid NOT NULL,
    rule_id uuid NOT NULL
);
CREATE VIEW public.request_approvers AS
 SELECT r.id AS request_id,
    approver.account_id,
    ru.group_id
   FROM ((((public.requests r
     JOIN public.request_rules fit ON ((fit.request_id = r.id)))
     JOIN public.rules ru ON (((ru.id = fit.rule_id) AND (ru.deleted_at IS NULL))))
     JOIN public.members asker ON (((asker.account_id = r.account_id) AND (asker.group_id = ru.group_id))))
     JOIN public.members approver ON ((approver.group_id = ru.approver_group_id)))
  WHERE (approver.account_id <> r.account_id);
CREATE TABLE public.retention_holds (
    tenant_id uuid NOT NULL,
    setting text NOT NULL,
    keeps_days integer NOT NULL,
    until timestamp with time zone NOT NULL,
    lowered_by text NOT NULL
);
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
    lacks_factor boolean DEFAULT false NOT NULL,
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
    failed_files jsonb DEFAULT '[]'::jsonb NOT NULL,
    running_until timestamp with time zone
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
    revoked_at timestamp with time zone,
    trust_id uuid,
    parent_id uuid,
    run jsonb
);
CREATE TABLE public.trust_refusals (
    account_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    cause text NOT NULL,
    claim text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.trusts (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    account_id uuid NOT NULL,
    issuer text NOT NULL,
    audience text NOT NULL,
    claims jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE VIEW public.unrevoked_tokens AS
 SELECT k.id,
    k.account_id,
    k.sign_in_id,
    k.created_by,
    k.created_at,
    k.expires_at,
    k.last_used_at,
    COALESCE(c.name, ''::text) AS cluster,
    ((k.sign_in_id IS NOT NULL) OR (k.trust_id IS NOT NULL) OR (k.parent_id IS NOT NULL)) AS short
   FROM (public.tokens k
     LEFT JOIN public.clusters c ON ((c.id = k.cluster_id)))
  WHERE ((k.revoked_at IS NULL) AND (c.deleted_at IS NULL));
CREATE TABLE public.unseen_alerts (
    account_id uuid NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    alert_id uuid NOT NULL
);
CREATE TABLE public.webhooks (
    tenant_id uuid NOT NULL,
    target bytea NOT NULL,
    host text NOT NULL,
    language text NOT NULL,
    delivered_at timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL,
    failed_at timestamp with time zone,
    format text DEFAULT 'slack'::text NOT NULL
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '785', '2026-12-31 06:58:18.144404+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '798', '2026-12-31 06:58:18.241898+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '798', '2026-12-31 06:58:18.246206+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '799', '2026-12-31 06:58:18.254961+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '812', '2026-12-31 06:58:18.509611+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '816', '2026-12-31 06:58:18.963167+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '816', '2026-12-31 06:58:18.964633+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '816', '2026-12-31 06:58:18.979896+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '816', '2026-12-31 06:58:19.007185+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'b736b71a-01f2-496b-abe7-29cd492f7825', '816', '2026-12-31 06:58:19.009865+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '816', '2026-12-31 06:58:19.014975+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '816', '2026-12-31 06:58:19.028328+00', 'e569d903-5932-4554-94c7-8419b3a3471f');
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, '835', '2026-12-31 06:58:19.095947+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '839', '2026-12-31 06:58:19.480511+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '848', '2026-12-31 06:58:19.692913+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '851', '2026-12-31 06:58:19.748572+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '854', '2026-12-31 06:58:19.787505+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '856', '2026-12-31 06:58:19.812797+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '858', '2026-12-31 06:58:19.839856+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '860', '2026-12-31 06:58:19.848616+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '863', '2026-12-31 06:58:19.885202+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '897', '2026-12-31 06:58:20.379606+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '254e8f8e-f384-4e48-b625-6bf41f6883f5', '929', '2026-12-31 06:58:21.967911+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'a16c4800-85c9-4d40-8656-c6bc13aa9884', '968', '2026-12-31 06:58:22.419533+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'a16c4800-85c9-4d40-8656-c6bc13aa9884', '968', '2026-12-31 06:58:22.420348+00', NULL);
INSERT INTO public.access_changes VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '972', '2026-12-31 06:58:22.498848+00', NULL);
INSERT INTO public.accounts VALUES ('6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'admin@acme.example', 'Admin of acme', DEFAULT, 'admin', '$argon2id$v=19$m=256,t=1,p=1$/pOqoFdUbEUrLHcro6aUaA$wOZ6JXhD3JfJ1IkGNniyAb2cfzvjpuCWGokmFRuPsfg', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:17.124334+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('adc78aff-6e56-471e-b7e3-337271c924f0', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'ana@acme.example', 'ana@acme.example', DEFAULT, 'member', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:18.161886+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('20eaacc6-296b-42f9-84f7-d15cc75a93f7', '7c478e66-3dec-4796-bff2-9fe6a134886e', 'person', 'admin@other.example', 'Admin of other', DEFAULT, 'admin', '$argon2id$v=19$m=256,t=1,p=1$xZXRUMsN5+z7ZFTjIgHKDQ$jIjwmPvoRwl16tHiKVklwj3ob4JbfDluntAVT6dI8B8', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:18.204583+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'boss@acme.example', 'boss@acme.example', DEFAULT, 'admin', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:18.218309+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('1f734db3-3227-4e73-96f1-21b63d377f16', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'aud@acme.example', 'aud@acme.example', DEFAULT, 'auditor', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:18.22825+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'bo@acme.example', 'bo@acme.example', DEFAULT, 'member', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:18.233169+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('b736b71a-01f2-496b-abe7-29cd492f7825', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'bot', '', 'deploy', DEFAULT, 'member', '', NULL, 'UTC', true, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 06:58:18.951315+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('254e8f8e-f384-4e48-b625-6bf41f6883f5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'bot', '', 'ops', DEFAULT, 'admin', '', NULL, 'UTC', true, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 06:58:21.960024+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'tia@acme.example', 'tia@acme.example', DEFAULT, 'member', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:22.327678+00', NULL, NULL, true);
INSERT INTO public.accounts VALUES ('a16c4800-85c9-4d40-8656-c6bc13aa9884', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'person', 'gone@acme.example', 'gone@acme.example', DEFAULT, 'member', '$argon2id$v=19$m=256,t=1,p=1$xMJ5zS3uTjSzTZhPWh2abA$5QMnYJkmcuqg8WrLIBoT0M5j91RybYNI9aUMpv70Tpo', NULL, 'UTC', true, NULL, NULL, '2026-12-31 06:58:52.398171+00', '2026-12-31 06:58:52.413356+00', NULL, true);
INSERT INTO public.agent_approvals VALUES ('b212e7cf-3373-4b42-a9e1-d7bea1df614e', 'b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c', 'apply', 'prod', '\x54d2f50002dd5e886b1747b61f5e2dae8c0c3cf3fe378f4eec54b86705954595', '\x62d948305f6a898d5c921db19f256f68296229b90a7f1b0c13ecaf12c4e8f0c1', '2026-12-31 06:58:20.350239+00', '\x78f007e3ffbb68b8892b4efa16b2e27f5fac2e9daae0151f7880c98e8ff7b2a2020920b9008471ccbdddc27f40f49c5ddb14382870083ed58002f73f546b5636d1c9fa1d17003e2897079de9e0810e6edf76dac5436e99463843c4e473f5da506d2dc73971792bce0e948f0b0cd5891739502cfba845e0652d6589a1fc9c5ce173a103c0ecf971ebfcfcffa16619c73054b59bedbda8479922523128882357fc5a23dd111cdbe1b2c0cb7e493a74d90d02067da8ed2883519f8ce82d87f7dfbf6394ba65d80d0a30c1d1e3cc4db87bf0157d75471a898e4470272d155d268e1c15668c0e3d3550f04740f72f34c8414072f05c90f4bf54e3cd57646ec7976e29331876754ec5ece2d41a3fe89f5de5651d647c8a539bc989decd2af2d4', 'pending', '2026-12-31 06:58:20.350239+00', '2026-12-31 07:13:20.350239+00', false);
INSERT INTO public.agent_calls VALUES ('01a2cae4-7827-7d10-84f0-4ed04252d03c', 'a95cb8f3-4106-4665-93d9-8a16b393ea4b', '2026-12-31 06:58:20.291686+00', 'apply', 'prod', 'ConfigMap ns-o5kkb5w7/made', 'ok');
INSERT INTO public.agent_calls VALUES ('01a2cae4-7851-72f2-9cc2-ba8a4eebc386', 'b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c', '2026-12-31 06:58:20.350239+00', 'apply', 'prod', 'ConfigMap ns-o5kkb5w7/asked', 'waiting');
INSERT INTO public.agent_session_grants VALUES ('a95cb8f3-4106-4665-93d9-8a16b393ea4b', '9d85e025-f316-4a54-80e9-53bc94fe05a5');
INSERT INTO public.agent_session_grants VALUES ('b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c', '9d85e025-f316-4a54-80e9-53bc94fe05a5');
INSERT INTO public.agent_sessions VALUES ('a95cb8f3-4106-4665-93d9-8a16b393ea4b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'Helper', 'write', false, 'adc78aff-6e56-471e-b7e3-337271c924f0', '2026-12-31 06:58:20.266172+00', '2026-12-31 14:58:20.266172+00', NULL, '2026-12-31 06:58:20.291686+00');
INSERT INTO public.agent_sessions VALUES ('b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'Helper', 'ask', false, 'adc78aff-6e56-471e-b7e3-337271c924f0', '2026-12-31 06:58:20.330715+00', '2026-12-31 14:58:20.330715+00', NULL, '2026-12-31 06:58:20.350239+00');
INSERT INTO public.agent_sessions VALUES ('b17fbb2b-b6ff-4f26-a69b-ad99fb5aae60', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'Cursor', 'ask', false, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 06:58:22.274624+00', '2026-12-31 10:58:22.274624+00', NULL, NULL);
INSERT INTO public.agent_tokens VALUES ('\xb287bb7d49aa93b30a6089f3bc4e722819c59e4e30a23867078cf304fdfe2e49', 'a95cb8f3-4106-4665-93d9-8a16b393ea4b', '2026-12-31 14:58:20.266172+00');
INSERT INTO public.agent_tokens VALUES ('\x089800ab9c259123d2d14b96b492558359a4b4b79e3d34e6e2a618d599689884', 'b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c', '2026-12-31 14:58:20.330715+00');
INSERT INTO public.agent_tokens VALUES ('\x57140374c15ebf09ddbb4a3fb1fc8cc603d0009ebe8976709a75dcd7060617ea', 'b17fbb2b-b6ff-4f26-a69b-ad99fb5aae60', '2026-12-31 07:58:22.294489+00');
INSERT INTO public.agent_writes OVERRIDING SYSTEM VALUE VALUES ('bc770dda-b9e6-48d4-a9f1-41020ed46dbb', 1, 'a95cb8f3-4106-4665-93d9-8a16b393ea4b', '1138d347-ada2-4920-90fc-b71a2a8ce177', 'prod', '2026-12-31 06:58:20.291686+00', '\x78f007e3d3ebbd81e6cdaceeda5158ae9424b96360655615d292041822f4ec0b4a44944df4f1336818455865c7a733b0c94472a98b7ebe0b0e530aa4c6c928be7eab20b9a679fabd9d168cb2ff1c37621c66f5e66bea2db34073a417ba3b61f9cd445748f6cc1b76811d9a952e93d51c222d695746bd64653312a39951be7d5fb3057d2145f5a003fd0c491e6e92d7416548f0ac3360a54c25d45e1b1b1309da4b45e591ef244622ba1c0a3f502acb38e0947485666b9aba594b36939f514f7c22dbf5f5a41841f4b70cef0c543a7867b0ad28fc41a2b2a4dd9dee102e934cc192bae217711a043559f00a8a68abc10819a1810dd8aeaa11bc3e4008984f28fc752a1cd329395da004be98bb493b9fcbdd5429bdc2ffd75adb235813673758be9985b65254c57f9280a1557d904554c14cfa4ec7e260d3af3a37d66442878c8802b3c5ebf78ac1e457d399d8eb0ed77c8ebf51ec4164415a85b522f45738939ae904572fea339ecd9a206c695e1b366e82a9d5b12eabcb01984b7f26ff5bcde7e41fe544efa25a5fef3f0fc628f5596e9c98bdb99570fd26b691dfb1a11834a79195f2c797f8398de5f20dec90ac8d9c9f04fdaa1380df440a49b86e9b177b50c925c1723fb6ded1ab3175bbe75f04f5af5c674471948b0b9a9d8c152d', '\x78f007e392183bbeee5217d8f9e7eab787354ad9aff8e7fe79ab3d29b2e9e3116c281632a70593f323e9634e2112a744610e49ed6777e6300919796875f950d1a4923965', '\x78f007e3d7ba7b012a77cc6f7c1d4adc8e6c37129360597a10a2fd2a4ef1ac9ed88964afcbdc6196b0e132fe3ac7db4acbffb1abc481794b86798a7f0e00065c80845a3f430ae66cb7d7462b6ce8d26df0ec9cba000de1ac2c479591df5888bf0f491cfd3b29bd08007f804b95d2d57675b90c2258c74d43e426f64c299dda307e6148169d63f1b07c95a2ec5046071000e1e62a63a2e39aa0c523e608032b747280f600e894dcebf3d006184f69122c09edf5aa7140d468cd33d2b6c77f15f8ff8bed86d547f04c8fd10ef48494dcb42912f5573c10733c2d1e873cec6d32e52820d5a3ee702df9fbc13c215e61ec454975161ad5e29f202cd8b14898d74279c30faca7a18ee4693fc00fdb7a8e99f5d230d92eafa16a1684b750344257cdf6fba45014161eee8e1631bbe13f0ffa6f7c683a5330489861d57f08a5d8dddda4e1f7dc0187738ea147832f31f00e4016061f02578f92de8be2980fef9bd834edf616fa15ea1f7757548b4a89a3585cca7de57ddba0c4c5b55ca2f9e646ce01eba62caf8c63c8d8f04513dd6a3ab20726f4339b6ec6c8954cea25b997305a491679163602f7876458199dfbb2777a180bcaba5d0df9b38dc545cd7da601d8af85f59e2c088578c4128eef22297d56f88ebba8ee56c07a359edd2cb05d60803516f66f635d55853dfab340e5e85c413dffeac5e5c33f', NULL);
INSERT INTO public.alerts VALUES ('01a2cae4-760d-72e4-ae49-e7ab4b581890', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.786145+00', 'permanent_cluster_admin', 'admin@acme.example', '{"at": "2026-12-31T06:58:19.786145Z", "id": "01a2cae4-760d-72e4-ae49-e7ab4b581890", "role": "cluster-admin", "actor": "admin@acme.example", "action": "grant.create", "account": "admin@acme.example", "address": "127.0.0.1", "cluster": "prod", "actor_id": "6c57abcf-4c86-427c-9c9e-4c3acd49bd7c", "namespace": "*", "target_id": "d357a19b-d123-4b8e-a528-95e720123f75", "account_id": "6c57abcf-4c86-427c-9c9e-4c3acd49bd7c", "self_granted": true}', '{d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9}', '01a2cae4-760d-72e4-ae49-e7ab4b581890', '2026-12-31 06:58:20.974557+00');
INSERT INTO public.alerts VALUES ('01a2cae4-75c7-7513-b145-a137a2cdec4c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.633814+00', 'emergency', 'bo@acme.example', '{"at": "2026-12-31T06:58:19.633814Z", "id": "01a2cae4-75c7-7513-b145-a137a2cdec4c", "role": "admin", "actor": "bo@acme.example", "action": "emergency.take", "grants": ["8474c7ca-3564-4b7e-82b9-e2969fb4fc85"], "reason": "incident", "account": "bo@acme.example", "address": "127.0.0.1", "cluster": "prod", "ends_at": "2026-12-31T07:28:19.633814Z", "rule_id": "aec40067-1448-45c5-9ff3-70b8e7947eb7", "actor_id": "8656f01f-98d5-4fdb-aadf-5e7c9ab96a62", "duration": "30m", "namespace": "default", "target_id": "8474c7ca-3564-4b7e-82b9-e2969fb4fc85", "account_id": "8656f01f-98d5-4fdb-aadf-5e7c9ab96a62"}', '{6c57abcf-4c86-427c-9c9e-4c3acd49bd7c,d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9}', '01a2cae4-75c7-7513-b145-a137a2cdec4c', '2026-12-31 06:58:20.974557+00');
INSERT INTO public.alerts VALUES ('01a2cae4-7ea0-7797-b222-8174625c7dc8', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.983483+00', 'admin_credential', 'admin@acme.example', '{"at": "2026-12-31T06:58:21.983483Z", "id": "01a2cae4-7ea0-7797-b222-8174625c7dc8", "actor": "admin@acme.example", "action": "token.create", "account": "bot:ops", "address": "127.0.0.1", "ends_at": "2027-01-30T06:58:21.983483Z", "actor_id": "6c57abcf-4c86-427c-9c9e-4c3acd49bd7c", "target_id": "3f1a0da2-a09f-4c88-b292-adf1dac13c9a", "account_id": "254e8f8e-f384-4e48-b625-6bf41f6883f5"}', '{d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9}', '01a2cae4-7ea0-7797-b222-8174625c7dc8', '2026-12-31 06:58:52.994264+00');
INSERT INTO public.alerts VALUES ('01a2cae4-7e90-70c5-9570-82e4495a5f6e', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.965505+00', 'new_admin', 'admin@acme.example', '{"at": "2026-12-31T06:58:21.965505Z", "id": "01a2cae4-7e90-70c5-9570-82e4495a5f6e", "actor": "admin@acme.example", "value": "admin", "action": "account.role", "account": "bot:ops", "address": "127.0.0.1", "actor_id": "6c57abcf-4c86-427c-9c9e-4c3acd49bd7c", "account_id": "254e8f8e-f384-4e48-b625-6bf41f6883f5"}', '{d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9}', '01a2cae4-7e90-70c5-9570-82e4495a5f6e', '2026-12-31 06:58:52.994264+00');
INSERT INTO public.audit_chains VALUES ('7c478e66-3dec-4796-bff2-9fe6a134886e', '\x78f007e36d2b51e75dfe25c2be1c93690389ba925a97dfdc94f025f6a720c1f596084a51235f881b34509414c5ea9f86e6c2d4c553e4439f553322cc49b004d5503702a48e8d5b8a90752183f0b7e7826e9b46ba49580071498dcb8fe64fd0089e6bc3e45e07646a20c2bd2ede66d4a7231b2ced2157c939ad39d8e9b08893255ca44eec90f4fb256c053c87537acd4ba4a8a9fa05b3a28eda94a0af7a752e91f13a24fea52208b3d1f0943396b4b75e7a23f004eef5808c90a7c99f9e150de6700852209707712a5485048d90ea8e0fdd56ed89515b02efd1316a438e00966bf96a927a0daeae70637059b762e89b6853384157dd064a9537db12bbfc45b635c605d25d58625f4ffab6bf5c33b44b', NULL, NULL, NULL);
INSERT INTO public.audit_chains VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '\x78f007e308cc36ce768f33df45bc9f0d31ca852d80e3145bddf1bc9cb8144a0d9b151ec10aa5a2b4944e27f55ff25696b80f09cadc5e0ded5f00312e3c46bf6b504e46ceba79199a6436db1cffa9f94dad7ce38da6f2b132de529e809cba120a16b2b230093b082cb698848b294c27d1e726031a33a782269d1ee93c4766160ce4b379e80fbd3024677b9e31087479108fa2effb3d97e064537cfb4a9bbb9f4d0d5237dde313261c104c2ef89f9d3462741319ccf63c158ac20fef52f2f2199ea38280eb7fc4f87b9186cf7ef2018d3dc12b2750df6359cf3a797fb49f1baa69127ace1cf7858eced8aee037eb9cc658a508216350535277f243c0418bfd7cc3e0f5ea8cf937a655c97f0ed3cc9fa8', NULL, NULL, NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6bb9-7c30-8c75-38dd5a66dcc7', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:17.124334+00', 'tenant.create', NULL, 'operator', '', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', NULL, '{"name": "acme", "account": "admin@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6bd7-795f-bae3-44513b3ead23', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:17.151253+00', 'user.login', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', NULL, '{"value": "password", "account": "admin@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fa5-72f5-b8d2-6266812ebb37', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.043016+00', 'cluster.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"value": "https://127.0.0.1:38391", "target_id": "1138d347-ada2-4920-90fc-b71a2a8ce177"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fba-7dcc-97ef-3a949fe26cb8', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.165652+00', 'user.login', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', '', NULL, '{"value": "password", "account": "ana@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fcf-7523-b711-312fb056597d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.178396+00', 'token.create', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"account": "ana@acme.example", "ends_at": "2027-01-30T06:58:18.178396Z", "target_id": "df43d6ce-2f4a-43d9-9da1-11db1df9a06e"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fe0-76ba-a676-ed968abcbac5', '7c478e66-3dec-4796-bff2-9fe6a134886e', '2026-12-31 06:58:18.204583+00', 'tenant.create', NULL, 'operator', '', NULL, '20eaacc6-296b-42f9-84f7-d15cc75a93f7', '', NULL, '{"name": "other", "account": "admin@other.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fe4-7d08-913e-941352a78f96', '7c478e66-3dec-4796-bff2-9fe6a134886e', '2026-12-31 06:58:18.209952+00', 'user.login', '20eaacc6-296b-42f9-84f7-d15cc75a93f7', 'admin@other.example', '127.0.0.1', NULL, '20eaacc6-296b-42f9-84f7-d15cc75a93f7', '', NULL, '{"value": "password", "account": "admin@other.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6fef-7399-8c49-9ddd092e4ca3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.220715+00', 'user.login', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', 'boss@acme.example', '127.0.0.1', NULL, 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '', NULL, '{"value": "password", "account": "boss@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6ff7-7878-b929-b08e3dc6c2c3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.22909+00', 'user.login', '1f734db3-3227-4e73-96f1-21b63d377f16', 'aud@acme.example', '127.0.0.1', NULL, '1f734db3-3227-4e73-96f1-21b63d377f16', '', NULL, '{"value": "password", "account": "aud@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-6ffc-7d0e-b16f-d0c3b00b45f1', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.234932+00', 'user.login', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'bo@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '', NULL, '{"value": "password", "account": "bo@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7002-717f-b6c2-803260cf8890', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.240062+00', 'tenant.settings', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "audit_retention_days", "value": "500"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7008-78e5-ac65-8e718583de16', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.240062+00', 'tenant.settings', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "shell_recording", "value": "all"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-700f-7265-9fc9-7af73c19144a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.254128+00', 'tenant.settings', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "audit_retention_days", "value": "450"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7031-7a8b-bad3-4d8c7d7aa87c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.280348+00', 'sink.set', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "127.0.0.1:43691"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-707b-7679-992e-ccb329c5c976', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.335017+00', 'webhook.set', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "127.0.0.1:43691"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-70a4-7ac5-97fd-561e7ee528ca', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.380821+00', 'cluster.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'edge', NULL, '{"value": "connector", "target_id": "6b673c1a-5f4f-4518-b95e-db77f17b986b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-710e-710f-b432-042d85c9ced2', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.419688+00', 'cluster.connect', NULL, 'curfew', '', NULL, NULL, 'edge', NULL, '{"value": "127.0.0.1", "target_id": "6b673c1a-5f4f-4518-b95e-db77f17b986b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7112-772c-bbf1-17d1fdbb187f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.419688+00', 'cluster.ceiling', NULL, 'curfew', '', NULL, NULL, 'edge', NULL, '{"value": "roles=any cluster-wide-roles=any deny-namespaces=none", "target_id": "6b673c1a-5f4f-4518-b95e-db77f17b986b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72d3-73ea-9026-6bfe1a84bfde', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'cluster.protection', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"value": "kube-*, vault", "target_id": "1138d347-ada2-4920-90fc-b71a2a8ce177", "previous_value": "curfew-system, kube-system"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72d4-7b63-9367-3b37ea3330fc', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'cluster.labels', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"value": "env=prod", "target_id": "1138d347-ada2-4920-90fc-b71a2a8ce177"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72e4-73db-9e49-b19a0172e596', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'cluster.labels', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'edge', NULL, '{"value": "env=edge", "target_id": "6b673c1a-5f4f-4518-b95e-db77f17b986b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72eb-7603-a964-372b8699c4df', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'role.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"role": "looker", "value": "view", "target_id": "01a2cae4-72eb-7253-9edc-3460257bc869"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72f7-7e0d-8028-6a28b5823315', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'account.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'b736b71a-01f2-496b-abe7-29cd492f7825', '', NULL, '{"account": "bot:deploy"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72fa-7038-aaa2-70412b81ed00', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'trust.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'b736b71a-01f2-496b-abe7-29cd492f7825', '', NULL, '{"name": "https://127.0.0.1:38391", "value": "sub=system:serviceaccount:default:job", "account": "bot:deploy", "target_id": "c21ca43e-6f22-4d05-b9cf-c6f127714a7a"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72fa-7e6f-8d30-02bddee47542', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'group.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"group": "payments", "target_id": "e569d903-5932-4554-94c7-8419b3a3471f"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-72fb-7a66-9e8f-7403c45f717e', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'group.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"group": "leads", "target_id": "b9bd6438-01a6-4f41-9559-ad6563718318"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7300-7c7a-93bb-fb5a86a448fd', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'group.join', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '', NULL, '{"group": "payments", "account": "bo@acme.example", "target_id": "e569d903-5932-4554-94c7-8419b3a3471f"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7302-7dc5-b553-e154e94c03b9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'group.join', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'b736b71a-01f2-496b-abe7-29cd492f7825', '', NULL, '{"group": "payments", "account": "bot:deploy", "target_id": "e569d903-5932-4554-94c7-8419b3a3471f"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7307-7b7d-9ba9-5d5ed5378556', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'group.join', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '', NULL, '{"group": "leads", "account": "boss@acme.example", "target_id": "b9bd6438-01a6-4f41-9559-ad6563718318"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-730d-712b-b120-37faf35612cf', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'rule.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'env=prod', NULL, '{"name": "leads", "role": "developer", "group": "payments", "value": "8h", "rule_id": "72407caa-3de3-4a67-a5cf-11e8c3f12e44", "duration": "2h", "namespace": "payments-*, !payments-pci"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7312-70ce-b32d-bb2f404cfba5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'rule.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'prod', NULL, '{"role": "admin", "group": "payments", "value": "1h", "rule_id": "aec40067-1448-45c5-9ff3-70b8e7947eb7", "duration": "1h", "emergency": true, "namespace": "default"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-731c-7d5a-a4e5-4f4c983ff6a6', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:18.951315+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, 'env=prod', NULL, '{"role": "viewer", "group": "payments", "namespace": "payments-*", "target_id": "1a01a5c3-4326-40a9-9b20-cfed13ca84e3"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-74b4-7a96-84e1-c67d6928d6e2', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.434749+00', 'trust.refuse', NULL, 'anonymous', '127.0.0.1', NULL, 'b736b71a-01f2-496b-abe7-29cd492f7825', '', NULL, '{"name": "sub", "value": "system:serviceaccount:default:stranger", "reason": "The claim sub did not match. The token said “system:serviceaccount:default:stranger”.", "account": "bot:deploy", "pipeline": {"subject": "system:serviceaccount:default:stranger"}}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7e89-787e-b671-aec7e331002f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.960024+00', 'account.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '254e8f8e-f384-4e48-b625-6bf41f6883f5', '', NULL, '{"account": "bot:ops"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-74d6-7c70-a032-3d35a792d3a9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.446857+00', 'request.create', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'bo@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "developer", "reason": "at once", "account": "bo@acme.example", "duration": "1h", "namespace": "payments-api", "target_id": "37ac2bb8-c212-4535-b214-78e996877b97"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-74dc-7bd0-82e7-98eded705306', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.446857+00', 'grant.create', NULL, 'curfew', '', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "developer", "reason": "at once", "account": "bo@acme.example", "ends_at": "2026-12-31T07:58:19.446857Z", "namespace": "payments-api", "target_id": "6fa6ecac-4b81-4d34-af84-8882e7e35bfc"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-74df-7cb8-b0d1-9c96dc13693b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.446857+00', 'request.approve', NULL, 'curfew', '', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "developer", "group": "payments", "grants": ["6fa6ecac-4b81-4d34-af84-8882e7e35bfc"], "account": "bo@acme.example", "ends_at": "2026-12-31T07:58:19.446857Z", "rule_id": "72407caa-3de3-4a67-a5cf-11e8c3f12e44", "duration": "1h", "namespace": "payments-api", "target_id": "37ac2bb8-c212-4535-b214-78e996877b97"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-754c-7325-bb3e-0bb1720e2e1c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.54473+00', 'request.create', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'bo@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "developer", "reason": "waits", "account": "bo@acme.example", "duration": "6h", "namespace": "payments-web", "target_id": "271ad67d-e95f-4ceb-a4f3-84205bf175b3"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-75a9-7220-8d5c-472822f3f8e3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.633814+00', 'request.create', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'bo@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "admin", "reason": "incident", "account": "bo@acme.example", "duration": "30m", "namespace": "default", "target_id": "e5855b35-fe3f-4719-bb7b-491bd4a6ca16"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-75ba-77e9-ba6d-a77f8682cad5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.633814+00', 'grant.create', NULL, 'curfew', '', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "admin", "reason": "incident", "account": "bo@acme.example", "ends_at": "2026-12-31T07:28:19.633814Z", "namespace": "default", "target_id": "8474c7ca-3564-4b7e-82b9-e2969fb4fc85"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-75be-7171-b246-8ddc144ff8a5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.633814+00', 'request.approve', NULL, 'curfew', '', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "admin", "group": "payments", "grants": ["8474c7ca-3564-4b7e-82b9-e2969fb4fc85"], "account": "bo@acme.example", "ends_at": "2026-12-31T07:28:19.633814Z", "rule_id": "aec40067-1448-45c5-9ff3-70b8e7947eb7", "duration": "30m", "emergency": true, "namespace": "default", "target_id": "e5855b35-fe3f-4719-bb7b-491bd4a6ca16"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-75c7-7513-b145-a137a2cdec4c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.633814+00', 'emergency.take', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'bo@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'prod', NULL, '{"role": "admin", "grants": ["8474c7ca-3564-4b7e-82b9-e2969fb4fc85"], "reason": "incident", "account": "bo@acme.example", "ends_at": "2026-12-31T07:28:19.633814Z", "rule_id": "aec40067-1448-45c5-9ff3-70b8e7947eb7", "duration": "30m", "namespace": "default", "target_id": "8474c7ca-3564-4b7e-82b9-e2969fb4fc85"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-75e9-7a0f-9194-81eae9a05a03', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.746067+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', 'edge', NULL, '{"role": "viewer", "reason": "booked", "account": "bo@acme.example", "ends_at": "2027-01-03T08:58:19Z", "namespace": "default", "starts_at": "2027-01-03T06:58:19Z", "target_id": "56315b39-178e-4488-8c66-09ec59ea134b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-760e-75b2-80d3-d428e2fce26d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.786145+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'prod', NULL, '{"role": "cluster-admin", "account": "admin@acme.example", "namespace": "*", "target_id": "d357a19b-d123-4b8e-a528-95e720123f75", "self_granted": true}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7627-7a66-8d3b-27299553bcad', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.811835+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"role": "viewer", "account": "ana@acme.example", "ends_at": "2026-12-31T07:58:19.811835Z", "namespace": "ns-o5kkb5w7", "target_id": "8216a83d-ea79-417a-8fbd-d84fc1fb1f1b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7642-72bd-b628-91702a121da3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.837917+00', 'grant.revoke', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"role": "viewer", "account": "ana@acme.example", "ends_at": "2026-12-31T07:58:19.811835Z", "namespace": "ns-o5kkb5w7", "target_id": "8216a83d-ea79-417a-8fbd-d84fc1fb1f1b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-764b-7436-8b0b-25cf099a4a9f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.847314+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"role": "developer", "account": "ana@acme.example", "ends_at": "2026-12-31T14:58:19.847314Z", "namespace": "ns-o5kkb5w7", "target_id": "9d85e025-f316-4a54-80e9-53bc94fe05a5"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-766e-7cb1-bb11-6a72e56e16ab', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.88421+00', 'grant.update', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"role": "developer", "account": "ana@acme.example", "ends_at": "2026-12-31T15:58:19.847314Z", "namespace": "ns-o5kkb5w7", "target_id": "9d85e025-f316-4a54-80e9-53bc94fe05a5", "previous_ends_at": "2026-12-31T14:58:19.847314Z"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-767f-7ea7-ae58-f2f00d420ab9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.896506+00', 'token.create', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'edge', NULL, '{"account": "ana@acme.example", "ends_at": "2027-01-30T06:58:19.896506Z", "target_id": "d795b7bc-cde9-4224-b433-6dd6fdacb7da"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7681-7376-b58f-f0c88e487ae6', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.896506+00', 'token.create', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'prod', NULL, '{"account": "ana@acme.example", "ends_at": "2027-01-30T06:58:19.896506Z", "target_id": "cd71cb0a-4ee5-4029-b47c-38e03dd6a674"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-76a3-749a-9db2-29f5004af9bd', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:19.939267+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 200, '{"verb": "list", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-76a3-749a-9db2-29f5004af9bd", "resource": "pods", "namespace": "ns-o5kkb5w7"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-77a2-783f-a0f6-606fe4570f7a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.194532+00', 'shell.end', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', NULL, '{"name": "web", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "command": ["echo", "recorded words"], "exit_code": 0, "namespace": "ns-o5kkb5w7", "target_id": "01a2cae4-7766-719d-b87a-1d24fb933a9a", "recording_sha256": "c5341aa2a3abb459c75f0208e2c2c463ada071ee2bb1a2c3206d53dcf8d44713"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7739-7ae8-8976-d32ff1968782', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.0897+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 200, '{"path": "/api", "verb": "get", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-7739-7ae8-8976-d32ff1968782"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7744-7907-98a7-1ecd90849eba', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.100573+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 200, '{"path": "/apis", "verb": "get", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-7744-7907-98a7-1ecd90849eba"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-77b3-71f0-bf36-cd8e1d4d5a65', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.211108+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 403, '{"verb": "list", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-77b3-71f0-bf36-cd8e1d4d5a65", "resource": "secrets", "namespace": "default"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7f13-77cb-abab-539cb97b8d95', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.999505+00', 'endpoint.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "docs", "target_id": "d3b8ef92-6342-4f20-8652-a580dda3ecec"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7f16-7cba-b73e-c8012e4a1233', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:22.101838+00', 'endpoint.quota', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"value": "1000"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7755-7a71-b1e6-6c9fb666528e', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.117667+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 200, '{"name": "web", "verb": "get", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-7755-7a71-b1e6-6c9fb666528e", "resource": "pods", "namespace": "ns-o5kkb5w7"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7766-719d-b87a-1d24fb933a9a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.134087+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', 'df43d6ce-2f4a-43d9-9da1-11db1df9a06e', NULL, 'prod', 101, '{"name": "web", "verb": "get", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "command": ["echo", "recorded words"], "audit_id": "01a2cae4-7766-719d-b87a-1d24fb933a9a", "resource": "pods", "namespace": "ns-o5kkb5w7", "subresource": "exec"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7808-737c-afb5-ccbfbbb08ff1', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.296213+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 200, '{"path": "/api", "verb": "get", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-7808-737c-afb5-ccbfbbb08ff1", "agent_session_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-780b-74fc-ba6b-7af575d9fc3c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.299218+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 200, '{"path": "/apis", "verb": "get", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-780b-74fc-ba6b-7af575d9fc3c", "agent_session_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-780e-76e6-b2cf-db3364a9b39b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.302435+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 404, '{"name": "made", "verb": "get", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-780e-76e6-b2cf-db3364a9b39b", "resource": "configmaps", "namespace": "ns-o5kkb5w7", "agent_session_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7816-799f-b4bc-96eb9ac33e97', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.3106+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 201, '{"name": "made", "verb": "patch", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "dry_run": true, "audit_id": "01a2cae4-7816-799f-b4bc-96eb9ac33e97", "resource": "configmaps", "namespace": "ns-o5kkb5w7", "agent_session_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-781d-77cc-8b80-50a00407d4ad', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.317487+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 201, '{"name": "made", "verb": "patch", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-781d-77cc-8b80-50a00407d4ad", "resource": "configmaps", "namespace": "ns-o5kkb5w7", "agent_session_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7844-7a44-8a76-293100930d24', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.356644+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 404, '{"name": "asked", "verb": "get", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "audit_id": "01a2cae4-7844-7a44-8a76-293100930d24", "resource": "configmaps", "namespace": "ns-o5kkb5w7", "agent_session_id": "b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7847-75b9-895e-14426d7aba3b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.359349+00', 'kube.request', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, NULL, 'prod', 201, '{"name": "asked", "verb": "patch", "agent": "Helper", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "dry_run": true, "audit_id": "01a2cae4-7847-75b9-895e-14426d7aba3b", "resource": "configmaps", "namespace": "ns-o5kkb5w7", "agent_session_id": "b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-77f5-7c9f-a86f-5a98190b58d0', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.266172+00', 'agent.consent', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', '', NULL, '{"name": "Helper", "value": "write", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "account": "ana@acme.example", "ends_at": "2026-12-31T14:58:20.266172Z", "target_id": "a95cb8f3-4106-4665-93d9-8a16b393ea4b"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7835-7a8d-b1f3-6394f44dec96', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.330715+00', 'agent.consent', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', '', NULL, '{"name": "Helper", "value": "ask", "grants": ["9d85e025-f316-4a54-80e9-53bc94fe05a5"], "account": "ana@acme.example", "ends_at": "2026-12-31T14:58:20.330715Z", "target_id": "b9f8c5ba-c4ab-4502-8696-bceb1d1aea7c"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-785c-74e0-87b2-73cc73231db5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.374069+00', 'grant.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', 'edge', NULL, '{"role": "viewer", "account": "ana@acme.example", "ends_at": "2027-01-03T06:58:20.374069Z", "namespace": "default", "target_id": "fc91464a-0603-40c2-865e-a9a34997afdd"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7878-7ad1-a173-dadc1fb183f7', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.397873+00', 'invite.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"group": "leads", "value": "member", "account": "new@acme.example", "target_id": "66fba742-4da8-404a-a429-55aec16abc6f"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7e76-7865-bc96-8ad5462cda5d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.936073+00', 'user.password_link', NULL, 'operator', '', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', '', NULL, '{"account": "ana@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7ea1-7cdb-99c0-01066e266470', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.983483+00', 'token.create', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '254e8f8e-f384-4e48-b625-6bf41f6883f5', '', NULL, '{"account": "bot:ops", "ends_at": "2027-01-30T06:58:21.983483Z", "target_id": "3f1a0da2-a09f-4c88-b292-adf1dac13c9a"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7eab-73a2-aeb5-aadb3a5f56a3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.988225+00', 'document.put', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "runbooks/rollback.md"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7e93-729e-b5a6-e56ccebce0b0', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:21.965505+00', 'account.role', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '254e8f8e-f384-4e48-b625-6bf41f6883f5', '', NULL, '{"value": "admin", "account": "bot:ops"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7fd0-76fd-9148-d0eff0f25165', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:22.274624+00', 'agent.consent', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', NULL, '{"name": "Cursor", "value": "ask", "account": "admin@acme.example", "ends_at": "2026-12-31T10:58:22.274624Z", "target_id": "b17fbb2b-b6ff-4f26-a69b-ad99fb5aae60"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7fed-7601-823f-4fec65fc09e9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:22.311435+00', 'user.login', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', '127.0.0.1', NULL, 'adc78aff-6e56-471e-b7e3-337271c924f0', '', NULL, '{"value": "password", "account": "ana@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-7ffa-7e71-8b79-1205c53eb99b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:22.328501+00', 'user.login', 'abe55fa0-64fe-4cb0-9262-dec67a565eee', 'tia@acme.example', '127.0.0.1', NULL, 'abe55fa0-64fe-4cb0-9262-dec67a565eee', '', NULL, '{"value": "password", "account": "tia@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-802c-7733-bbe8-67fd7d73f6a6', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.370705+00', 'user.factor_add', 'abe55fa0-64fe-4cb0-9262-dec67a565eee', 'tia@acme.example', '127.0.0.1', NULL, 'abe55fa0-64fe-4cb0-9262-dec67a565eee', '', NULL, '{"name": "TOTP", "account": "tia@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-803d-72be-bcd0-2063fe4417b9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.386882+00', 'user.login_failed', NULL, 'anonymous', '127.0.0.1', NULL, NULL, '', NULL, '{}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-804b-733b-85d5-89229eb6f7f2', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.398839+00', 'user.login', 'a16c4800-85c9-4d40-8656-c6bc13aa9884', 'gone@acme.example', '127.0.0.1', NULL, 'a16c4800-85c9-4d40-8656-c6bc13aa9884', '', NULL, '{"value": "password", "account": "gone@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-8056-738f-afa7-bc313a05aa79', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.413356+00', 'account.disable', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, 'a16c4800-85c9-4d40-8656-c6bc13aa9884', '', NULL, '{"account": "gone@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-8062-78ea-9468-caa5ecbf162a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.427975+00', 'sso.save', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, NULL, '', NULL, '{"name": "https://127.0.0.1:43065", "value": "client_id=curfew domains= trust_addresses=false confirm_hours=12 groups_claim= groups="}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-809e-75c5-947b-f930b73c8216', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.482675+00', 'sso.link', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', NULL, '{"name": "https://127.0.0.1:43065", "value": "boss", "account": "admin@acme.example"}', '{}', NULL);
INSERT INTO public.audit_events VALUES ('01a2cae4-80a3-7e33-ad05-1694c1c1e125', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:52.482675+00', 'user.login', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'admin@acme.example', '127.0.0.1', NULL, '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', NULL, '{"value": "sso", "account": "admin@acme.example"}', '{}', NULL);
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 1, 2, '\x', '{01a2cae4-6bb9-7c30-8c75-38dd5a66dcc7,01a2cae4-6bd7-795f-bae3-44513b3ead23}', '\x00000663e88c4479ee82643e70d3cb66d418d9b5153e885ee5e796ca6b1ffd010d4ac3d079f696144000000663e88c44e31538ca0f1c57a2e212eded08b5165915752fb7bdb8ba8ab8230a84d311fa770b5c', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
2
WgN/KM3SFo7CoBSFaLUvOP0iKCxbjoHpM4baqUOX7Us=
seal 1
sealed-at 2026-12-31T06:58:17Z
latest-event 2026-12-31T06:58:17.151253Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2apsUF6BvEJBM7iKites9/hLheKMP1HC3o8N4isa3Y+EQSXBNFyAIg+syryJzIVQ4w/3Q8dF14eXCUxpAEAvgQ4=
');
INSERT INTO public.audit_seals VALUES ('7c478e66-3dec-4796-bff2-9fe6a134886e', 1, 2, '\x', '{01a2cae4-6fe0-76ba-a676-ed968abcbac5,01a2cae4-6fe4-7d08-913e-941352a78f96}', '\x00000663e88c54f5a7fb9f75f17b4026e5f49d0255e03280dfb139384084f40a5955f8a017268efe3400000663e88c550aa04e2c17bc28f0750f7cbbce328909b7a0a7d7281c5202feecc3e7cfc3832e1fc6', 'curfew/7c478e66-3dec-4796-bff2-9fe6a134886e
2
uQGiXGjbxhbCdrqSqomHOWEJ+VjWkh9NmuCwCgOZ3Gg=
seal 1
sealed-at 2026-12-31T06:58:18Z
latest-event 2026-12-31T06:58:18.209952Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/7c478e66-3dec-4796-bff2-9fe6a134886e OV4Wb52OyKN9Zl5FkZkHlKccwz3Rw6casFvG0JzzncHASYPA7pdxm8xsA2IovpAjdTJl6xekPGe5n4wrljajrxSkoAI=
');
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 2, 16, '\x5a037f28cdd2168ec2a0148568b52f38fd22282c5b8e81e93386daa94397ed4b', '{01a2cae4-6fa5-72f5-b8d2-6266812ebb37,01a2cae4-6fba-7dcc-97ef-3a949fe26cb8,01a2cae4-6fcf-7523-b711-312fb056597d,01a2cae4-6fef-7399-8c49-9ddd092e4ca3,01a2cae4-6ff7-7878-b929-b08e3dc6c2c3,01a2cae4-6ffc-7d0e-b16f-d0c3b00b45f1,01a2cae4-7002-717f-b6c2-803260cf8890,01a2cae4-7008-78e5-ac65-8e718583de16,01a2cae4-700f-7265-9fc9-7af73c19144a,01a2cae4-7031-7a8b-bad3-4d8c7d7aa87c,01a2cae4-707b-7679-992e-ccb329c5c976,01a2cae4-70a4-7ac5-97fd-561e7ee528ca,01a2cae4-710e-710f-b432-042d85c9ced2,01a2cae4-7112-772c-bbf1-17d1fdbb187f}', '\x00000663e88c527e888ee18ccdb75008fe33228de3dd970d23a709729ff1c239a102e3d478cab5539800000663e88c545d94c6dabbfb5e824c92d55f0924fd39e16987b0bd958ccf9474dc502a2f4510d7b300000663e88c548f5c0ad5c3d6a6987ab7729fa2b8f54804d21d9c58633280d0e0dfbb386769cb751b00000663e88c5534ab4bdf7eb14e17973a6812b4e0d4e0112c9d679acf7a40a06a7ba48529fb51e73c00000663e88c5555623383c38fb1c96b495e0621999fb34e41fa4713d7fa80088347fe71884bae19a200000663e88c556c34c6ce117f12b7bd2cd50c1cf6e417a13cdb732bb5afd0b6a453552b5a8f665c3000000663e88c55803e2f5507121da33e465f4442718d92273949a19e159bcd601e909e941cf46e749300000663e88c55803e917e689a4f7269946c0ba1a91dea97a229cdd3ca3cf3d1d2805c9ea44cd209c400000663e88c55b730ebf0675f4c1f368c756fec29fe5b5e34cc8774cd6892d60075c9307bc05005d500000663e88c561d9c2bc36a1d7a2001f01086b506b91174ecebf082779120b04a0dd10468f0b83cc100000663e88c56f329479f8192bc67716809c4fc204d5fb695f44a9b26a3b050b0b62eb6718e392d3700000663e88c57a61509ef1d476315997cfeeb1551e26b8da7db7beaf675af0a5ec43f24ca3d6729f900000663e88c583de87435240fc3aaa84e8a882218dcefd6da728cabf5ede13339a21b95d18136929900000663e88c583de875ab8911750123486765c0ed4f181183fe827969eb521f1b6220241e003bc729', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
16
WrR2VmleSRDy5YbDznRfetR5vvNRE1WjjMUuWt3LuVo=
seal 2
sealed-at 2026-12-31T06:58:18Z
latest-event 2026-12-31T06:58:18.419688Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2bh7AVSwXPvTnMN57q0U+sOrmt7kC4M2DP7KxUc5mfVu70BAMovAOzetxgaC+R6hmX4Ga2kGCEcEQhVqgn6OXgI=
');
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 3, 48, '\x5ab47656695e4910f2e586c3ce745f7ad479bef3511355a38cc52e5addcbb95a', '{01a2cae4-72d3-73ea-9026-6bfe1a84bfde,01a2cae4-72d4-7b63-9367-3b37ea3330fc,01a2cae4-72e4-73db-9e49-b19a0172e596,01a2cae4-72eb-7603-a964-372b8699c4df,01a2cae4-72f7-7e0d-8028-6a28b5823315,01a2cae4-72fa-7038-aaa2-70412b81ed00,01a2cae4-72fa-7e6f-8d30-02bddee47542,01a2cae4-72fb-7a66-9e8f-7403c45f717e,01a2cae4-7300-7c7a-93bb-fb5a86a448fd,01a2cae4-7302-7dc5-b553-e154e94c03b9,01a2cae4-7307-7b7d-9ba9-5d5ed5378556,01a2cae4-730d-712b-b120-37faf35612cf,01a2cae4-7312-70ce-b32d-bb2f404cfba5,01a2cae4-731c-7d5a-a4e5-4f4c983ff6a6,01a2cae4-74b4-7a96-84e1-c67d6928d6e2,01a2cae4-74d6-7c70-a032-3d35a792d3a9,01a2cae4-74dc-7bd0-82e7-98eded705306,01a2cae4-74df-7cb8-b0d1-9c96dc13693b,01a2cae4-754c-7325-bb3e-0bb1720e2e1c,01a2cae4-75a9-7220-8d5c-472822f3f8e3,01a2cae4-75ba-77e9-ba6d-a77f8682cad5,01a2cae4-75be-7171-b246-8ddc144ff8a5,01a2cae4-75c7-7513-b145-a137a2cdec4c,01a2cae4-75e9-7a0f-9194-81eae9a05a03,01a2cae4-760e-75b2-80d3-d428e2fce26d,01a2cae4-7627-7a66-8d3b-27299553bcad,01a2cae4-7642-72bd-b628-91702a121da3,01a2cae4-764b-7436-8b0b-25cf099a4a9f,01a2cae4-766e-7cb1-bb11-6a72e56e16ab,01a2cae4-767f-7ea7-ae58-f2f00d420ab9,01a2cae4-7681-7376-b58f-f0c88e487ae6,01a2cae4-76a3-749a-9db2-29f5004af9bd}', '\x00000663e88c605a933833012aa94bcf94f92e2787b4ea24d0cb161e0c79f7545241ff5826294898e300000663e88c605a93725ba9b82579fd2d53866cde874a9a36ce9be49ad609a8cec78e5ba2ae05062900000663e88c605a9321fc3567d0412f4111af24f94b7dd8539041a9e79ddb3259e537bc00c82228ee00000663e88c605a934ae32da7d109151637deaf615497c9832319104948a35d84a0d41d8781828e1c00000663e88c605a937133c6dd105385379861f0600b0165c2e648ea56c36c7b201546f1d9b0dd455000000663e88c605a93138808cb28f4e724beda6630d82005c6dbe654a4c9ad630694cfdcb3d5b3be4400000663e88c605a93de82662073f741cc53ae01ed5de7b4690d89ce90f1870901f32dfb03ccbe6a6b00000663e88c605a93e96752fa765863af1bb074ef8f7dee60dfdf9084bfe9a115f7e8ab3b8c985e1400000663e88c605a93ce10301ec600b05c98b20a5d3813e1d91f586551a32c1691c5594a3a349a439a00000663e88c605a935a9cf9375dd7f0f7d6801782b9db6033a4d75d6e4685f8a8071e4b5f3c00fdee00000663e88c605a93795e1ca70eb25542551e298e69a6e60dda24feb9edcde92cc758d7713657e9db00000663e88c605a934c7912dd5ca4b4508ad0988e938599bf4aea0cc63dfa78c20d603fc8c14319fe00000663e88c605a934636507cf785e0d4337952b71042a1a586f84f95b7af8ff0110109503277570300000663e88c605a931a9853390e136351b3cbf28781f8f5e9ca03e3b03e685bce8c304068acb340a600000663e88c67bafd7d07a0fcda72a0ab00813788575e9112d97bd69861c89d2caad1fe30c48e6ecb00000663e88c67ea499b0a3eb8e61c45af0e023666f993dc2cab49f1c3c0533c42305300c34cc90a2a00000663e88c67ea49d4a8caa29a5a2333504c9ad8d0ab57f42984a10925596f0e6c8e00dc673937ab00000663e88c67ea498bce4cf30a349eb5b9e93b736b9d1d65e0bd2167bfc7b836ee4edf101fd6d0e200000663e88c69689a9a8287d8a6f99d53b8f70b3c583a127f2ff8c8637f48634f7b531048b4954a2000000663e88c6ac49611e14c6189d3a81cd2356a54f5b0fb9e03296faf9c5579b42d02d34406fe09bf00000663e88c6ac496a86ffd6e6be14d7225b80b432758a900a1dfe66cd4ee4c7b9c0e86e1d270146300000663e88c6ac496d2b857205651a40ac96ea69b2f59d4361498161b77895e9bfb0ccf3d951a897800000663e88c6ac496bf6d2896e6ddd54e8306bac408f256de6e894af09d8979dca065c7180bc6199c00000663e88c6c7b137f976cbb0a6fa945ef018d3580db34a1378b2b8d6fbc03aae7da7c2390bf7fa400000663e88c6d17a189eb140370be788e33ad69d4495e8c8354140a8ecd9db7d368cafbf5019d844800000663e88c6d7bfbfbeb9c8b1ac63ebd825943942d1ddf9631cce513ee6c82cdcee507202a6207b600000663e88c6de1dd55f734fa555e3104a5f305cbbe38a48f063af5caeb982a52010ad346173eaa4f00000663e88c6e0692b689962cba1ee1c08cd240d133eae0b2ee08f5f195713992d4a242519826169b00000663e88c6e96b2f2cde8943c09e6016e42a6f4130854a236155d9a8db29d3245bedb88330553cf00000663e88c6ec6bab76d8b75a3f9344a20ca0b1113e172c5116ec42532290901d4a1288aae546d0e00000663e88c6ec6ba4822178a77ae46d2bc7a4b9b1068108bbf28a5c8be013833e7b096bad824385801000663e88c6f6dc3f171ab524354381a3e6d7a48a7c7bdab2813cc811ce8403494d1f748f5eee028', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
48
AZLdIsXpulVMLm/Vk0CKyDmYvuSzFAkbeLuOgssfsdI=
seal 3
sealed-at 2026-12-31T06:58:20Z
latest-event 2026-12-31T06:58:19.939267Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2fMcndY8R/FeXFeCpzzAsu/7tH9lgmcizx/GugjI72xO9iDttDGB3McuIl9WlFEQ2z2RV3Hi/NBTOlo6cnedHg4=
');
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 4, 65, '\x0192dd22c5e9ba554c2e6fd593408ac83998bee4b314091b78bb8e82cb1fb1d2', '{01a2cae4-7739-7ae8-8976-d32ff1968782,01a2cae4-7744-7907-98a7-1ecd90849eba,01a2cae4-7755-7a71-b1e6-6c9fb666528e,01a2cae4-7766-719d-b87a-1d24fb933a9a,01a2cae4-77a2-783f-a0f6-606fe4570f7a,01a2cae4-77b3-71f0-bf36-cd8e1d4d5a65,01a2cae4-77f5-7c9f-a86f-5a98190b58d0,01a2cae4-7808-737c-afb5-ccbfbbb08ff1,01a2cae4-780b-74fc-ba6b-7af575d9fc3c,01a2cae4-780e-76e6-b2cf-db3364a9b39b,01a2cae4-7816-799f-b4bc-96eb9ac33e97,01a2cae4-781d-77cc-8b80-50a00407d4ad,01a2cae4-7835-7a8d-b1f3-6394f44dec96,01a2cae4-7844-7a44-8a76-293100930d24,01a2cae4-7847-75b9-895e-14426d7aba3b,01a2cae4-785c-74e0-87b2-73cc73231db5,01a2cae4-7878-7ad1-a173-dadc1fb183f7}', '\x01000663e88c71b964c2d418380d998019697483b89e6a5eb09be2ef0ad558cdecefaf5f95233bef2b01000663e88c71e3dde1addde25716b35190ca575ca7daaf85578d9e2ce23f9ced1d266d530db0765001000663e88c7226a3b764412767667c1506986418860cb3495da7045508cf7e80b07b1d2aed1777f501000663e88c7266c7a5abe82dfb91cf8be5f235e4051d02cb76348b1506e3bb8d2792fee38bfe8b5000000663e88c7352e4d8ae6f09bd14c79f6adeb7877d033db889fd5d4da16ca853ba7352454be6d8a301000663e88c7393a4641c3642b925ec327ebccb6b632cfbf6868d8b712aed340ee7369757ef09d98200000663e88c746abcb0a625ee41c0ee2fdba50868f338fd89d5b71e33b2f0ad1f943ce6bc5a664d8f01000663e88c74e0159fcfda691beefbafe72931db3fe393ba60526b23c708e5dba1a4022e1b6278a801000663e88c74ebd2ad076e008422acd512c0f5ce01866406135e0b2503ae4c5574f7bcc2cdab832c01000663e88c74f863daccaf59e076832b09b6fb1b5ce72cd4465b76d391faa28dcf947de6aef1172701000663e88c75184803164f77e85039a193f697962029ee11de56753a4a05ca8eb08750851329913a01000663e88c75332fd6c914526d1fddca568fb7d5ea8fedd297d4ff57f1bb42b27800480f57beae0400000663e88c7566db979a983930f980f6d2bcc65d759becafc53d5eb2a2ea4d8d9335cc707175cfc001000663e88c75cc24540a7411948c242aa73b28f9a17bacba006808e8fe5726226f75a6ff771a95cd01000663e88c75d6b54d0f098c911057bf6d60d5081e538b4aad7fc9e2b0f356daf3fb5d6013b7f48f00000663e88c7610355436ac59f49c2a8b4f080ceeda9797c74554b6978506feb7c8099feac8e0d65c00000663e88c766d314d1c527eb5ee44ee4b6a9af4f87be44967e28adf64fc7d4ceb873ec386b56beb', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
65
J0wyq7VcjnOQALtPaqlOl1A2oXI+cq30LNs/XT4KOKU=
seal 4
sealed-at 2026-12-31T06:58:21Z
latest-event 2026-12-31T06:58:20.397873Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2aW2L5EWAM/lPAOGbxHAuY1rBTlTtnNl87JS+A/9buH6Ep63iZEje2MBm5UwCyEce2Vvonv39kSYE4KuVDrWygc=
');
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 5, 70, '\x274c32abb55c8e739000bb4f6aa94e975036a1723e72adf42cdb3f5d3e0a38a5', '{01a2cae4-7e76-7865-bc96-8ad5462cda5d,01a2cae4-7e89-787e-b671-aec7e331002f,01a2cae4-7e93-729e-b5a6-e56ccebce0b0,01a2cae4-7ea1-7cdb-99c0-01066e266470,01a2cae4-7eab-73a2-aeb5-aadb3a5f56a3}', '\x00000663e88c8de5c91792928121c0bd802f09fc7790989fd6d420d90cb0c2b7c343f779d6abb9477300000663e88c8e435808938f65957d220264c6a91ed9d9216b0b1994883e92be7c45155614cc0da10e00000663e88c8e58c1d2827bc3db12db7797605fb8e6b036aba8f7ebc098b0275f4fce90dec6b03b0200000663e88c8e9efb726154239d7d9d61477b69d5b4ca9e2034a7dd385f033098fbb8e908f0a11a5f00000663e88c8eb1816bc3648034d1754c7b25c3100713a65fbc4d8614c86d94990612e2c805ca893c', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
70
Sn5KvNOxlf9KE+JQU/fIOH754n2R9WvLdYRgycXUvRw=
seal 5
sealed-at 2026-12-31T06:58:22Z
latest-event 2026-12-31T06:58:21.988225Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2SO0HJRSurXEtZ1dWntGzzjkF5o5F+2CjiekJdKAVNa79xb/1Nx3II61QoL2lAlbD30QDH3zRHZEvBSTXdsPego=
');
INSERT INTO public.audit_seals VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 6, 82, '\x4a7e4abcd3b195ff4a13e25053f7c8387ef9e27d91f56bcb758460c9c5d4bd1c', '{01a2cae4-7f13-77cb-abab-539cb97b8d95,01a2cae4-7f16-7cba-b73e-c8012e4a1233,01a2cae4-7fd0-76fd-9148-d0eff0f25165,01a2cae4-7fed-7601-823f-4fec65fc09e9,01a2cae4-7ffa-7e71-8b79-1205c53eb99b,01a2cae4-802c-7733-bbe8-67fd7d73f6a6,01a2cae4-803d-72be-bcd0-2063fe4417b9,01a2cae4-804b-733b-85d5-89229eb6f7f2,01a2cae4-8056-738f-afa7-bc313a05aa79,01a2cae4-8062-78ea-9468-caa5ecbf162a,01a2cae4-809e-75c5-947b-f930b73c8216,01a2cae4-80a3-7e33-ad05-1694c1c1e125}', '\x00000663e88c8edd913128106316c6f8857dd1bdbc3d597e21f20b6bf5ce2988af21bd228c8762ce9200000663e88c906d4ee82e8137f52a99e12f1e3e75cc9f0d4c80205b596f7e136ecebcd91b9db929bd00000663e88c931040355a84a62020caef21474acee36734e05d6d475cde75c6b7eab10262263d445300000663e88c93a00b2373008d4b1818bff3150cd57535baa7a75aa03e50f2de5a192b66cb44497f5a00000663e88c93e2b524fd9844161ccb15710405412b06fa8168926aa8f5cce8666067b25f247a72dc00000663e88e5e4b11aa4948b5598e9662dc3b92896eb32f1a502c4ec2f7468f66b375759f539a79e100000663e88e5e8a428fe5d0217aa05d25906e443b792cc01693034ed035d8d28e652a26ce1642c4df00000663e88e5eb8f7341560de7c4ba5b1614f2661f408e6c8cb902d06cf7d5c12a2adab6a5634f39f00000663e88e5ef1acb1e6547704b0ad66c04b1f59b54c5e906fc817df01c0c7b998d9d84294e176b700000663e88e5f2ac7ba4ca187752a5aef963be05b2decd4caa2dfe93665df89ceead09ed7488f7f9d00000663e88e60007320a193778de523e912578642d72185c4aacc2a0c18d57b6314ddc58241cfa8f900000663e88e600073d4f9a1de1c01a01f91f7fd941f182645316f022761a500b2c0bf574cddbc99a6', 'curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb
82
vGeDWfun8pYPi7y1QLpvLAbWtDKmDgiKKq0Ecfe5Glo=
seal 6
sealed-at 2026-12-31T06:58:53Z
latest-event 2026-12-31T06:58:52.482675Z
events-from 0001-01-01T00:00:00Z
recordings-from 0001-01-01T00:00:00Z

— curfew/f0bf2207-750e-4dbb-a6b9-e2654c024ebb RN8H2a9PsOnvVowwRhys/sQdU3aPtDaqgyk3/DCcaPw2EqGktLTQ53ONcVa0e71pIZV08P95QTZN904J0QEgkg5m8gE=
');
INSERT INTO public.audit_sinks VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6ee0ccff-f78a-4b7f-bfee-4ac43ac59d99', '\x78f007e34bdaae193f4eee373459c1a929993df85ba5a956a9e581d50b7425e5ae5b2d7c3dd6d96a4c7e0db5bb1f4eb1c0e51b433e7f4ff8a862b6a2aa9b8fe799ad1300af784d2240d046c51d47677fdeec35d0a6b00a52376feab664ed83af0827f0ea088e2e444d5a3400448308d69fc09bca2d6e787b8018e3a042200d24c1cadda93116ef27f7bbf829', '127.0.0.1:43691', 82, '2026-12-31 06:58:23.984403+00', '2026-12-31 06:58:53.984041+00', '', NULL);
INSERT INTO public.authenticators VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x78f007e3245353a1a1fb113e44b2ce7e78ab9dfd075fd624af64beb460b5e734885fc75479ef5b30f5943b020dddfcd3870d1307e48cd8ea7bee53432173f07b1bb637e9d432d37885c4bf3c5cf2f9b462ad5cc38467ede0b043af6fcfe64189', NULL, 59956677);
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bab-7632-815b-852b513b535f', 'payments-*', '', '', '170737ff-eb72-4a68-833b-3f62de80b75d', '{payments-api}');
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'payments-api', '', '', '51f98552-2266-4077-b66c-7a9f88d8f76b', '{}');
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb1-7c37-b57c-6e8a66791521', 'default', '', '', 'caea7e48-6129-4d3e-ad2d-380cdc08359e', '{}');
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb2-79bf-8cf4-9f8c07df54b4', '*', '', '', 'e9edc659-8593-4cb8-967f-2a7b30e9f803', '{}');
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'ns-o5kkb5w7', '', '', '47600fc1-e350-41b9-8059-d11b7e61c20f', '{}');
INSERT INTO public.bindings VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6b673c1a-5f4f-4518-b95e-db77f17b986b', '01a2cae4-6bab-7632-815b-852b513b535f', 'default', '', '', '291ab048-1212-492a-b9a4-0d23ef954bbe', '{}');
INSERT INTO public.clusters VALUES ('6b673c1a-5f4f-4518-b95e-db77f17b986b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'edge', '', '', '\x', 1, NULL, 'curfew-system', false, 'v1.34.3', '{curfew-system,default,kube-node-lease,kube-public,kube-system,ns-o5kkb5w7}', '', '', '2026-12-31 06:58:18.419688+00', '2026-12-31 06:58:18.380821+00', NULL, '09a9f31a-a19c-40d7-8fa6-b8b6baf747dc', false, '\xef8134861ec3580f4e4767af2d17c71969ed05096969b32da373c2d72327b966', NULL, NULL, '', '{"roles": null, "deny_namespaces": null, "cluster_wide_roles": null}', NULL, false, NULL, '{"env": "edge"}', NULL);
INSERT INTO public.clusters VALUES ('1138d347-ada2-4920-90fc-b71a2a8ce177', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'prod', 'https://127.0.0.1:38391', 'throwaway', '\x78f007e387c752a7a757e0518753527b69b91466bc68bf30c54561e1c02a5a319d2e5b05041e59b4701a293d8ed3f6ec75ce302ec91f1e9d159bb84a794d3332d5bd017535f9838e9d3446205956aaba8a39ab2a45c49c2f23b59cd0bfd089feb76828cef2d22e57b22ac69d7384ceeb19c877c44333a9601f4baa17c8c2d024248ceddd117a2e981af2cb3e1a4a20e92f3caf6294205db3f156d86c1a31a5831252d7032b2927ca9dd54a9475fcb9e2865410c69406d3f5c3c28a3e46cc6fd45a8ff521e3cd9315dc4aba8bbde7e630902b1677ab79927f5ef686de76b5f092e8f3f05654701eafe4b9313730e7d99c806e98c5eb9b39a1548f5eceb87d209b1bbff300bf856150535399fcf6be613dde4b3a59cc7e45f170f24d73f6ed9d51e7f5b6879cb4a035fa6cfbc6b135b36b7cab505729a5d054e3809cb233700c79cf117e0b5043eab7a4ceb9e3476949a00990f5a1a35193001c1a57a35194a62fdd30fb41e067a617dc823c1b0ccb342ee9107e082d052f8f1edf5bc6a27bccd9caa501a90f5dc500f2163f26571114711cb803c9f7d8a14efa6244db75c50a82c8a315cadf3ec9052b5ef047ff3cbe6709ed8ecd682b5ee0792d0b5dd7ab5f3484dbdfea4eeb3c881b68e27381239a2244fb60fe78df64d4015334653c0ea18c55308d1aa66a0e5e96fe5b32f7b2f82df6f0ac200273f6e679ae530602e9e63798f62e0ec0f435bee13c25e76601576ff5f63917e3a8a74a0be2792f7b89a59ae2756a31a339b899fa3a10d9b65a34c4e93f8c933584797cde4a5931105cdc288057abf4c52f12abbc7072a861a0ffc55a34063b344d4d06e8c079fc5d5c45122641702a87bc9740d7f3b9f38ebbdd60e38d37f8b1acd47b9cf293b64c1c4d5bcdc3accf2d82a89d69ad2071b60cfbb7b9afb68e1169b9bfb117a9431f0bf57a9351c9b396506b60cea1e2eb540a58eec609f2f916dbbc144abf5c35bb3861fc826dfc76f6141e0c1750f956e2826d26981cc67cd5d40f3d9a0d096cda8dfb94c981794876bc9127ac95c6475c0c93a40d7feff85cca043531d6a9066bac2e64305231a1347176f67b975137ede1d5829f2c50c70ca740dda90a812397230dadd9b57a5adc3c590e4ebc297751d78b78764bbfdf224f6355c9710319d05b3ff389408b4c6ccae8222c67013180b191710b00bd1a6335dd41e9f214e4c1cdaa2fc4ee43217cece83ef284f571ae0f0ea793c07bd12ffbe0ab269ae43e9b9dad1ac5bd2eb9bfab0e502664f37409b9cbf9ad560a2aa28540f8d81319ab57a6b7c8a32c2a56907b1ca858eb11cd3d6b22d6f3584c0ecb20461d2cf2bdf3b877b5a6dd05fa017f0aec74a0eca3bc6a5807a7cf4de37cca4a6c96475cf0b0e83cbef65bf71f0fafd4c2232e4e6a48739371c39f14973320ecab81bae55797381c0186ae660645ec0ec3da5f8ce5892bd1f2df4cc0ff9b01bac5379fad41833e5179c4cc32d9d00346078ee9cbbf384e2bb37da51f8ac83d7946f720d0f6261ac8f2c12c30e7952a2e2c8bf5079dca3316691d8c9c5ceb1698216a3bf6395f5cdfc8d78fd219f15e37078fa6640d204dbd58cc074f1c734a2f61e4afebbb3e89878194e612bdac0cc56142b27e1ef5069db933329678c62553c2f4da11d21efd517f419a67535ef99b0519cb887287c6669d21e285da89ff1ed668485cddca70a28f906ebbaba34c0b01c4eb36438d38b0ef71439c34cedbd4d4e62b5632630f7c07e3293d86e9e4a0c90e3f1d4eb4bff62e36b82e279394d731cdfaf153cb6e3df33995c273c33b39eec7dfcb3a641baddc5a3a5bd3fca9739255fa53604bf360760801d0d5bf7af50f85879f77f78463d1be41f4b9e204ccf868141fc53eb117f8dd1c36401864c8713c78f05bf59dbc06f5108015d3f23be574010742bc639539ae82deea11de5f8ec5cc18cc6bb2e44554a248274fed454cb83d3c73419c26773de1e7a6129c5a09fcdaa03e2b6721f008b3dfbc320b1c761b88a641f16b7335e9faff160c0997be6bfd0905865322974a9770a8dded355d85c0f95a8692f4f55fed9d4368be34135662aef4a4e14a8fa81dc44d52947e9b5ead201cbd3186a3d80aa2c73f17f79ec1e152c3bfdd8e9b3106befa683a30f3b619a4959c9196fcca2bca8d6b32fd01561c1b2495e61af35ede7b684208291e73163eb7ff9c37ccd46a8cef66517466b89498e213a2e48c7ec83271055b6fefe25d7ca8c22d38d710361dc71135c6da6403d86a9febb3a9fda5bfe44d5e26ef704e4dbbf85f4a2b3dccf9ff717601bbb8541d2eb551f0ca089f8263c02800e82c3e28317e06f1611491622e97c3393f4106a69755addbbe55070c406a70d79cd6fc95928976f77c7423bd6c2f4d0d1ab8a53009d8da152baad435636d1cc498aba46ab06187d4a9cafabb65dcbfca2d524bed650841ab17a4fc21f1231129934f466d6f4f3b4dc498fa6e456790be4a13918b72944ebd2cad1089e3ec4922bfbf96600c3b214e08f09404f4e6eba52026926791e0c53ccb12e15cc32fb0f6d3055b27492132cde2cebe2c0e327fadce6f7b6154b1f11a9337f210817bdf510995a93bc7f7fe0af1d69a6a89bb052450dfe440f38d2175d33a92f13acf2dc072d2628689870f7f6f2b079f2f47ab51cd8300dbc229b8f447bca3ab4c7878761e4f55ce422c98760866157ec51f20b947da2da745cd2941336e0191e74d05c32fe1e65cb0', 1, NULL, 'curfew-system', false, 'v1.34.3', '{curfew-system,default,kube-node-lease,kube-public,kube-system,ns-o5kkb5w7,payments-api}', '', '', '2026-12-31 06:58:19.845509+00', '2026-12-31 06:58:18.043016+00', NULL, '09a9f31a-a19c-40d7-8fa6-b8b6baf747dc', false, NULL, NULL, NULL, '', NULL, NULL, false, NULL, '{"env": "prod"}', '{kube-*,vault}');
INSERT INTO public.connectors VALUES ('b4126d2b-eae2-41f5-b5a8-9250e742c479', '6b673c1a-5f4f-4518-b95e-db77f17b986b', '127.0.0.1:43115', '0.0.0-dev', '127.0.0.1', '{"roles": null, "deny_namespaces": null, "cluster_wide_roles": null}', '2026-12-31 06:58:18.419687+00', '2026-12-31 06:58:29.885251+00', false);
INSERT INTO public.document_pieces VALUES ('01a2cae4-7ea8-7158-b9d2-f5eed97e340e', 0, '\x2320526f6c6c6261636b0a0a546f20756e646f20612072656c656173652c2072756e2068656c6d20726f6c6c6261636b2e0a');
INSERT INTO public.documents VALUES ('01a2cae4-7ea8-7158-b9d2-f5eed97e340e', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, 'runbooks/rollback.md', 'markdown', 'Rollback', '\xad69955f10c91113cef3e56c15c3df94ea23140e3243f5f244746f2f60f84f08', 50, 1, 1, '', '2026-12-31 06:58:21.988225+00', false, 2, '{}');
INSERT INTO public.emails VALUES ('b5dcd993-d33f-4451-b528-3fef0a0dc6df', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'retention_lowered', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:18.27637+00', '2026-12-31 06:58:48.27637+00', '2026-12-31 06:58:18.27637+00', NULL, 'curfew/93021fcc-f33d-4cc2-b1f1-217b6b0101ed', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('d4a5715c-fc5e-4ff7-a50c-b338734864ca', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'retention_lowered', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', NULL, NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:18.275563+00', '2026-12-31 06:58:48.275563+00', '2026-12-31 06:58:18.275563+00', NULL, 'curfew/36feba41-95e6-48ac-8230-97ce5d6e21a6', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('b2677625-840c-48b9-af1d-82cd6a58e35f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'retention_lowered', '1f734db3-3227-4e73-96f1-21b63d377f16', NULL, NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:18.276447+00', '2026-12-31 06:58:48.276447+00', '2026-12-31 06:58:18.276447+00', NULL, 'curfew/0a405481-5889-41b3-b903-1b80e6572000', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('a613281b-11b4-414c-aee8-1c2e87b60fea', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'request_waiting', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '271ad67d-e95f-4ceb-a4f3-84205bf175b3', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:19.628177+00', '2026-12-31 06:58:49.628177+00', '2026-12-31 06:58:19.628177+00', NULL, 'curfew/80343468-4ce0-4453-a562-54796e379db7', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('14b4b54b-8100-48eb-9d81-5baa65554b0d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'invitation', NULL, '66fba742-4da8-404a-a429-55aec16abc6f', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:20.410995+00', '2026-12-31 06:58:50.410995+00', '2026-12-31 06:58:20.410995+00', NULL, 'curfew/5573b7b2-c262-4fcf-893a-654fe5a0aeeb', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('ea303461-e7d0-4a9b-98d5-b1f276539c63', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'alert', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '01a2cae4-760d-72e4-ae49-e7ab4b581890', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:20.984275+00', '2026-12-31 06:58:50.984275+00', '2026-12-31 06:58:20.984275+00', NULL, 'curfew/ab5a9807-5122-4020-8326-b86d060a3e15', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('7c2290f5-6fef-46b0-b639-9937ecfcc618', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'alert', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '01a2cae4-75c7-7513-b145-a137a2cdec4c', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:21.232821+00', '2026-12-31 06:58:51.232821+00', '2026-12-31 06:58:21.232821+00', NULL, 'curfew/728823bd-8181-4aab-87f1-427f7b44400b', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('9eb2e06f-0622-4dea-a908-acf31018950a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'alert', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '01a2cae4-75c7-7513-b145-a137a2cdec4c', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:21.232886+00', '2026-12-31 06:58:51.232886+00', '2026-12-31 06:58:21.232886+00', NULL, 'curfew/498721f8-c988-44fb-b45f-429012e397d9', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('a2f05efc-cc07-4395-9cd4-8ec33539f734', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'alert', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '01a2cae4-7ea0-7797-b222-8174625c7dc8', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:53.01294+00', '2026-12-31 06:59:23.01294+00', '2026-12-31 06:58:53.01294+00', NULL, 'curfew/9cf57afb-864d-447a-b000-9021264cfe0d', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emails VALUES ('63f8e17a-0178-4d2c-953b-31d36d787930', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'alert', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '01a2cae4-7e90-70c5-9570-82e4495a5f6e', NULL, NULL, NULL, NULL, NULL, 'sent', 1, 1, '2026-12-31 06:58:53.282797+00', '2026-12-31 06:59:23.282797+00', '2026-12-31 06:58:53.282797+00', NULL, 'curfew/9a454137-d6bf-4c0c-a28b-a1f6661347e0', '\x1960d6f88d517d39', NULL, '', '', NULL, NULL);
INSERT INTO public.emergencies VALUES ('01a2cae4-75c7-7513-b145-a137a2cdec4c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8474c7ca-3564-4b7e-82b9-e2969fb4fc85', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '2026-12-31 07:28:19.633814+00', NULL, '', '');
INSERT INTO public.endpoint_calls VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'd3b8ef92-6342-4f20-8652-a580dda3ecec', '2026-12-31 06:58:22.262198+00', 160, 2, 13, false);
INSERT INTO public.endpoint_months VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-01 00:00:00+00', 1);
INSERT INTO public.endpoint_quotas VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 1000);
INSERT INTO public.endpoints VALUES ('d3b8ef92-6342-4f20-8652-a580dda3ecec', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'docs', '', 'kva_d938', '\x451de178', '$2a$10$GO7MidygEez8/yrU6YogqeU9u9/hP96tMS5ONsBhIrN77GTn9dooO', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'active', 1, '2026-12-31 06:58:22.262198+00', '2026-12-31 06:58:21.999505+00');
INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-31 06:58:16.269242');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-31 06:58:16.279242');
INSERT INTO public.goose_db_version VALUES (3, 2, true, '2026-12-31 06:58:16.410504');
INSERT INTO public.goose_db_version VALUES (4, 3, true, '2026-12-31 06:58:16.412273');
INSERT INTO public.goose_db_version VALUES (5, 4, true, '2026-12-31 06:58:16.467494');
INSERT INTO public.goose_db_version VALUES (6, 5, true, '2026-12-31 06:58:16.475101');
INSERT INTO public.goose_db_version VALUES (7, 20, true, '2026-12-31 06:58:16.49175');
INSERT INTO public.goose_db_version VALUES (8, 21, true, '2026-12-31 06:58:16.51246');
INSERT INTO public.goose_db_version VALUES (9, 30, true, '2026-12-31 06:58:16.519158');
INSERT INTO public.goose_db_version VALUES (10, 40, true, '2026-12-31 06:58:16.537428');
INSERT INTO public.goose_db_version VALUES (11, 50, true, '2026-12-31 06:58:16.550848');
INSERT INTO public.goose_db_version VALUES (12, 51, true, '2026-12-31 06:58:16.55146');
INSERT INTO public.goose_db_version VALUES (13, 52, true, '2026-12-31 06:58:16.555357');
INSERT INTO public.goose_db_version VALUES (14, 70, true, '2026-12-31 06:58:16.562108');
INSERT INTO public.goose_db_version VALUES (15, 100, true, '2026-12-31 06:58:16.563368');
INSERT INTO public.goose_db_version VALUES (16, 101, true, '2026-12-31 06:58:16.5741');
INSERT INTO public.goose_db_version VALUES (17, 102, true, '2026-12-31 06:58:16.57601');
INSERT INTO public.goose_db_version VALUES (18, 110, true, '2026-12-31 06:58:16.578243');
INSERT INTO public.goose_db_version VALUES (19, 130, true, '2026-12-31 06:58:16.601594');
INSERT INTO public.goose_db_version VALUES (20, 131, true, '2026-12-31 06:58:16.602924');
INSERT INTO public.goose_db_version VALUES (21, 180, true, '2026-12-31 06:58:16.61989');
INSERT INTO public.goose_db_version VALUES (22, 190, true, '2026-12-31 06:58:16.624217');
INSERT INTO public.goose_db_version VALUES (23, 191, true, '2026-12-31 06:58:16.688784');
INSERT INTO public.goose_db_version VALUES (24, 192, true, '2026-12-31 06:58:16.690978');
INSERT INTO public.goose_db_version VALUES (25, 200, true, '2026-12-31 06:58:16.692989');
INSERT INTO public.goose_db_version VALUES (26, 201, true, '2026-12-31 06:58:16.697941');
INSERT INTO public.goose_db_version VALUES (27, 210, true, '2026-12-31 06:58:16.7038');
INSERT INTO public.goose_db_version VALUES (28, 220, true, '2026-12-31 06:58:16.706677');
INSERT INTO public.goose_db_version VALUES (29, 230, true, '2026-12-31 06:58:16.72098');
INSERT INTO public.grant_changes VALUES ('01a2cae4-731c-71f9-8f36-6274d0adec04', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1a01a5c3-4326-40a9-9b20-cfed13ca84e3', '2026-12-31 06:58:18.951315+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', NULL);
INSERT INTO public.grant_changes VALUES ('01a2cae4-74db-7cbc-957e-639647bdde6d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6fa6ecac-4b81-4d34-af84-8882e7e35bfc', '2026-12-31 06:58:19.446857+00', NULL, 'created', '2026-12-31 07:58:19.446857+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-75b7-74a9-92fb-f8327752f80b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8474c7ca-3564-4b7e-82b9-e2969fb4fc85', '2026-12-31 06:58:19.633814+00', NULL, 'created', '2026-12-31 07:28:19.633814+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-75e8-7dd7-ba65-a6f7d1a5921d', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '56315b39-178e-4488-8c66-09ec59ea134b', '2026-12-31 06:58:19.746067+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', '2027-01-03 08:58:19+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-760e-70a4-a1e1-f28eff51c3aa', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'd357a19b-d123-4b8e-a528-95e720123f75', '2026-12-31 06:58:19.786145+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', NULL);
INSERT INTO public.grant_changes VALUES ('01a2cae4-7627-7565-bd30-1eb831be32e6', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8216a83d-ea79-417a-8fbd-d84fc1fb1f1b', '2026-12-31 06:58:19.811835+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', '2026-12-31 07:58:19.811835+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-763f-7e14-85cd-dbb1c3fb10dc', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8216a83d-ea79-417a-8fbd-d84fc1fb1f1b', '2026-12-31 06:58:19.837917+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'revoked', '2026-12-31 07:58:19.811835+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-764a-7b14-8e6c-9c321055973b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:19.847314+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', '2026-12-31 14:58:19.847314+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-766e-75a6-9a09-97bb3f1b4283', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:19.88421+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'moved', '2026-12-31 15:58:19.847314+00');
INSERT INTO public.grant_changes VALUES ('01a2cae4-785c-7201-9152-88a25c5de2ef', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'fc91464a-0603-40c2-865e-a9a34997afdd', '2026-12-31 06:58:20.374069+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'created', '2027-01-03 06:58:20.374069+00');
INSERT INTO public.grant_clusters VALUES ('9dfb6a7c-6d23-47a6-a44e-bdc03245149a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1a01a5c3-4326-40a9-9b20-cfed13ca84e3', '1138d347-ada2-4920-90fc-b71a2a8ce177', '2026-12-31 06:58:18.951315+00', NULL);
INSERT INTO public.grant_events VALUES ('1a01a5c3-4326-40a9-9b20-cfed13ca84e3', '2026-12-31 06:58:18.951315+00', '01a2cae4-731c-7d5a-a4e5-4f4c983ff6a6', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('6fa6ecac-4b81-4d34-af84-8882e7e35bfc', '2026-12-31 06:58:19.446857+00', '01a2cae4-74dc-7bd0-82e7-98eded705306', '00000000-0000-0000-0000-000000000000', '', false);
INSERT INTO public.grant_events VALUES ('8474c7ca-3564-4b7e-82b9-e2969fb4fc85', '2026-12-31 06:58:19.633814+00', '01a2cae4-75ba-77e9-ba6d-a77f8682cad5', '00000000-0000-0000-0000-000000000000', '', false);
INSERT INTO public.grant_events VALUES ('56315b39-178e-4488-8c66-09ec59ea134b', '2026-12-31 06:58:19.746067+00', '01a2cae4-75e9-7a0f-9194-81eae9a05a03', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('d357a19b-d123-4b8e-a528-95e720123f75', '2026-12-31 06:58:19.786145+00', '01a2cae4-760e-75b2-80d3-d428e2fce26d', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('8216a83d-ea79-417a-8fbd-d84fc1fb1f1b', '2026-12-31 06:58:19.811835+00', '01a2cae4-7627-7a66-8d3b-27299553bcad', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('8216a83d-ea79-417a-8fbd-d84fc1fb1f1b', '2026-12-31 06:58:19.837917+00', '01a2cae4-7642-72bd-b628-91702a121da3', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:19.847314+00', '01a2cae4-764b-7436-8b0b-25cf099a4a9f', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:19.88421+00', '01a2cae4-766e-7cb1-bb11-6a72e56e16ab', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:19.939267+00', '01a2cae4-76a3-749a-9db2-29f5004af9bd', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.117667+00', '01a2cae4-7755-7a71-b1e6-6c9fb666528e', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.134087+00', '01a2cae4-7766-719d-b87a-1d24fb933a9a', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'shell', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.194532+00', '01a2cae4-77a2-783f-a0f6-606fe4570f7a', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.211108+00', '01a2cae4-77b3-71f0-bf36-cd8e1d4d5a65', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.302435+00', '01a2cae4-780e-76e6-b2cf-db3364a9b39b', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.3106+00', '01a2cae4-7816-799f-b4bc-96eb9ac33e97', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.317487+00', '01a2cae4-781d-77cc-8b80-50a00407d4ad', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'change', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.356644+00', '01a2cae4-7844-7a44-8a76-293100930d24', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', '2026-12-31 06:58:20.359349+00', '01a2cae4-7847-75b9-895e-14426d7aba3b', 'adc78aff-6e56-471e-b7e3-337271c924f0', '', false);
INSERT INTO public.grant_events VALUES ('fc91464a-0603-40c2-865e-a9a34997afdd', '2026-12-31 06:58:20.374069+00', '01a2cae4-785c-74e0-87b2-73cc73231db5', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '', false);
INSERT INTO public.grant_ties VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6fa6ecac-4b81-4d34-af84-8882e7e35bfc', 'e569d903-5932-4554-94c7-8419b3a3471f', NULL);
INSERT INTO public.grant_ties VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8474c7ca-3564-4b7e-82b9-e2969fb4fc85', 'e569d903-5932-4554-94c7-8419b3a3471f', NULL);
INSERT INTO public.grant_usage VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', 'adc78aff-6e56-471e-b7e3-337271c924f0', 4, 1, 0, 2, '2026-12-31 06:58:20.359349+00');
INSERT INTO public.grants VALUES ('1a01a5c3-4326-40a9-9b20-cfed13ca84e3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', NULL, 'e569d903-5932-4554-94c7-8419b3a3471f', NULL, '01a2cae4-6bab-7632-815b-852b513b535f', 'payments-*', '2026-12-31 06:58:18.951315+00', NULL, NULL, '', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, 'env=prod');
INSERT INTO public.grants VALUES ('6fa6ecac-4b81-4d34-af84-8882e7e35bfc', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'payments-api', '2026-12-31 06:58:19.446857+00', '2026-12-31 07:58:19.446857+00', NULL, 'at once', NULL, '2026-12-31 07:43:19.446857+00', NULL, NULL, '');
INSERT INTO public.grants VALUES ('8474c7ca-3564-4b7e-82b9-e2969fb4fc85', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb1-7c37-b57c-6e8a66791521', 'default', '2026-12-31 06:58:19.633814+00', '2026-12-31 07:28:19.633814+00', NULL, 'incident', NULL, '2026-12-31 07:20:49.633814+00', NULL, NULL, '');
INSERT INTO public.grants VALUES ('56315b39-178e-4488-8c66-09ec59ea134b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '6b673c1a-5f4f-4518-b95e-db77f17b986b', '01a2cae4-6bab-7632-815b-852b513b535f', 'default', '2027-01-03 06:58:19+00', '2027-01-03 08:58:19+00', NULL, 'booked', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2027-01-03 08:28:19+00', '2027-01-03 06:58:19+00', NULL, '');
INSERT INTO public.grants VALUES ('d357a19b-d123-4b8e-a528-95e720123f75', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb2-79bf-8cf4-9f8c07df54b4', '*', '2026-12-31 06:58:19.786145+00', NULL, NULL, '', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, '');
INSERT INTO public.grants VALUES ('8216a83d-ea79-417a-8fbd-d84fc1fb1f1b', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bab-7632-815b-852b513b535f', 'ns-o5kkb5w7', '2026-12-31 06:58:19.811835+00', '2026-12-31 07:58:19.811835+00', '2026-12-31 06:58:19.837917+00', '', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 07:43:19.811835+00', NULL, NULL, '');
INSERT INTO public.grants VALUES ('9d85e025-f316-4a54-80e9-53bc94fe05a5', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'ns-o5kkb5w7', '2026-12-31 06:58:19.847314+00', '2026-12-31 15:58:19.847314+00', NULL, '', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 13:43:19.847314+00', NULL, NULL, '');
INSERT INTO public.grants VALUES ('fc91464a-0603-40c2-865e-a9a34997afdd', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', NULL, '6b673c1a-5f4f-4518-b95e-db77f17b986b', '01a2cae4-6bab-7632-815b-852b513b535f', 'default', '2026-12-31 06:58:20.374069+00', '2027-01-03 06:58:20.374069+00', NULL, '', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2027-01-02 06:58:20.374069+00', NULL, NULL, '');
INSERT INTO public.groups VALUES ('e569d903-5932-4554-94c7-8419b3a3471f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'payments', '2026-12-31 06:58:18.951315+00', NULL);
INSERT INTO public.groups VALUES ('b9bd6438-01a6-4f41-9559-ad6563718318', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'leads', '2026-12-31 06:58:18.951315+00', NULL);
INSERT INTO public.install VALUES (true, '\x3082017f30820125a003020102021449ba91a7e49bfa15bedc1278d89b81c57828705e300a06082a8648ce3d040302301c311a3018060355040313114375726665772067617465776179204341301e170d3236313233303036353831365a170d3436313232363036353831365a301c311a30180603550403131143757266657720676174657761792043413059301306072a8648ce3d020106082a8648ce3d030107034200043f00c0a4fd382693bbeb2d8f2ddefd8a3ea1f772f49969f1ae4b8e2a0564fa90aeec9c8c2b03ee5c8486022402f0eab70bcd6a5120aa33079857099b43f0cdc6a3453043300e0603551d0f0101ff04040302020430120603551d130101ff040830060101ff020100301d0603551d0e041604143dbaad5685a0ce0ef5d6b45b168fce26b04e5912300a06082a8648ce3d0403020348003045022100e4f321617a80cd9f1cc7715b9de2b88185df2b896650af95e77aa5bd1a01013d022075dc74548543e025f9ed1edce043d98c684c04de657c523bf249eafcb260950a', '\x78f007e3497d459c10d9377138fb9423f0845feb5234ec0d56a5c4f621409f77abdf28c1a10d8142ba51f8e7c2f637364dbe62414f33e453fe64dd7181e59904c1df23329db036a4c4f276efd2a9d49f9cc911ca63c5c3d994efe88d293cf4f2a76fe1b4227fcb9f1e8a5a21766ede82ad98a8cdd38e03ee79c64f70aea3a117cb2439f96c4f5f217ffe5a62304a6ced458838492525d2162961fe87e6456a003fecbede1e2795eaf29592df4c645a79ee945d70d60a5def0a', 'http://127.0.0.1:33315');
INSERT INTO public.invite_groups VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '66fba742-4da8-404a-a429-55aec16abc6f', 'b9bd6438-01a6-4f41-9559-ad6563718318');
INSERT INTO public.invites VALUES ('66fba742-4da8-404a-a429-55aec16abc6f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'new@acme.example', 'member', 'en', '\xbd74321adebcdc7141a6158abee37d87f50e048e71d96a5d02bd36c809070267', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 06:58:20.397873+00', '2027-01-07 06:58:20.397873+00', NULL, NULL);
INSERT INTO public.knowledge_generations VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 1, 1);
INSERT INTO public.last_refusals VALUES ('adc78aff-6e56-471e-b7e3-337271c924f0', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '2026-12-31 06:58:20.223037+00', 'list secrets', 'prod', 'developer', 'default');
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'cluster', 'prod', '1138d347-ada2-4920-90fc-b71a2a8ce177', false);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'cluster', 'edge', '6b673c1a-5f4f-4518-b95e-db77f17b986b', false);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'role', 'looker', '01a2cae4-72eb-7253-9edc-3460257bc869', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'bot', 'deploy', 'b736b71a-01f2-496b-abe7-29cd492f7825', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'trust', 'deploy-main', 'c21ca43e-6f22-4d05-b9cf-c6f127714a7a', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'group', 'payments', 'e569d903-5932-4554-94c7-8419b3a3471f', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'group', 'leads', 'b9bd6438-01a6-4f41-9559-ad6563718318', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'member', 'payments/bo@acme.example', '31618f18-05ce-43bd-93bf-7a1c00da2e72', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'member', 'leads/boss@acme.example', 'bbfb5174-fc4b-44ac-b5d3-559299d03e25', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'member', 'payments/bot:deploy', '743abb28-5cfc-433d-ae0d-a04292104f16', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'rule', 'payments-prod', '72407caa-3de3-4a67-a5cf-11e8c3f12e44', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'rule', 'on-fire', 'aec40067-1448-45c5-9ff3-70b8e7947eb7', true);
INSERT INTO public.managed VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'grant', 'payments-read', '1a01a5c3-4326-40a9-9b20-cfed13ca84e3', true);
INSERT INTO public.memberships VALUES ('31618f18-05ce-43bd-93bf-7a1c00da2e72', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'e569d903-5932-4554-94c7-8419b3a3471f', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '2026-12-31 06:58:18.951315+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, false, NULL);
INSERT INTO public.memberships VALUES ('743abb28-5cfc-433d-ae0d-a04292104f16', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'e569d903-5932-4554-94c7-8419b3a3471f', 'b736b71a-01f2-496b-abe7-29cd492f7825', '2026-12-31 06:58:18.951315+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, false, NULL);
INSERT INTO public.memberships VALUES ('bbfb5174-fc4b-44ac-b5d3-559299d03e25', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'b9bd6438-01a6-4f41-9559-ad6563718318', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '2026-12-31 06:58:18.951315+00', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', NULL, NULL, NULL, false, NULL);
INSERT INTO public.oauth_clients VALUES ('3SBTCVDIJMP26U35PKWDZUEZRC', 'Cursor', '{cursor://app.example/oauth,https://app.example/back?from=curfew,http://localhost:8787/callback}', '2027-03-31 06:58:22.274624+00');
INSERT INTO public.oauth_tickets VALUES ('\x6ee60139955d86f89d3bb4b09b828d1816074deb58b1caa96ec66ea838431b9e', 'code', '3SBTCVDIJMP26U35PKWDZUEZRC', 'b17fbb2b-b6ff-4f26-a69b-ad99fb5aae60', 'http://localhost:8787/callback', 'AKaopYQ563pi9GQf83eEMKvsNOZCHLRRNarAWfXnrnQ', '2026-12-31 06:58:22.274624+00', '2026-12-31 06:58:22.294489+00');
INSERT INTO public.passages VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '01a2cae4-7ea8-7158-b9d2-f5eed97e340e', 0, 0, 'Rollback', 'line', 1, 3, 'rollback
Rollback', '# Rollback

To undo a release, run helm rollback.', '', NULL, '');
INSERT INTO public.password_links VALUES ('\xb5420b92b10bc90bb5654597e6da23d5b8c27acc038b3039bdd95213b9afc378', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '2027-01-01 06:58:21.936073+00', NULL, NULL, true);
INSERT INTO public.recording_pieces VALUES ('01a2cae4-7766-719d-b87a-1d24fb933a9a', 0, '\xb4381a05774d817f2714a913b6b931d20a6b7d905ce3d5eb66f6cc40693143285b4291ea2840b6a10a851537a4eabead265e1ffa5912e4e864389462f48d4d734c19af22359b5182c22b5ba42457d3e06d3a3978');
INSERT INTO public.recordings VALUES ('01a2cae4-7766-719d-b87a-1d24fb933a9a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', 'ana@acme.example', 'prod', 'ns-o5kkb5w7', 'web', '{echo,"recorded words"}', '{9d85e025-f316-4a54-80e9-53bc94fe05a5}', false, true, '\x78f007e3db068c166675be72855f64b8567a0fc2dbb17558f5b79e7301a1d8b633240be65e93569f35622a5e5d18c7021cff4850141c132723deb17437934e1c7a5005f1b342f667bbf4829564903ed36a1e10dcf52c473ab736be3053bcd5b98fa0fe54a2a5185283847b91', '2026-12-31 06:58:20.134087+00', '2026-12-31 06:58:20.195928+00', 61, '2026-12-31 06:58:20.194532+00', 0, false, false, 0, 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 15, '34bd55c5b1895fd0aae2d896de9d8a89787a05f7e8de678b20ff2894f1031288');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x54d87e3c48d9e6240a08d291164043891c74c381d1eca9b23f18f45a20b33722');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\xd05da470a5edb3dc246c0931fd062cbd3448e8d029f2b73e81b2290d9ebf4aab');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x2b8811d8571d4f17fdbb3bbca2bb0cd9307f878ec2a9264e2e1f17f50608e3cd');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x35f47520cefff374f66f844b35622d762b46bf88c27611d7c20f611d4c2d3877');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x94f15e975b384b6a8ed5284a2c044e84322882748042e02c3f946c48f7ea74ce');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\xc8027ee62268f6dfe777b894d887ead034e38ae654da4085eb08c3121edf26d6');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\xf325013eec927708c281506d978143900995a749d12048962382d76139fd706a');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x42ed467934e01bbe1a42bb78992431ff59ec482a4976bcef1c99cfbcef987a0b');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\xebdd5f5c1a0b3f8263f098c718ac855b963f2ed7bc1288100be5e4bda3470278');
INSERT INTO public.recovery_codes VALUES ('abe55fa0-64fe-4cb0-9262-dec67a565eee', '\x9464c6b3d0649e3d725a0fea6576e5449b3b3a7fa946e88577c0ba62ca7f6ad1');
INSERT INTO public.refresh_tokens VALUES ('\xd1ff12cda549f9a7a54a628e58b60bde99af5023624d9449556fbad96fee7016', NULL, false, 'b17fbb2b-b6ff-4f26-a69b-ad99fb5aae60', '3SBTCVDIJMP26U35PKWDZUEZRC', NULL);
INSERT INTO public.refresh_tokens VALUES ('\x344ce72edf90de87240095a3356439511d3fdbcd89a9b021c72bce94a6fd84aa', 'ed13ae71-8240-4a74-afa0-aae125dbb705', false, NULL, '', NULL);
INSERT INTO public.request_rules VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '37ac2bb8-c212-4535-b214-78e996877b97', '72407caa-3de3-4a67-a5cf-11e8c3f12e44');
INSERT INTO public.request_rules VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '271ad67d-e95f-4ceb-a4f3-84205bf175b3', '72407caa-3de3-4a67-a5cf-11e8c3f12e44');
INSERT INTO public.request_rules VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'e5855b35-fe3f-4719-bb7b-491bd4a6ca16', 'aec40067-1448-45c5-9ff3-70b8e7947eb7');
INSERT INTO public.requests VALUES ('37ac2bb8-c212-4535-b214-78e996877b97', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'payments-api', 3600, 'at once', NULL, '', '2026-12-31 06:58:19.446857+00', '2027-01-01 06:58:19.446857+00', 'approved', '2026-12-31 06:58:19.446857+00', NULL, '', '72407caa-3de3-4a67-a5cf-11e8c3f12e44', '6fa6ecac-4b81-4d34-af84-8882e7e35bfc', '2026-12-31 06:58:19.446857+00', '2026-12-31 07:58:19.446857+00', true, '', NULL, false, NULL, NULL, false);
INSERT INTO public.requests VALUES ('271ad67d-e95f-4ceb-a4f3-84205bf175b3', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'payments-web', 21600, 'waits', NULL, '', '2026-12-31 06:58:19.54473+00', '2027-01-01 06:58:19.54473+00', 'pending', NULL, NULL, '', NULL, NULL, NULL, NULL, false, '', NULL, false, NULL, '2026-12-31 07:13:19.54473+00', false);
INSERT INTO public.requests VALUES ('e5855b35-fe3f-4719-bb7b-491bd4a6ca16', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', NULL, '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb1-7c37-b57c-6e8a66791521', 'default', 1800, 'incident', NULL, '', '2026-12-31 06:58:19.633814+00', '2027-01-01 06:58:19.633814+00', 'approved', '2026-12-31 06:58:19.633814+00', NULL, '', 'aec40067-1448-45c5-9ff3-70b8e7947eb7', '8474c7ca-3564-4b7e-82b9-e2969fb4fc85', '2026-12-31 06:58:19.633814+00', '2026-12-31 07:28:19.633814+00', true, '', NULL, true, NULL, NULL, false);
INSERT INTO public.retention_holds VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'audit_retention_days', 500, '2027-01-07 06:58:18.254128+00', 'admin@acme.example');
INSERT INTO public.river_job VALUES (1, 'completed', 1, 1, '2026-12-31 06:58:17.165224+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.170995+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "clusters"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 1, '2026-12-31 06:58:17.165224+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.214605+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "retention"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 1, '2026-12-31 06:58:17.165224+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.171576+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "find_unverified"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'completed', 1, 1, '2026-12-31 06:58:17.165224+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.174976+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "agents"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (5, 'completed', 1, 1, '2026-12-31 06:58:17.265751+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.269168+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "knowledge"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (6, 'completed', 1, 1, '2026-12-31 06:58:17.265751+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.271821+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "old documents"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (7, 'completed', 1, 1, '2026-12-31 06:58:17.265751+00', '2026-12-31 06:58:17.15305+00', '2026-12-31 06:58:17.270383+00', '2026-12-31 06:58:17.152588+00', 1, '{"name": "endpoint calls"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'chore', '{"periodic": true}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (8, 'completed', 1, 1, '2026-12-31 06:58:18.1587+00', '2026-12-31 06:58:18.147845+00', '2026-12-31 06:58:18.409068+00', '2026-12-31 06:58:18.147845+00', 1, '{"cluster_id": "1138d347-ada2-4920-90fc-b71a2a8ce177"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x54a72af736205defe82b645713b0b2415209a90994f23c8a37737cc47c1f6614', B'11010001');
INSERT INTO public.river_job VALUES (9, 'completed', 1, 1, '2026-12-31 06:58:18.273929+00', '2026-12-31 06:58:18.261298+00', '2026-12-31 06:58:18.434669+00', '2026-12-31 06:58:18.261298+00', 1, '{"id": "b5dcd993-d33f-4451-b528-3fef0a0dc6df", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x170ffc2e859868c189a19aee051c54f12e1c5a4ab800e93e19d909f4067f2f50', B'11010001');
INSERT INTO public.river_job VALUES (10, 'completed', 1, 1, '2026-12-31 06:58:18.273929+00', '2026-12-31 06:58:18.270807+00', '2026-12-31 06:58:18.435317+00', '2026-12-31 06:58:18.270807+00', 1, '{"id": "b2677625-840c-48b9-af1d-82cd6a58e35f", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x6bf7424a5c5125f59adb2c0ad3ba698f69bc4792e02e4999db0459eb9fdc67b8', B'11010001');
INSERT INTO public.river_job VALUES (11, 'completed', 1, 1, '2026-12-31 06:58:18.273929+00', '2026-12-31 06:58:18.272402+00', '2026-12-31 06:58:18.434629+00', '2026-12-31 06:58:18.272402+00', 1, '{"id": "d4a5715c-fc5e-4ff7-a50c-b338734864ca", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x2be9caf6f8a30ecc8440abe153d74a411feb9702d9988815d79eea884d6f64f8', B'11010001');
INSERT INTO public.river_job VALUES (12, 'completed', 1, 10, '2026-12-31 06:58:19.504424+00', '2026-12-31 06:58:19.491545+00', '2026-12-31 06:58:19.51675+00', '2026-12-31 06:58:19.491545+00', 1, '{"status": "approved", "tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "request_id": "37ac2bb8-c212-4535-b214-78e996877b97"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_webhook', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (13, 'completed', 1, 1, '2026-12-31 06:58:19.626439+00', '2026-12-31 06:58:19.619274+00', '2026-12-31 06:58:19.64238+00', '2026-12-31 06:58:19.619274+00', 1, '{"id": "a613281b-11b4-414c-aee8-1c2e87b60fea", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\xd5505b44068c9ba0b2961892b31d511e2c2ccd8b1c4f864c04e253fd6f5ccde2', B'11010001');
INSERT INTO public.river_job VALUES (14, 'completed', 1, 10, '2026-12-31 06:58:19.626765+00', '2026-12-31 06:58:19.622153+00', '2026-12-31 06:58:19.646517+00', '2026-12-31 06:58:19.622153+00', 1, '{"status": "pending", "tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "request_id": "271ad67d-e95f-4ceb-a4f3-84205bf175b3"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_webhook', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (16, 'completed', 1, 1, '2026-12-31 06:58:19.844748+00', '2026-12-31 06:58:19.842915+00', '2026-12-31 06:58:20.02072+00', '2026-12-31 06:58:19.842915+00', 1, '{"cluster_id": "1138d347-ada2-4920-90fc-b71a2a8ce177"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'cluster_sync', '{}', 'clusters', '{}', '\x54a72af736205defe82b645713b0b2415209a90994f23c8a37737cc47c1f6614', B'11010001');
INSERT INTO public.river_job VALUES (15, 'completed', 1, 10, '2026-12-31 06:58:20.145238+00', '2026-12-31 06:58:19.718351+00', '2026-12-31 06:58:20.152544+00', '2026-12-31 06:58:19.718351+00', 1, '{"status": "approved", "tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "request_id": "e5855b35-fe3f-4719-bb7b-491bd4a6ca16"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_webhook', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (17, 'completed', 1, 1, '2026-12-31 06:58:20.410383+00', '2026-12-31 06:58:20.40808+00', '2026-12-31 06:58:20.413753+00', '2026-12-31 06:58:20.40808+00', 1, '{"id": "14b4b54b-8100-48eb-9d81-5baa65554b0d", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x087a454f7d10e67242b91c9c66a9eda2e110fc47d96b87f756785d0280925006', B'11010001');
INSERT INTO public.river_job VALUES (18, 'completed', 1, 1, '2026-12-31 06:58:20.982502+00', '2026-12-31 06:58:20.980253+00', '2026-12-31 06:58:20.990862+00', '2026-12-31 06:58:20.980253+00', 1, '{"id": "ea303461-e7d0-4a9b-98d5-b1f276539c63", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\xd15efae9dd6c3b0b3527906f3c2e3ad6ce6aa039c16ed15ca4d9a283e2719fd1', B'11010001');
INSERT INTO public.river_job VALUES (19, 'completed', 1, 10, '2026-12-31 06:58:20.982944+00', '2026-12-31 06:58:20.981633+00', '2026-12-31 06:58:20.994274+00', '2026-12-31 06:58:20.981633+00', 1, '{"tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "bulletin_id": "01a2cae4-760d-72e4-ae49-e7ab4b581890"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_alert', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (22, 'completed', 1, 10, '2026-12-31 06:58:21.195581+00', '2026-12-31 06:58:20.989856+00', '2026-12-31 06:58:21.198603+00', '2026-12-31 06:58:20.989856+00', 1, '{"tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "bulletin_id": "01a2cae4-75c7-7513-b145-a137a2cdec4c"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_alert', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (20, 'completed', 1, 1, '2026-12-31 06:58:21.232155+00', '2026-12-31 06:58:20.986897+00', '2026-12-31 06:58:21.24194+00', '2026-12-31 06:58:20.986897+00', 1, '{"id": "9eb2e06f-0622-4dea-a908-acf31018950a", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x62f334352424c4eb5f061053b5276e087f63e2ed5d1b6ad82897922130e20060', B'11010001');
INSERT INTO public.river_job VALUES (21, 'completed', 1, 1, '2026-12-31 06:58:21.232155+00', '2026-12-31 06:58:20.987772+00', '2026-12-31 06:58:21.238147+00', '2026-12-31 06:58:20.987772+00', 1, '{"id": "7c2290f5-6fef-46b0-b639-9937ecfcc618", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x3db8d20ed72da2efde64d06c50f03044dcd154e99ddf81dedde4ead67a3d74b6', B'11010001');
INSERT INTO public.river_job VALUES (23, 'completed', 1, 1, '2026-12-31 06:58:23.008802+00', '2026-12-31 06:58:22.997513+00', '2026-12-31 06:58:23.021904+00', '2026-12-31 06:58:22.997513+00', 1, '{"id": "a2f05efc-cc07-4395-9cd4-8ec33539f734", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x95963b88db3ac8d770b05ad73d9a1562c86b70490cad5c8391c4231a30e20429', B'11010001');
INSERT INTO public.river_job VALUES (24, 'completed', 1, 10, '2026-12-31 06:58:23.012737+00', '2026-12-31 06:58:23.00515+00', '2026-12-31 06:58:23.01952+00', '2026-12-31 06:58:23.00515+00', 1, '{"tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "bulletin_id": "01a2cae4-7ea0-7797-b222-8174625c7dc8"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_alert', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (25, 'completed', 1, 1, '2026-12-31 06:58:23.281941+00', '2026-12-31 06:58:23.007281+00', '2026-12-31 06:58:23.291193+00', '2026-12-31 06:58:23.007281+00', 1, '{"id": "63f8e17a-0178-4d2c-953b-31d36d787930", "claims": 0}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'send_email', '{}', 'mail', '{}', '\x3bf7d2122948cc65c64623b84c5bcd70516d7583d6971e3d5f8520ecd90ea3ce', B'11010001');
INSERT INTO public.river_job VALUES (26, 'completed', 1, 10, '2026-12-31 06:58:23.012737+00', '2026-12-31 06:58:23.009258+00', '2026-12-31 06:58:23.02183+00', '2026-12-31 06:58:23.009258+00', 1, '{"tenant_id": "f0bf2207-750e-4dbb-a6b9-e2654c024ebb", "bulletin_id": "01a2cae4-7e90-70c5-9570-82e4495a5f6e"}', '{vm_2026_12_31T06_58_16_942604}', NULL, 'post_alert', '{}', 'webhooks', '{}', NULL, NULL);
INSERT INTO public.river_leader VALUES ('2026-12-31 06:58:16.961975+00', '2026-12-31 06:58:41.970596+00', 'vm_2026_12_31T06_58_16_942604', 'default');
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-31 06:58:16.314279+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-31 06:58:16.32604+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-31 06:58:16.350886+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-31 06:58:16.354406+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-31 06:58:16.367284+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-31 06:58:16.38601+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-31 06:58:16.39287+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-31 06:58:16.406041+00');
INSERT INTO public.river_queue VALUES ('clusters', '2026-12-31 06:58:16.960873+00', '{}', NULL, '2026-12-31 06:58:16.960873+00');
INSERT INTO public.river_queue VALUES ('verify', '2026-12-31 06:58:16.962114+00', '{}', NULL, '2026-12-31 06:58:16.962114+00');
INSERT INTO public.river_queue VALUES ('mail', '2026-12-31 06:58:16.962654+00', '{}', NULL, '2026-12-31 06:58:16.962654+00');
INSERT INTO public.river_queue VALUES ('mail_notices', '2026-12-31 06:58:16.962996+00', '{}', NULL, '2026-12-31 06:58:16.962996+00');
INSERT INTO public.river_queue VALUES ('webhooks', '2026-12-31 06:58:16.963391+00', '{}', NULL, '2026-12-31 06:58:16.963391+00');
INSERT INTO public.river_queue VALUES ('knowledge', '2026-12-31 06:58:16.963731+00', '{}', NULL, '2026-12-31 06:58:16.963731+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-31 06:58:16.964+00', '{}', NULL, '2026-12-31 06:58:16.964+00');
INSERT INTO public.roles VALUES ('01a2cae4-6bab-7632-815b-852b513b535f', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'viewer', 'view', true, '2026-12-31 06:58:17.124334+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'developer', 'edit', true, '2026-12-31 06:58:17.124334+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6bb1-7c37-b57c-6e8a66791521', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'admin', 'admin', true, '2026-12-31 06:58:17.124334+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6bb2-79bf-8cf4-9f8c07df54b4', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'cluster-admin', 'cluster-admin', true, '2026-12-31 06:58:17.124334+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6fde-7648-a04f-76cc835750b3', '7c478e66-3dec-4796-bff2-9fe6a134886e', 'viewer', 'view', true, '2026-12-31 06:58:18.204583+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6fdf-718e-9e62-92a1fe6c68ae', '7c478e66-3dec-4796-bff2-9fe6a134886e', 'developer', 'edit', true, '2026-12-31 06:58:18.204583+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6fdf-7713-a679-c1ccbfa3aefc', '7c478e66-3dec-4796-bff2-9fe6a134886e', 'admin', 'admin', true, '2026-12-31 06:58:18.204583+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-6fdf-7b53-a938-b978d90005e6', '7c478e66-3dec-4796-bff2-9fe6a134886e', 'cluster-admin', 'cluster-admin', true, '2026-12-31 06:58:18.204583+00', NULL);
INSERT INTO public.roles VALUES ('01a2cae4-72eb-7253-9edc-3460257bc869', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'looker', 'view', false, '2026-12-31 06:58:18.951315+00', NULL);
INSERT INTO public.rules VALUES ('72407caa-3de3-4a67-a5cf-11e8c3f12e44', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'e569d903-5932-4554-94c7-8419b3a3471f', NULL, '01a2cae4-6baf-7d2e-b835-bb0211a3df8a', 'payments-*, !payments-pci', 7200, 28800, 'b9bd6438-01a6-4f41-9559-ad6563718318', '2026-12-31 06:58:18.951315+00', NULL, 'env=prod', false);
INSERT INTO public.rules VALUES ('aec40067-1448-45c5-9ff3-70b8e7947eb7', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'e569d903-5932-4554-94c7-8419b3a3471f', '1138d347-ada2-4920-90fc-b71a2a8ce177', '01a2cae4-6bb1-7c37-b57c-6e8a66791521', 'default', 3600, 3600, NULL, '2026-12-31 06:58:18.951315+00', NULL, '', true);
INSERT INTO public.sign_ins VALUES ('8b8001eb-bb96-4f6a-8322-86e36a183ce9', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '127.0.0.1', '', '2026-12-31 06:58:17.151253+00', '2026-12-31 06:58:17.151253+00', '2027-01-30 06:58:17.151253+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('20d169d3-64fb-4038-b0e9-5fc9be4b36da', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '127.0.0.1', '', '2026-12-31 06:58:18.165652+00', '2026-12-31 06:58:18.165652+00', '2027-01-30 06:58:18.165652+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('64ee67d1-9d60-45e8-9d70-3dcad51e8397', '7c478e66-3dec-4796-bff2-9fe6a134886e', '20eaacc6-296b-42f9-84f7-d15cc75a93f7', '127.0.0.1', '', '2026-12-31 06:58:18.209952+00', '2026-12-31 06:58:18.209952+00', '2027-01-30 06:58:18.209952+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('4dfdb9f6-58d4-448c-9bf0-fbaef8099847', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'd57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', '127.0.0.1', '', '2026-12-31 06:58:18.220715+00', '2026-12-31 06:58:18.220715+00', '2027-01-30 06:58:18.220715+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('31af2551-ef2a-45d7-8f40-9cd0d5e1c90a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1f734db3-3227-4e73-96f1-21b63d377f16', '127.0.0.1', '', '2026-12-31 06:58:18.22909+00', '2026-12-31 06:58:18.22909+00', '2027-01-30 06:58:18.22909+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('3cc3fc76-4813-448c-a2a6-b7ca40300a5a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '8656f01f-98d5-4fdb-aadf-5e7c9ab96a62', '127.0.0.1', '', '2026-12-31 06:58:18.234932+00', '2026-12-31 06:58:18.234932+00', '2027-01-30 06:58:18.234932+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('ed13ae71-8240-4a74-afa0-aae125dbb705', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '127.0.0.1', 'Go-http-client/1.1 laptop', '2026-12-31 06:58:22.311435+00', '2026-12-31 06:58:22.311435+00', '2027-01-30 06:58:22.311435+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('dc0b7785-6ede-489c-9c4c-6de75f1a749a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'abe55fa0-64fe-4cb0-9262-dec67a565eee', '127.0.0.1', '', '2026-12-31 06:58:22.328501+00', '2026-12-31 06:58:22.328501+00', '2027-01-30 06:58:22.328501+00', NULL, 'password', false);
INSERT INTO public.sign_ins VALUES ('4ca746f4-6a1c-41fe-af2c-666ed2b50b1c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'a16c4800-85c9-4d40-8656-c6bc13aa9884', '127.0.0.1', '', '2026-12-31 06:58:52.398839+00', '2026-12-31 06:58:52.398839+00', '2027-01-30 06:58:52.398839+00', '2026-12-31 06:58:52.413356+00', 'password', false);
INSERT INTO public.sign_ins VALUES ('03c48433-eb8f-4bf0-a9cb-74c6f59089bf', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '127.0.0.1', 'Go-http-client/1.1', '2026-12-31 06:58:52.482675+00', '2026-12-31 06:58:52.482675+00', '2026-12-31 18:58:52.482675+00', NULL, 'sso', false);
INSERT INTO public.sso_identities VALUES ('6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'https://127.0.0.1:43065', 'boss', '2026-12-31 06:58:52.482675+00', '\x78f007e333a2f54f2ed01702d4c6a22143fe4f2834a13864f6f68bd0bfceda3b7396ce2a9b75fb5eff67f90f1ce3082e39d2d5e730b2d61e0be64788cf201e3989f11c92e02c76624ea3f776f1aacdc0c78cddf49d254fa282870a1c1c6c2829a1730b51', '2026-12-31 07:58:52.482675+00');
INSERT INTO public.sso_providers VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '1ef7f603-e2e2-4336-a251-743549474644', 'Company', 'https://127.0.0.1:43065', 'curfew', '\x78f007e3574bb990a4094d721196b5e146f879998dfed19bf8c5b3655e28668b16118e1bd73443f114013db3440cacbc67afe40c9c3695dd5b4e19dedd0c2ceaceb444b8beacdbce225766b898f8975930133d5189f588', '{}', '{}', false, '', 12, NULL, NULL);
INSERT INTO public.tenants VALUES ('7c478e66-3dec-4796-bff2-9fe6a134886e', 'other', 'other', 30, 400, '2026-12-31 06:58:18.204583+00', 30, true, 'off', 90, 'off', 15);
INSERT INTO public.tenants VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'acme', 'acme', 30, 450, '2026-12-31 06:58:17.124334+00', 30, true, 'all', 90, 'off', 15);
INSERT INTO public.terminal_logins VALUES ('7e0db6aa-519d-4e6d-b741-d3c5104ae52b', 'AKaopYQ563pi9GQf83eEMKvsNOZCHLRRNarAWfXnrnQ', 0, 'DMZJSJQC', '', 'laptop', '127.0.0.1', '2026-12-31 07:08:22.326733+00', false, NULL, NULL);
INSERT INTO public.throttles VALUES ('\x73c987631668eccf36dd65d25811eea5182f925bd823566793879701f407a6fd', 1, '2026-12-31 07:13:19.434749+00');
INSERT INTO public.throttles VALUES ('\x97423a61cd6501617f2fcfe302f2b470dbf957344840c3da68a154a26d576db4', 1, '2026-12-31 07:13:19.434749+00');
INSERT INTO public.throttles VALUES ('\xff95b9ee2f78b7e19088e4aaeee9afbc4b788a6c50055c2013948c2a91b2b182', 3, '2026-12-31 07:58:19.446857+00');
INSERT INTO public.throttles VALUES ('\xc39244eaf8bac73a76c929b3ca73dbd3c5e1f829fc61fc4e8e94d2f607b8a348', 1, '2026-12-31 06:59:20.291686+00');
INSERT INTO public.throttles VALUES ('\x6fdb737937714f0f326898ba216c8cb51d956cefab9b6135d57fe7584ddd8296', 1, '2026-12-31 06:59:20.350239+00');
INSERT INTO public.throttles VALUES ('\x2ff9c56519e3e66e01a47c3b28a85a8e354ff94f0215264653d6ffdf44fa0dd4', 1, '2026-12-31 07:58:22.272238+00');
INSERT INTO public.throttles VALUES ('\x69bd41a989ad9650f3a4646be34fa170e0293eb7b370e07b89558456d7ce8fce', 0, '2026-12-31 07:13:22.305685+00');
INSERT INTO public.throttles VALUES ('\x447aa54b49dff6ae4beb633d016eaa18cfaac8f6767f00107199d8fe181dadbb', 2, '2026-12-31 07:13:22.303253+00');
INSERT INTO public.throttles VALUES ('\xc9d4f2716fb56edfcac7c293bddef1f57f202dbb5b5f74516f3dc1364f65d9c5', 0, '2026-12-31 07:13:22.333192+00');
INSERT INTO public.throttles VALUES ('\x9f9d1b71d626991980cb0c63a4735973052b1bc053a82995a7ec33da9c62de0c', 0, '2026-12-31 07:13:52.370705+00');
INSERT INTO public.throttles VALUES ('\x0a724692374464d7ae2690495f74daf781c0fb0448708c00e995adfa27d5198c', 0, '2027-01-01 06:58:52.370705+00');
INSERT INTO public.throttles VALUES ('\x9ae2b594f8f6c5eaae03a609d4ac1565df535babdb2b9206686e64028bbcf8b3', 1, '2026-12-31 07:13:52.386882+00');
INSERT INTO public.throttles VALUES ('\xf614a644527044a54ff03a9897bdceceb232a9e8c2acb41ecc33342ecc601f56', 1, '2026-12-31 07:13:52.386882+00');
INSERT INTO public.throttles VALUES ('\x475ba0e71ead40a602ac86aea73766fb6fa65a7cfb6d72d0d4f9732ec25bb5f1', 1, '2026-12-31 07:13:52.386882+00');
INSERT INTO public.throttles VALUES ('\x4e4bc39b299eff6a824659b77637ef79cce7995d226e38056821b1307c3697e6', 2, '2026-12-31 07:13:52.436719+00');
INSERT INTO public.tokens VALUES ('d795b7bc-cde9-4224-b433-6dd6fdacb7da', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '6b673c1a-5f4f-4518-b95e-db77f17b986b', NULL, '\xe5975ec1c0068cffcfb1beccd758cd1eed800c64b8279631c8a3f87dcafd1653', 'adc78aff-6e56-471e-b7e3-337271c924f0', '2026-12-31 06:58:19.896506+00', '2027-01-30 06:58:19.896506+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('cd71cb0a-4ee5-4029-b47c-38e03dd6a674', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '1138d347-ada2-4920-90fc-b71a2a8ce177', NULL, '\x8edd5cf74b126fc1f209d0eb9a074ac04690eba39b22cbdffeab3e3533c76cc6', 'adc78aff-6e56-471e-b7e3-337271c924f0', '2026-12-31 06:58:19.896506+00', '2027-01-30 06:58:19.896506+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('df43d6ce-2f4a-43d9-9da1-11db1df9a06e', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'adc78aff-6e56-471e-b7e3-337271c924f0', '1138d347-ada2-4920-90fc-b71a2a8ce177', NULL, '\x70fc68439c49d8fadfd03e6869609633db859871781b6cb24e80c33697521b92', 'adc78aff-6e56-471e-b7e3-337271c924f0', '2026-12-31 06:58:18.178396+00', '2027-01-30 06:58:18.178396+00', '2026-12-31 06:58:19.939267+00', NULL, NULL, NULL, NULL);
INSERT INTO public.tokens VALUES ('3f1a0da2-a09f-4c88-b292-adf1dac13c9a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '254e8f8e-f384-4e48-b625-6bf41f6883f5', NULL, NULL, '\x9430e73b2af7829cce31f881f7f8156165796e18bf0959d22435a23dd8d2c83f', '6c57abcf-4c86-427c-9c9e-4c3acd49bd7c', '2026-12-31 06:58:21.983483+00', '2027-01-30 06:58:21.983483+00', '2026-12-31 06:59:00.549819+00', NULL, NULL, NULL, NULL);
INSERT INTO public.trust_refusals VALUES ('b736b71a-01f2-496b-abe7-29cd492f7825', '2026-12-31 06:58:19.434749+00', 'claim', 'sub', 'system:serviceaccount:default:stranger');
INSERT INTO public.trusts VALUES ('c21ca43e-6f22-4d05-b9cf-c6f127714a7a', 'f0bf2207-750e-4dbb-a6b9-e2654c024ebb', 'b736b71a-01f2-496b-abe7-29cd492f7825', 'https://127.0.0.1:38391', 'http://127.0.0.1:33315', '{"sub": "system:serviceaccount:default:job"}', '2026-12-31 06:58:18.951315+00');
INSERT INTO public.unseen_alerts VALUES ('d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', 'admin@acme.example', 'permanent_cluster_admin', '01a2cae4-760d-72e4-ae49-e7ab4b581890');
INSERT INTO public.unseen_alerts VALUES ('d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', 'admin@acme.example', 'new_admin', '01a2cae4-7e90-70c5-9570-82e4495a5f6e');
INSERT INTO public.unseen_alerts VALUES ('d57ab914-fa18-4cb3-a4cf-dd8ded7e83b9', 'admin@acme.example', 'admin_credential', '01a2cae4-7ea0-7797-b222-8174625c7dc8');
INSERT INTO public.webhooks VALUES ('f0bf2207-750e-4dbb-a6b9-e2654c024ebb', '\x78f007e36093964f3e5f8fcb59fed16db81d7e4a07c1bd4191378767b6f6c14101e829ecf5384bb90d5ce25711aa18b799ae4556c3fa971f9bbd410440171b5ebe4264460ec65822a7bd4245590f79203b05a6392ce8233b2780e7c38a308b9eb1b515292a1761029fe6d89ced0c7e12bb6fb25c8d013110886b81e7fe30f822d3f23f21e2f9b5cedd2736cec404a0a1e0604e01a4', '127.0.0.1:43691', 'en', '2026-12-31 06:58:53.017625+00', '', NULL, 'slack');
SELECT pg_catalog.setval('public.agent_writes_position_seq', 1, true);
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 29, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 26, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.account_absences
    ADD CONSTRAINT account_absences_pkey PRIMARY KEY (account_id, since);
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
ALTER TABLE ONLY public.agent_writes
    ADD CONSTRAINT agent_writes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_chains
    ADD CONSTRAINT audit_chains_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_grant_lists
    ADD CONSTRAINT audit_grant_lists_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_seals
    ADD CONSTRAINT audit_seals_pkey PRIMARY KEY (tenant_id, number);
ALTER TABLE ONLY public.audit_sinks
    ADD CONSTRAINT audit_sinks_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.audit_unsealed
    ADD CONSTRAINT audit_unsealed_pkey PRIMARY KEY (tenant_id, event_id, answered);
ALTER TABLE ONLY public.authenticators
    ADD CONSTRAINT authenticators_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_connector_token_key UNIQUE (connector_token);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_next_connector_token_key UNIQUE (next_connector_token);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.connectors
    ADD CONSTRAINT connectors_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.document_pieces
    ADD CONSTRAINT document_pieces_pkey PRIMARY KEY (document_id, start);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_tenant_id_path_key UNIQUE (tenant_id, path);
ALTER TABLE ONLY public.emails
    ADD CONSTRAINT emails_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.emergencies
    ADD CONSTRAINT emergencies_pkey PRIMARY KEY (alert_id);
ALTER TABLE ONLY public.endpoint_months
    ADD CONSTRAINT endpoint_months_pkey PRIMARY KEY (tenant_id, month);
ALTER TABLE ONLY public.endpoint_quotas
    ADD CONSTRAINT endpoint_quotas_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.foreign_bindings
    ADD CONSTRAINT foreign_bindings_pkey PRIMARY KEY (cluster_id, namespace, name, subject, role_ref);
ALTER TABLE ONLY public.form_outcomes
    ADD CONSTRAINT form_outcomes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grant_changes
    ADD CONSTRAINT grant_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grant_clusters
    ADD CONSTRAINT grant_clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grant_events
    ADD CONSTRAINT grant_events_pkey PRIMARY KEY (grant_id, at, event_id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_pkey PRIMARY KEY (grant_id, group_id);
ALTER TABLE ONLY public.grant_usage
    ADD CONSTRAINT grant_usage_pkey PRIMARY KEY (grant_id, account_id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_tenant_id_id_key UNIQUE (tenant_id, id);
ALTER TABLE ONLY public.install
    ADD CONSTRAINT install_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.invite_groups
    ADD CONSTRAINT invite_groups_pkey PRIMARY KEY (invite_id, group_id);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.knowledge_generations
    ADD CONSTRAINT knowledge_generations_pkey PRIMARY KEY (tenant_id);
ALTER TABLE ONLY public.last_refusals
    ADD CONSTRAINT last_refusals_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY public.managed
    ADD CONSTRAINT managed_pkey PRIMARY KEY (tenant_id, kind, name);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_clients
    ADD CONSTRAINT oauth_clients_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_tickets
    ADD CONSTRAINT oauth_tickets_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (document_id, ordinal);
ALTER TABLE ONLY public.passkeys
    ADD CONSTRAINT passkeys_credential_id_key UNIQUE (credential_id);
ALTER TABLE ONLY public.passkeys
    ADD CONSTRAINT passkeys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.recording_pieces
    ADD CONSTRAINT recording_pieces_pkey PRIMARY KEY (recording_id, number);
ALTER TABLE ONLY public.recordings
    ADD CONSTRAINT recordings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.recovery_codes
    ADD CONSTRAINT recovery_codes_pkey PRIMARY KEY (account_id, hash);
ALTER TABLE ONLY public.refresh_tokens
    ADD CONSTRAINT refresh_tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.request_rules
    ADD CONSTRAINT request_rules_pkey PRIMARY KEY (request_id, rule_id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.retention_holds
    ADD CONSTRAINT retention_holds_pkey PRIMARY KEY (tenant_id, setting);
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
ALTER TABLE ONLY public.trust_refusals
    ADD CONSTRAINT trust_refusals_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY public.trusts
    ADD CONSTRAINT trusts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.unseen_alerts
    ADD CONSTRAINT unseen_alerts_pkey PRIMARY KEY (account_id, actor, kind, alert_id);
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
CREATE INDEX agent_writes_age ON public.agent_writes USING btree (at);
CREATE INDEX agent_writes_session ON public.agent_writes USING btree (session_id, "position");
CREATE INDEX alerts_bulletin ON public.alerts USING btree (bulletin_id);
CREATE INDEX alerts_newest ON public.alerts USING btree (tenant_id, at, id);
CREATE INDEX alerts_told ON public.alerts USING btree (tenant_id, told_at) WHERE (bulletin_id = id);
CREATE INDEX alerts_untold ON public.alerts USING btree (tenant_id) WHERE (told_at IS NULL);
CREATE INDEX audit_by_account ON public.audit_events USING btree (account_id, at, id) WHERE (account_id IS NOT NULL);
CREATE INDEX audit_by_action ON public.audit_events USING btree (tenant_id, action, at, id);
CREATE INDEX audit_by_actor ON public.audit_events USING btree (actor_id, at, id);
CREATE INDEX audit_by_cluster ON public.audit_events USING btree (tenant_id, cluster, at, id) WHERE (cluster <> ''::text);
CREATE INDEX audit_by_name ON public.audit_events USING btree (tenant_id, COALESCE((details ->> 'name'::text), (answer ->> 'name'::text)), at, id) WHERE (COALESCE((details ->> 'name'::text), (answer ->> 'name'::text)) IS NOT NULL);
CREATE INDEX audit_by_namespace ON public.audit_events USING btree (tenant_id, ((details ->> 'namespace'::text)), at, id) WHERE ((details ->> 'namespace'::text) IS NOT NULL);
CREATE INDEX audit_by_operation ON public.audit_events USING btree (tenant_id, public.audit_operation(details), at, id) WHERE (public.audit_operation(details) <> 'get'::text);
CREATE INDEX audit_by_resource ON public.audit_events USING btree (tenant_id, ((details ->> 'resource'::text)), at, id) WHERE ((details ->> 'resource'::text) IS NOT NULL);
CREATE INDEX audit_by_time ON public.audit_events USING btree (tenant_id, at, id);
CREATE INDEX audit_grant_lists_by_time ON public.audit_grant_lists USING btree (tenant_id, until);
CREATE INDEX audit_refusals ON public.audit_events USING btree (tenant_id, at, id) WHERE (status = ANY (ARRAY[401, 403, 429]));
CREATE INDEX audit_seals_by_size ON public.audit_seals USING btree (tenant_id, size, number);
CREATE INDEX audit_shell_ends ON public.audit_events USING btree (((details ->> 'target_id'::text))) WHERE (action = 'shell.end'::text);
CREATE UNIQUE INDEX bindings_need ON public.bindings USING btree (cluster_id, role_id, public.scope_key(namespace));
CREATE UNIQUE INDEX clusters_name ON public.clusters USING btree (tenant_id, name) WHERE (deleted_at IS NULL);
CREATE INDEX connectors_cluster ON public.connectors USING btree (cluster_id);
CREATE INDEX documents_generation ON public.documents USING btree (tenant_id, generation);
CREATE INDEX documents_source ON public.documents USING btree (source_id) WHERE (source_id IS NOT NULL);
CREATE INDEX emails_about ON public.emails USING btree (about_id) WHERE (about_id IS NOT NULL);
CREATE INDEX emails_notice_end ON public.emails USING btree (ends_at) WHERE (kind = 'notice'::text);
CREATE UNIQUE INDEX emails_one_notice ON public.emails USING btree (account_id, cluster_id, role_id, namespace, ends_at) WHERE (kind = 'notice'::text);
CREATE INDEX emails_pending ON public.emails USING btree (requeue_at) WHERE (state = 'pending'::text);
CREATE INDEX emails_problem ON public.emails USING btree (tenant_id, problem_at) WHERE (problem_at IS NOT NULL);
CREATE INDEX emails_sent ON public.emails USING btree (tenant_id, due_at) WHERE (state = 'sent'::text);
CREATE INDEX emails_soonest ON public.emails USING btree (ends_at) WHERE ((state = 'pending'::text) AND (kind = 'notice'::text));
CREATE INDEX emergencies_grant ON public.emergencies USING btree (grant_id);
CREATE INDEX emergencies_unsettled ON public.emergencies USING btree (tenant_id) WHERE ((signed_at IS NULL) OR (signed_at < ends_at));
CREATE INDEX endpoint_calls_time ON public.endpoint_calls USING btree (tenant_id, at);
CREATE INDEX endpoints_selector ON public.endpoints USING btree (key_selector);
CREATE INDEX endpoints_tenant ON public.endpoints USING btree (tenant_id);
CREATE INDEX form_outcomes_age ON public.form_outcomes USING btree (created_at);
CREATE INDEX grant_changes_grant ON public.grant_changes USING btree (grant_id, at);
CREATE INDEX grant_clusters_cluster ON public.grant_clusters USING btree (cluster_id);
CREATE UNIQUE INDEX grant_clusters_current ON public.grant_clusters USING btree (grant_id, cluster_id) WHERE (left_at IS NULL);
CREATE INDEX grant_clusters_grant ON public.grant_clusters USING btree (grant_id, cluster_id);
CREATE INDEX grant_events_listed ON public.grant_events USING btree (grant_id, kind, at) WHERE (kind <> ''::text);
CREATE INDEX grant_ties_group ON public.grant_ties USING btree (group_id);
CREATE INDEX grants_account ON public.grants USING btree (account_id) WHERE (account_id IS NOT NULL);
CREATE INDEX grants_cluster ON public.grants USING btree (cluster_id, role_id) WHERE (revoked_at IS NULL);
CREATE INDEX grants_continuing ON public.grants USING btree (continues) WHERE (continues IS NOT NULL);
CREATE INDEX grants_ending ON public.grants USING btree (ends_at, email_at) WHERE (revoked_at IS NULL);
CREATE INDEX grants_group ON public.grants USING btree (group_id) WHERE (group_id IS NOT NULL);
CREATE INDEX grants_newest ON public.grants USING btree (tenant_id, starts_at, id);
CREATE INDEX grants_revoked ON public.grants USING btree (tenant_id, starts_at, id) WHERE (revoked_at IS NOT NULL);
CREATE INDEX grants_wide ON public.grants USING btree (tenant_id, ends_at) WHERE ((revoked_at IS NULL) AND ((cluster_selector <> ''::text) OR (namespace ~ ',|.[*]|[*].'::text)));
CREATE UNIQUE INDEX groups_name ON public.groups USING btree (tenant_id, lower(name)) WHERE (deleted_at IS NULL);
CREATE INDEX invites_newest ON public.invites USING btree (tenant_id, created_at, id);
CREATE UNIQUE INDEX invites_open ON public.invites USING btree (tenant_id, email) WHERE ((accepted_at IS NULL) AND (withdrawn_at IS NULL));
CREATE INDEX memberships_account ON public.memberships USING btree (account_id);
CREATE UNIQUE INDEX memberships_current ON public.memberships USING btree (group_id, account_id) WHERE (left_at IS NULL);
CREATE INDEX memberships_group ON public.memberships USING btree (group_id);
CREATE INDEX memberships_timed ON public.memberships USING btree (ends_at) WHERE ((waits_until IS NOT NULL) OR (ends_at IS NOT NULL));
CREATE INDEX oauth_tickets_session ON public.oauth_tickets USING btree (session_id);
CREATE INDEX passkeys_account ON public.passkeys USING btree (account_id);
CREATE INDEX password_links_account ON public.password_links USING btree (account_id);
CREATE INDEX recordings_by_account ON public.recordings USING btree (account_id, started_at, id);
CREATE INDEX recordings_by_time ON public.recordings USING btree (tenant_id, started_at, id);
CREATE INDEX recordings_open ON public.recordings USING btree (id) WHERE (ended_at IS NULL);
CREATE INDEX refresh_tokens_agent_session ON public.refresh_tokens USING btree (agent_session_id) WHERE (agent_session_id IS NOT NULL);
CREATE INDEX refresh_tokens_sign_in ON public.refresh_tokens USING btree (sign_in_id);
CREATE INDEX requests_account ON public.requests USING btree (account_id, created_at, id);
CREATE INDEX requests_by_status ON public.requests USING btree (tenant_id, status, created_at, id);
CREATE INDEX requests_given ON public.requests USING btree (given_id) WHERE (given_id IS NOT NULL);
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
CREATE UNIQUE INDEX rules_access ON public.rules USING btree (group_id, public.place_id(cluster_id, cluster_selector), role_id, public.scope_key(namespace)) WHERE (deleted_at IS NULL);
CREATE INDEX rules_newest ON public.rules USING btree (tenant_id, created_at, id);
CREATE INDEX sign_ins_account ON public.sign_ins USING btree (account_id);
CREATE INDEX sso_identities_due ON public.sso_identities USING btree (check_at) WHERE (refresh_token IS NOT NULL);
CREATE INDEX terminal_logins_expiry ON public.terminal_logins USING btree (expires_at);
CREATE INDEX tokens_account ON public.tokens USING btree (account_id, created_at);
CREATE INDEX tokens_sign_in ON public.tokens USING btree (sign_in_id) WHERE (sign_in_id IS NOT NULL);
CREATE UNIQUE INDEX trusts_distinct ON public.trusts USING btree (account_id, md5(((((issuer || ' '::text) || audience) || ' '::text) || (claims)::text)));
CREATE INDEX unseen_alerts_alert ON public.unseen_alerts USING btree (alert_id);
CREATE STATISTICS public.audit_filters ON (details ->> 'namespace'::text), (details ->> 'resource'::text), public.audit_operation(details), COALESCE(details ->> 'name'::text, answer ->> 'name'::text) FROM public.audit_events;
CREATE TRIGGER access_change AFTER UPDATE OF role, disabled_at ON public.accounts FOR EACH ROW EXECUTE FUNCTION public.note_access_change('id');
CREATE TRIGGER access_change AFTER UPDATE OF reached ON public.bindings FOR EACH ROW WHEN ((old.reached <> new.reached)) EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE OF credential_version, deleted_at ON public.clusters FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE ON public.grant_clusters FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER INSERT OR UPDATE ON public.grants FOR EACH ROW EXECUTE FUNCTION public.note_grant_change();
CREATE TRIGGER access_change AFTER INSERT OR UPDATE ON public.memberships FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER UPDATE OF ended_at, expires_at ON public.sign_ins FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER INSERT OR UPDATE OF confirmed_at ON public.sso_identities FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change AFTER UPDATE OF confirm_hours, required_at ON public.sso_providers FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE ON public.tenants FOR EACH ROW WHEN (((to_jsonb(old.*) - 'name'::text) <> (to_jsonb(new.*) - 'name'::text))) EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change AFTER UPDATE OF revoked_at, expires_at ON public.tokens FOR EACH ROW EXECUTE FUNCTION public.note_access_change('account_id');
CREATE TRIGGER access_change_on_delete AFTER DELETE ON public.sso_providers FOR EACH ROW EXECUTE FUNCTION public.note_provider_removed();
CREATE TRIGGER access_change_on_insert AFTER INSERT ON public.bindings FOR EACH ROW WHEN ((new.reached <> '{}'::text[])) EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change_on_labels AFTER UPDATE OF labels ON public.clusters FOR EACH ROW EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER access_change_on_protection AFTER UPDATE OF protected_namespaces ON public.clusters FOR EACH ROW WHEN ((old.protected_namespaces IS DISTINCT FROM new.protected_namespaces)) EXECUTE FUNCTION public.note_access_change();
CREATE TRIGGER announce AFTER INSERT ON public.access_changes FOR EACH STATEMENT EXECUTE FUNCTION public.announce_access_change();
CREATE TRIGGER queue_earlier_event AFTER INSERT OR UPDATE OF status ON public.audit_events FOR EACH ROW WHEN ((new.answer IS NULL)) EXECUTE FUNCTION public.queue_earlier_event();
ALTER TABLE ONLY public.account_absences
    ADD CONSTRAINT account_absences_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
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
ALTER TABLE ONLY public.agent_writes
    ADD CONSTRAINT agent_writes_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.audit_chains
    ADD CONSTRAINT audit_chains_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.audit_sinks
    ADD CONSTRAINT audit_sinks_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.authenticators
    ADD CONSTRAINT authenticators_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_role_id_fkey FOREIGN KEY (role_id) REFERENCES public.roles(id);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.connectors
    ADD CONSTRAINT connectors_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id);
ALTER TABLE ONLY public.document_pieces
    ADD CONSTRAINT document_pieces_document_id_fkey FOREIGN KEY (document_id) REFERENCES public.documents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.emails
    ADD CONSTRAINT emails_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.emergencies
    ADD CONSTRAINT emergencies_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id);
ALTER TABLE ONLY public.emergencies
    ADD CONSTRAINT emergencies_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.emergencies
    ADD CONSTRAINT emergencies_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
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
ALTER TABLE ONLY public.grant_clusters
    ADD CONSTRAINT grant_clusters_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.grant_clusters
    ADD CONSTRAINT grant_clusters_tenant_id_cluster_id_fkey FOREIGN KEY (tenant_id, cluster_id) REFERENCES public.clusters(tenant_id, id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_grant_id_fkey FOREIGN KEY (grant_id) REFERENCES public.grants(id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.groups(id);
ALTER TABLE ONLY public.grant_ties
    ADD CONSTRAINT grant_ties_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_continues_fkey FOREIGN KEY (continues) REFERENCES public.grants(id);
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
ALTER TABLE ONLY public.invite_groups
    ADD CONSTRAINT invite_groups_invite_id_fkey FOREIGN KEY (invite_id) REFERENCES public.invites(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invite_groups
    ADD CONSTRAINT invite_groups_tenant_id_group_id_fkey FOREIGN KEY (tenant_id, group_id) REFERENCES public.groups(tenant_id, id);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_invited_by_fkey FOREIGN KEY (invited_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.knowledge_generations
    ADD CONSTRAINT knowledge_generations_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.last_refusals
    ADD CONSTRAINT last_refusals_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.last_refusals
    ADD CONSTRAINT last_refusals_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.managed
    ADD CONSTRAINT managed_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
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
ALTER TABLE ONLY public.passkeys
    ADD CONSTRAINT passkeys_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_made_by_fkey FOREIGN KEY (made_by) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.recording_pieces
    ADD CONSTRAINT recording_pieces_recording_id_fkey FOREIGN KEY (recording_id) REFERENCES public.recordings(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.recovery_codes
    ADD CONSTRAINT recovery_codes_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.refresh_tokens
    ADD CONSTRAINT refresh_tokens_agent_session_id_fkey FOREIGN KEY (agent_session_id) REFERENCES public.agent_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.refresh_tokens
    ADD CONSTRAINT refresh_tokens_sign_in_id_fkey FOREIGN KEY (sign_in_id) REFERENCES public.sign_ins(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.request_rules
    ADD CONSTRAINT request_rules_request_id_fkey FOREIGN KEY (request_id) REFERENCES public.requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.request_rules
    ADD CONSTRAINT request_rules_rule_id_fkey FOREIGN KEY (rule_id) REFERENCES public.rules(id);
ALTER TABLE ONLY public.request_rules
    ADD CONSTRAINT request_rules_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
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
ALTER TABLE ONLY public.retention_holds
    ADD CONSTRAINT retention_holds_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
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
ALTER TABLE ONLY public.trust_refusals
    ADD CONSTRAINT trust_refusals_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.trusts
    ADD CONSTRAINT trusts_tenant_id_account_id_fkey FOREIGN KEY (tenant_id, account_id) REFERENCES public.accounts(tenant_id, id);
ALTER TABLE ONLY public.unseen_alerts
    ADD CONSTRAINT unseen_alerts_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
