package pages

import (
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
)

func TestAnAlertLinksToThePageOfWhatChanged(t *testing.T) {
	t.Parallel()
	target, account := uuid.New(), uuid.New()
	for action, want := range map[audit.Action]string{
		audit.GrantCreate: "/admin/grants/" + target.String(), audit.ScheduleFail: "/admin/groups/" + target.String(),
		audit.TenantSettings: "/admin/settings", audit.WebhookDelete: "/admin/settings", audit.SinkSet: "/admin/settings",
		audit.SCIMToken: "/admin/settings", audit.SSOSave: "/admin/sso", audit.BindingForeign: "/admin/clusters",
		audit.InviteCreate: "/admin/invites",
	} {
		if got := subjectPath(audit.Event{Action: action, Details: audit.Details{TargetID: &target}}); got != want {
			t.Errorf("%s leads to %s, not %s", action, got, want)
		}
	}
	for action, want := range map[audit.Action]string{
		audit.SSORelease: "/admin/people/" + account.String(), audit.AccountDelete: "/admin/people",
	} {
		if got := subjectPath(audit.Event{Action: action, AccountID: &account}); got != want {
			t.Errorf("%s leads to %s, not %s", action, got, want)
		}
	}
}
