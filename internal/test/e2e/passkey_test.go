package e2e

import (
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// awkwardBrowser lacks the JSON functions, as a password manager's credential does, and adds an extension's output
// that nobody asked for, as Safari does.
const awkwardBrowser = `
delete PublicKeyCredential.parseCreationOptionsFromJSON;
delete PublicKeyCredential.parseRequestOptionsFromJSON;
PublicKeyCredential.prototype.toJSON = () => { throw new TypeError("Illegal invocation") };
const submit = HTMLFormElement.prototype.submit;
HTMLFormElement.prototype.submit = function () {
  const field = this.elements[this.querySelector("[data-passkey]").dataset.passkey];
  field.value = JSON.stringify({ ...JSON.parse(field.value), clientExtensionResults: { appid: false } });
  submit.call(this);
};`

func TestAPasskeyWorksInAnAwkwardBrowserAndAfterItsBackupFlagChanges(t *testing.T) {
	t.Parallel()
	address := harness.FreeAddress(t)
	site := "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1)
	curfew := harness.Start(t, func(c *server.Config) { c.Listen, c.PublicURL = address, site })
	admin, b := curfew.Workspace("acme"), newTab(t, curfew)
	b.MustEvalOnNewDocument(awkwardBrowser)
	must(t, proto.WebAuthnEnable{}.Call(b.Page))
	device, err := proto.WebAuthnAddVirtualAuthenticator{Options: &proto.WebAuthnVirtualAuthenticatorOptions{
		Protocol: proto.WebAuthnAuthenticatorProtocolCtap2, Transport: proto.WebAuthnAuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}}.Call(b.Page)
	must(t, err)
	b.open("/login?next=/account/security").fill("email", admin.Account.Email).fill("password", harness.Password).
		press("button", `^\s*Sign in\s*$`).press("button", "Add a passkey")

	b.open("/account/security").MustElementR("button", "Add a passkey").MustClick()
	b.sees("[data-held]:not([hidden])", "already holds a passkey")

	held, err := proto.WebAuthnGetCredentials{AuthenticatorID: device.AuthenticatorID}.Call(b.Page)
	must(t, err)
	must(t, proto.WebAuthnSetCredentialProperties{
		AuthenticatorID: device.AuthenticatorID, CredentialID: held.Credentials[0].CredentialID,
		BackupEligibility: true, BackupState: true,
	}.Call(b.Page))
	must(t, proto.NetworkClearBrowserCookies{}.Call(b.Page))
	b.open("/account/security").press("button", "Sign in with a passkey").sees("main", "Add a passkey")
}
