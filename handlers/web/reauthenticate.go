package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/pages"
)

// reauthenticating runs a form's handler. If its action is sensitive and the person's proof is too old, it asks for
// proof instead. The question carries the form along, and its answer comes back to the same handler.
func (r *request) reauthenticating(h handler) error {
	if r.typedOr(pages.ProofField, "") == "" {
		return r.askIfRefused(h(r))
	}
	if r.value(pages.ProofField) == pages.ProofBySignOn {
		return r.proveBySignOn()
	}
	proved, err := r.site.signIns.Reauthenticate(r.ctx, r.Caller, r.now, r.value("password"), r.factorAnswer())
	if err != nil {
		return r.retry(err, askForProof)
	}
	r.Actor, r.session.provedAt = proved, r.now
	if err := r.saveSession(); err != nil {
		return err
	}
	return h(r)
}

func (r *request) askIfRefused(err error) error {
	if !errors.Is(err, fault.ErrReauthenticate) || r.http.Request().PostForm == nil {
		return err
	}
	r.status = http.StatusUnauthorized // so the form, which may hold a secret, is neither spent nor stored
	return askForProof(r)
}

func askForProof(r *request) error {
	question := pages.ProofQuestion{Back: r.pageOfForm()}
	var err error
	question.Form, err = r.carriedForm()
	if err != nil {
		return err
	}
	held, err := factor.Load(r.ctx, r.site.db, r.ID)
	if err != nil {
		return err
	}
	question.HasFactor, question.SignOn = held.Any(), r.Proof == credential.BySignOn
	if len(held.Passkeys) > 0 {
		question.Passkey, err = r.site.signIns.Factors().BeginAssertion(r.now)
		if err != nil {
			return err
		}
	}
	return r.plain("factor.again", pages.AskForProof(question))
}

// carriedForm is the form that was sent, without any proof. An uploaded file becomes a field of the same name.
func (r *request) carriedForm() (url.Values, error) {
	sent := r.http.Request()
	form := maps.Clone(sent.PostForm)
	for _, name := range []string{
		kit.TokenField, pages.ProofField, "password", "code", pages.UsedPasskey, pages.UsedPasskey + "_challenge",
	} {
		form.Del(name)
	}
	if sent.MultipartForm != nil {
		for name := range sent.MultipartForm.File {
			content, err := r.file(name)
			if err != nil {
				return nil, err
			}
			form.Set(name, content)
		}
	}
	return form, nil
}

// proveBySignOn sends the browser to the identity provider. It comes back to a page that holds the form, ready to send.
func (r *request) proveBySignOn() error {
	form, err := r.carriedForm()
	if err != nil {
		return err
	}
	resume, err := r.keepPage(func(r *request) error {
		return r.plain("factor.again", pages.ResumeForm(r.http.Request().URL.RequestURI(), form, r.pageOfForm()))
	})
	if err != nil {
		return err
	}
	departure, err := r.site.signOn.BeginReauth(r.ctx, r.Actor, r.now, resume)
	if err != nil {
		return r.retry(err, askForProof)
	}
	return r.redirectToProvider(departure)
}
