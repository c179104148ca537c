package audit

import (
	"slices"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
)

// Sensitivity holds the facts that decide whether an act is sensitive, beyond those that its event stores.
type Sensitivity struct {
	// Widens means that the act gives more access than there was, or takes a safeguard away.
	Widens bool
	// Admin means that the account which the act is about is an admin, or is invited as one.
	Admin bool
	// WasAdmin means that it was an admin until this act.
	WasAdmin bool
	// ClusterAdmin means that the access includes the ClusterRole cluster-admin.
	ClusterAdmin bool
	// Permanent means that the access has no end, or one so far away that it counts as none.
	Permanent bool
	// PermanentAdmin means that one and the same grant is both.
	PermanentAdmin bool
}

// Safeguards is what stands between an actor and a sensitive act. An ordinary act has the zero Safeguards.
type Safeguards struct {
	// Reauthenticate refuses a person who has not proved lately who they are.
	Reauthenticate bool
	// Alert tells the other admins.
	Alert AlertKind
}

// sensitive is the table of sensitive acts. Record consults it for every event, so it holds for pages, the API,
// commands and the configuration file alike.
var sensitive = map[Action]func(Event) Safeguards{
	GrantCreate:     givesAccess,
	GrantUpdate:     givesAccess,
	GrantReschedule: givesAccess,
	GrantJoin:       func(e Event) Safeguards { return Safeguards{Alert: givesAccess(e).Alert} },
	GroupJoin:       givesAccess,
	GroupTerm:       givesAccess,
	RuleCreate:      givesAccess,
	RuleUpdate:      givesAccess,
	BindingForeign:  always(Safeguards{Alert: AlertForeignBinding}),
	RequestApproval: givesAccess,
	EmergencyTake:   always(Safeguards{Alert: AlertEmergency}),

	// Whoever edits the calendar chooses the group's members from then on.
	ScheduleSet: func(e Event) Safeguards {
		return Safeguards{Reauthenticate: true, Alert: alertIf(e.Sensitivity.Widens, AlertSchedule)}
	},
	ScheduleFail: always(Safeguards{Alert: AlertScheduleFailing}),

	ClusterLabels: func(e Event) Safeguards {
		return Safeguards{Reauthenticate: e.Sensitivity.Widens, Alert: alertIf(e.SelfGranted, AlertSelfGrant)}
	},
	ClusterProtection: func(e Event) Safeguards {
		return Safeguards{Reauthenticate: e.Sensitivity.Widens, Alert: alertIf(e.Sensitivity.Widens, AlertUnprotected)}
	},
	// Whoever chooses what stands behind a cluster's name sees all that is sent to it.
	ClusterCredential:     reauthenticate,
	ClusterConnectorToken: reauthenticate,
	ClusterRebuilt:        reauthenticate,

	AccountRole: func(e Event) Safeguards {
		if e.Sensitivity.Admin {
			return Safeguards{Reauthenticate: true, Alert: AlertNewAdmin}
		}
		return removesAdmin(e)
	},
	AccountEnable: makesAdmin,
	AccountDelete: removesAdmin,
	// Disabling is how an incident is stopped, and it can be undone, so it never waits for a question.
	AccountDisable: func(e Event) Safeguards { return Safeguards{Alert: removesAdmin(e).Alert} },
	InviteCreate: func(e Event) Safeguards {
		guard := makesAdmin(e)
		guard.Reauthenticate = guard.Reauthenticate || givesAccess(e).Reauthenticate
		return guard
	},
	InviteResend: func(e Event) Safeguards { return Safeguards{Reauthenticate: true, Alert: makesAdmin(e).Alert} },
	InviteAccept: makesAdmin,

	UserPasswordLink: func(e Event) Safeguards { return Safeguards{Reauthenticate: true, Alert: opensAccount(e).Alert} },
	TrustCreate:      opensAccount,
	SSORelease:       func(e Event) Safeguards { return Safeguards{Reauthenticate: true, Alert: opensAccount(e).Alert} },
	TokenCreate:      opensAccount,
	AgentConsent:     opensAccount,
	UserTerminalAllow: func(e Event) Safeguards {
		return Safeguards{Reauthenticate: e.Sensitivity.Admin || e.Sensitivity.Widens}
	},

	UserPassword:        reauthenticate,
	UserFactorAdd:       reauthenticate,
	UserFactorRemove:    reauthenticate,
	UserRecoveryCodes:   reauthenticate,
	AccountFactorsReset: always(Safeguards{Reauthenticate: true, Alert: AlertFactorsReset}),

	SSOSave:     changesSignOn,
	SSORequire:  changesSignOn,
	SSOOptional: changesSignOn,
	SCIMToken:   changesSignOn,
	SSORemove:   changesSignOn,

	TenantSettings: func(e Event) Safeguards {
		safeguards := []string{"require_second_factor", "shell_recording", "audit_retention_days", "recording_retention_days"}
		return Safeguards{
			Reauthenticate: slices.Contains(safeguards, e.Name), Alert: alertIf(e.Sensitivity.Widens, AlertSafeguard),
		}
	},
	WebhookSet:    setsDestination,
	SlackSet:      setsDestination,
	SlackDelete:   changesDestination,
	UserSlackLink: reauthenticate,
	WebhookDelete: changesDestination,
	SinkSet:       changesDestination,
	SinkDelete:    changesDestination,
}

// ordinary lists every other action. One that is in neither list is taken to be sensitive, and fails a test.
var ordinary = []Action{
	TenantCreate,
	UserLogin, UserLoginFailed, UserLogout, UserTokenReuse, UserTerminalsEnd, UserProfile, UserNotifications,
	UserRequestNotifications, UserFactorFailed, UserRecoveryUsed,
	AccountCreate, AccountOwner, InviteWithdraw,
	SSOTest, SSOJoin, SSOLink, SSORefuse, SSOUnconfirmed,
	GroupCreate, GroupDelete, GroupLeave, ScheduleDelete,
	TokenRevoke, TrustDelete, TrustExchange, TrustRefuse,
	ClusterCreate, ClusterConnect, ClusterCeiling, ClusterDown, ClusterBack, ClusterDelete, ClusterErase,
	BindingRepair, GrantCleanup, GrantSetCleanup, GrantKeep,
	AccountExpect, AccountRename, AccountProvision, GroupRename, GroupOwners, ConfigApply, SCIMDisconnect,
	ReviewStart, ReviewDecide, ReviewClose,
	RoleCreate, RoleDelete,
	GrantLeave, GrantRevoke,
	RequestCreate, RequestApprove, RequestDeny, RequestWithdraw, RequestExpire, RequestEscalate,
	EmergencySignOff, RuleDelete, UserSlackUnlink,
	DocumentPut, DocumentDelete,
	SourceCreate, SourceUpdate, SourceSync, SourceSynced, SourceDelete,
	EndpointCreate, EndpointUpdate, EndpointRotate, EndpointDisable, EndpointEnable, EndpointDelete, EndpointQuota,
	AgentRevoke, AgentApprove, AgentDeny, AgentUndo,
	KubeRequest, ShellEnd, RecordingOpen, RecordingSearch, VerifyFail, BackupRestore,
}

var (
	reauthenticate     = always(Safeguards{Reauthenticate: true})
	changesSignOn      = always(Safeguards{Reauthenticate: true, Alert: AlertSignOn})
	changesDestination = always(Safeguards{Reauthenticate: true, Alert: AlertDestination})
)

func always(guard Safeguards) func(Event) Safeguards {
	return func(Event) Safeguards { return guard }
}

func alertIf(holds bool, kind AlertKind) AlertKind {
	if holds {
		return kind
	}
	return ""
}

func givesAccess(e Event) Safeguards {
	if !e.Sensitivity.Widens {
		return Safeguards{}
	}
	guard := Safeguards{Reauthenticate: e.Sensitivity.ClusterAdmin || e.Sensitivity.Permanent}
	switch {
	case e.Sensitivity.PermanentAdmin:
		guard.Alert = AlertPermanentAdmin
	case e.SelfGranted:
		guard.Alert = AlertSelfGrant
	}
	return guard
}

func setsDestination(e Event) Safeguards {
	return Safeguards{Reauthenticate: true, Alert: alertIf(e.PreviousValue != "", AlertDestination)}
}

func makesAdmin(e Event) Safeguards {
	return Safeguards{Reauthenticate: e.Sensitivity.Admin, Alert: alertIf(e.Sensitivity.Admin, AlertNewAdmin)}
}

func removesAdmin(e Event) Safeguards {
	return Safeguards{Reauthenticate: e.Sensitivity.WasAdmin, Alert: alertIf(e.Sensitivity.WasAdmin, AlertAdminRemoved)}
}

// opensAccount is for an act that lets the actor act as another account.
func opensAccount(e Event) Safeguards {
	if e.AccountID != nil && e.ActorID != nil && *e.AccountID == *e.ActorID {
		return Safeguards{}
	}
	// Whoever asks for a forgotten password is nobody, and the link goes to the account's own address.
	told := e.Sensitivity.Admin && e.Actor != actor.Anonymous
	return Safeguards{Reauthenticate: true, Alert: alertIf(told, AlertAdminCredential)}
}

// safeguardsOf takes a stamped event.
func safeguardsOf(e Event) Safeguards {
	if rule, listed := sensitive[e.Action]; listed {
		return rule(e)
	}
	return Safeguards{Reauthenticate: !slices.Contains(ordinary, e.Action)}
}

// IsSensitive reports whether an act would ask its actor to prove who they are.
func IsSensitive(e Event) bool { return safeguardsOf(e).Reauthenticate }

// CheckReauth fails as Record would for an actor who must prove who they are first. It is for a step that leads up to a
// sensitive act, such as showing the secret of a new authenticator.
func CheckReauth(by actor.Actor, now time.Time, e Event) error {
	if safeguardsOf(Stamp(by, now, e)).Reauthenticate {
		return by.RequireRecentAuth(now)
	}
	return nil
}
