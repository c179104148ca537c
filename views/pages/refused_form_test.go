package pages

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/kit"
)

func TestARefusedFormKeepsWhatWasChosenAndWhatWasCleared(t *testing.T) {
	t.Parallel()
	sent := url.Values{"channel": {""}, "schedule_ids": {""}, "margin": {""}, "owners": {""}, "language": {"es"}}
	ctx := kit.For(t.Context(), kit.Viewer{
		Actor: actor.Actor{Role: actor.Admin}, Language: locales.English, URL: &url.URL{}, Sent: sent,
	})
	stored := url.Values{"channel": {"stored"}, "schedule_ids": {"stored"}, "margin": {"stored"}}
	owned := review.OwnedGroup{Group: group.Group{Owners: []string{"stored"}}}
	for _, form := range []struct {
		page templ.Component
		want string
	}{
		{slackForm(stored), `value=""[^>]* name="channel"`},
		{scheduleForm(group.Group{}, stored), `value=""[^>]* name="schedule_ids".*value=""[^>]* name="margin"`},
		{OwnedGroup(owned), `value=""[^>]* name="owners"`},
		{WebhookSettings(nil), `value="es" selected`},
	} {
		var drawn strings.Builder
		if err := form.page.Render(ctx, &drawn); err != nil || !regexp.MustCompile(form.want).MatchString(drawn.String()) {
			t.Errorf("no %s: %v", form.want, err)
		}
	}
}
