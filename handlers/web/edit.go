package web

import (
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/kit"
)

// changed is what a form sent for a field, or nil if that is what its page showed. An old tab then does not undo a
// change that was made elsewhere. The page must draw the field with kit.Stored.
func (r *request) changed(name string) *string {
	sent := r.http.Request().PostForm
	typed, shown := sent.Get(name), sent.Get(kit.ShownPrefix+name)
	if sent.Has(kit.ShownPrefix+name) && (typed == shown || !sent.Has(name) && shown == "false") {
		return nil
	}
	return &typed
}

// switched is changed for a checkbox.
func (r *request) switched(name string) *bool {
	if typed := r.changed(name); typed != nil {
		return new(*typed == "true")
	}
	return nil
}

// reconcile is for a form whose fields only make sense together, and whose page has a kit.Shown. If what is stored is
// not what that page showed, it is a Conflict, and the form takes the stored value of each field that was left alone.
func (r *request) reconcile(stored url.Values) (conflict error) {
	sent := r.http.Request()
	same := func(a, b string) bool { return strings.ReplaceAll(a, "\r", "") == strings.ReplaceAll(b, "\r", "") }
	for name := range stored {
		shown := kit.ShownPrefix + name
		if !sent.PostForm.Has(shown) || same(sent.PostForm.Get(shown), stored.Get(name)) {
			continue
		}
		if same(sent.PostForm.Get(name), sent.PostForm.Get(shown)) {
			sent.PostForm[name], sent.Form[name] = stored[name], stored[name]
		}
		sent.PostForm[shown] = stored[name]
		conflict = fault.New(fault.Conflict, "ui.changed_elsewhere")
	}
	return conflict
}
