package audit

// Action names what happened. Each has a sentence, audit.action.<name>, in package locales.
type Action string

// Every action that Curfew records.
const (
	TenantCreate   Action = "tenant.create"
	TenantSettings Action = "tenant.settings"

	UserLogin         Action = "user.login"
	UserLoginFailed   Action = "user.login_failed"
	UserLogout        Action = "user.logout"
	UserTokenReuse    Action = "user.token_reuse"
	UserTerminalsEnd  Action = "user.terminals_end"
	UserTerminalAllow Action = "user.terminal_allow"
	UserPassword      Action = "user.password"
	UserPasswordLink  Action = "user.password_link"
	UserProfile       Action = "user.profile"
	UserNotifications Action = "user.notifications"

	UserRequestNotifications Action = "user.request_notifications"

	UserFactorAdd       Action = "user.factor_add"
	UserFactorRemove    Action = "user.factor_remove"
	UserFactorFailed    Action = "user.factor_failed"
	UserRecoveryCodes   Action = "user.recovery_codes"
	UserRecoveryUsed    Action = "user.recovery_used"
	AccountFactorsReset Action = "account.factors_reset"

	AccountCreate  Action = "account.create"
	AccountRole    Action = "account.role"
	AccountOwner   Action = "account.owner"
	AccountDisable Action = "account.disable"
	AccountEnable  Action = "account.enable"
	AccountDelete  Action = "account.delete"

	InviteCreate   Action = "invite.create"
	InviteResend   Action = "invite.resend"
	InviteWithdraw Action = "invite.withdraw"
	InviteAccept   Action = "invite.accept"

	SSOSave        Action = "sso.save"
	SSOTest        Action = "sso.test"
	SSORequire     Action = "sso.require"
	SSOOptional    Action = "sso.optional"
	SSORemove      Action = "sso.remove"
	SSOJoin        Action = "sso.join"
	SSOLink        Action = "sso.link"
	SSORelease     Action = "sso.release"
	SSORefuse      Action = "sso.refuse"
	SSOUnconfirmed Action = "sso.unconfirmed"

	GroupCreate Action = "group.create"
	GroupDelete Action = "group.delete"
	GroupJoin   Action = "group.join"
	GroupTerm   Action = "group.term"
	GroupLeave  Action = "group.leave"

	ScheduleSet    Action = "schedule.set"
	ScheduleDelete Action = "schedule.delete"
	ScheduleFail   Action = "schedule.failing"

	TokenCreate Action = "token.create"
	TokenRevoke Action = "token.revoke"

	TrustCreate   Action = "trust.create"
	TrustDelete   Action = "trust.delete"
	TrustExchange Action = "trust.exchange"
	TrustRefuse   Action = "trust.refuse"

	ClusterCreate         Action = "cluster.create"
	ClusterCredential     Action = "cluster.credential"
	ClusterConnectorToken Action = "cluster.connector_token"
	ClusterConnect        Action = "cluster.connect"
	ClusterLabels         Action = "cluster.labels"
	ClusterProtection     Action = "cluster.protection"
	ClusterCeiling        Action = "cluster.ceiling"
	ClusterRebuilt        Action = "cluster.rebuilt"
	ClusterDown           Action = "cluster.unreachable"
	ClusterBack           Action = "cluster.reachable"
	ClusterDelete         Action = "cluster.delete"
	ClusterErase          Action = "cluster.erase"
	BindingRepair         Action = "binding.repair"
	BindingForeign        Action = "binding.foreign"

	RoleCreate Action = "role.create"
	RoleDelete Action = "role.delete"

	GrantCreate     Action = "grant.create"
	GrantUpdate     Action = "grant.update"
	GrantReschedule Action = "grant.reschedule"
	GrantJoin       Action = "grant.cluster_joined"
	GrantLeave      Action = "grant.cluster_left"
	GrantRevoke     Action = "grant.revoke"
	GrantCleanup    Action = "grant.cleanup"
	GrantSetCleanup Action = "grant.set_cleanup"
	GrantKeep       Action = "grant.keep"

	AccountExpect    Action = "account.expect"
	AccountRename    Action = "account.rename"
	AccountProvision Action = "account.provision"
	GroupRename      Action = "group.rename"
	GroupOwners      Action = "group.owners"
	ConfigApply      Action = "config.apply"
	SCIMDisconnect   Action = "scim.disconnect"
	SCIMToken        Action = "scim.token"

	ReviewStart  Action = "review.start"
	ReviewDecide Action = "review.decide"
	ReviewClose  Action = "review.close"

	RequestCreate   Action = "request.create"
	RequestApprove  Action = "request.approve"
	RequestApproval Action = "request.approval" // one of several, which does not yet grant the request
	RequestDeny     Action = "request.deny"
	RequestWithdraw Action = "request.withdraw"
	RequestExpire   Action = "request.expire"

	RequestEscalate Action = "request.escalate"

	EmergencyTake    Action = "emergency.take"
	EmergencySignOff Action = "emergency.sign_off"

	RuleCreate    Action = "rule.create"
	RuleUpdate    Action = "rule.update"
	RuleDelete    Action = "rule.delete"
	WebhookSet    Action = "webhook.set"
	WebhookDelete Action = "webhook.delete"

	SlackSet        Action = "slack.set"
	SlackDelete     Action = "slack.delete"
	UserSlackLink   Action = "user.slack_link"
	UserSlackUnlink Action = "user.slack_unlink"

	DocumentPut    Action = "document.put"
	DocumentDelete Action = "document.delete"

	SourceCreate Action = "source.create"
	SourceUpdate Action = "source.update"
	SourceSync   Action = "source.sync"
	SourceSynced Action = "source.synced"
	SourceDelete Action = "source.delete"

	EndpointCreate  Action = "endpoint.create"
	EndpointUpdate  Action = "endpoint.update"
	EndpointRotate  Action = "endpoint.rotate"
	EndpointDisable Action = "endpoint.disable"
	EndpointEnable  Action = "endpoint.enable"
	EndpointDelete  Action = "endpoint.delete"
	EndpointQuota   Action = "endpoint.quota"

	AgentConsent Action = "agent.consent"
	AgentRevoke  Action = "agent.revoke"
	AgentApprove Action = "agent.approve"
	AgentDeny    Action = "agent.deny"
	AgentUndo    Action = "agent.undo"

	KubeRequest Action = "kube.request"
	ShellEnd    Action = "shell.end"

	RecordingOpen   Action = "recording.open"
	RecordingSearch Action = "recording.search"
	SinkSet         Action = "sink.set"
	SinkDelete      Action = "sink.delete"
	VerifyFail      Action = "audit.verify_failed"
	BackupRestore   Action = "backup.restore"
)
