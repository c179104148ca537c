package credential_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// held sends a request but for its last byte. The function that it returns sends that byte and gives the status.
func (h *holder) held(method, path, contentType, body string) (finish func() int) {
	conn := world.Must(net.Dial("tcp", h.curfew.Addr))
	h.t.Cleanup(func() { _ = conn.Close() })
	answers := bufio.NewReader(conn)
	status := func() int {
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			h.t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	world.Must(fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: curfew\r\nAuthorization: Bearer %s\r\nCookie: curfew=%s\r\n"+
		"Content-Type: %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", method,
		path, h.Bearer(), h.Cookie().Value, contentType, len(body)))
	world.Equal(h.t, "the server has let the caller in and wants the body", status(), http.StatusContinue)
	world.Must(io.WriteString(conn, body[:len(body)-1]))
	return func() int {
		world.Must(io.WriteString(conn, body[len(body)-1:]))
		return status()
	}
}

func TestACallerIsJudgedAfterTheirLastByte(t *testing.T) {
	const upload = "--b\r\nContent-Disposition: form-data; name=files; filename=a.md\r\n\r\nWords\r\n--b--"
	for removal, want := range map[string]int{
		`{"disabled":true}`: http.StatusUnauthorized, `{"role":"auditor"}`: http.StatusForbidden,
	} {
		t.Run(removal, func(t *testing.T) {
			t.Parallel()
			h := newHolder(t)
			h.admin.Do(http.MethodPatch, h.path, `{"role":"admin"}`).Want(http.StatusOK)
			page, form := "/admin/people/"+h.Account.ID.String(), "application/x-www-form-urlencoded"
			waiting := map[string]func() int{
				"enabling oneself":  h.held(http.MethodPost, page+"/enable", form, "a=b"),
				"promoting oneself": h.held(http.MethodPost, page, form, "role=admin"),
				"the API":           h.held(http.MethodPost, "/tenants/me/groups", "application/json", `{"name":"a"}`),
				"a document":        h.held(http.MethodPut, "/tenants/me/documents/a.md", "text/plain", "Words"),
				"the upload page":   h.held(http.MethodPost, "/knowledge/upload", "multipart/form-data; boundary=b", upload),
			}
			h.admin.Do(http.MethodPatch, h.path, removal).Want(http.StatusOK)
			before := len(h.admin.Events(""))
			for what, finish := range waiting {
				// A page sends someone who is signed out to the sign-in.
				got := finish()
				world.Equal(t, fmt.Sprint(what, " is refused, with ", got), got == want || got == http.StatusSeeOther, true)
			}
			world.Equal(t, "events", len(h.admin.Events("")), before)
		})
	}
}

func TestAChangeThatWasUnderWayDoesNotCommitOnceItsAuthorIsDisabled(t *testing.T) {
	t.Parallel()
	h := newHolder(t)
	err := h.curfew.DB.InOneTx(credential.WithReauthorization(t.Context(), h.Actor, time.Now),
		func(ctx context.Context) error {
			_, err := (&group.Service{DB: h.curfew.DB}).Create(ctx, h.admin.Actor, time.Now(), "late")
			h.admin.Do(http.MethodPatch, h.path, `{"disabled":true}`).Want(http.StatusOK)
			return err
		})
	world.Equal(t, "refused as signed out", errors.Is(err, fault.ErrSignedOut), true)
	h.admin.Get("/tenants/me/groups").Without("late")
}
