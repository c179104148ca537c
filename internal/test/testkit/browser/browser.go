// Package browser drives one headless Chromium per test binary. TestMain must call Stop.
package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

const patience = 2 * time.Minute

var shared struct {
	once    sync.Once
	profile string
	process *child.Process
	browser *rod.Browser
	err     error
}

// Page opens a blank 1280×800 page with cookies of its own, until the test ends. A Must… call that
// fails, or still waits two minutes from now, fails the test.
func Page(t testing.TB) *rod.Page {
	t.Helper()
	shared.once.Do(func() { shared.err = start() })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	incognito, err := shared.browser.Incognito()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = incognito.Close() })
	page, err := incognito.Page(proto.TargetCreateTarget{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return page.Context(ctx).WithPanic(func(failure any) {
		t.Helper()
		shown, _ := page.Timeout(5 * time.Second).Eval(`() => location.href + "\n" + document.body.innerText`)
		t.Fatalf("%v\n%s\n%v", failure, debug.Stack(), shown)
	}).MustSetViewport(1280, 800, 1, false)
}

// Stop ends Chromium, if a test started it.
func Stop() {
	if shared.process != nil {
		if shared.browser != nil {
			_ = shared.browser.Timeout(10 * time.Second).Close()
		}
		_ = shared.process.Stop(10 * time.Second)
	}
	_ = os.RemoveAll(shared.profile)
}

func start() error {
	chromium, err := tools.FindChromium(context.Background())
	if err != nil {
		return err
	}
	shared.profile, err = os.MkdirTemp("", "curfew-chromium-")
	if err != nil {
		return err
	}
	cmd := exec.Command(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--lang=en-US",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding",
		"--disable-backgrounding-occluded-windows",
		"--remote-debugging-port=0", "--user-data-dir="+shared.profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	cmd.Env = append(os.Environ(), "TMPDIR="+shared.profile)
	shared.process, err = child.Start(cmd, syscall.SIGTERM)
	if err != nil {
		return err
	}
	for giveUp := time.After(patience); ; {
		announced, _ := os.ReadFile(filepath.Join(shared.profile, "DevToolsActivePort"))
		if port, _, complete := strings.Cut(string(announced), "\n"); complete {
			return connect(port)
		}
		select {
		case <-shared.process.Done():
			return errors.Join(errors.New(chromium+" ended while starting"), shared.process.Wait())
		case <-giveUp:
			return errors.New(chromium + " did not start in time")
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func connect(port string) error {
	address, err := launcher.ResolveURL("127.0.0.1:" + port)
	if err != nil {
		return err
	}
	browser := rod.New().ControlURL(address).NoDefaultDevice()
	if err := browser.Connect(); err != nil {
		return err
	}
	shared.browser = browser
	return nil
}
