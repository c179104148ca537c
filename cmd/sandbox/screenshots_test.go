//go:build screenshots

package main

import (
	"bufio"
	"context"
	"flag"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/internal/test/testkit/browser"
)

var (
	directory = flag.String("dir", "../../docs/images", "where the pictures go")
	shots     = flag.String("shots", "home=/ #bell,grant=/admin/grants/new,"+
		"request=/ a[href^='/requests/new?grant'].btn,audit=/admin/audit,"+
		"receipt=/ a[href^='/account/grants/'],recording=/admin/audit/recordings td>a",
		"name=path, each with things to click after spaces")
	phone = flag.Bool("phone", false, "also take each at 375 px, in Spanish and dark")
)

// TestScreenshots takes the manual's pictures from the sandbox. `make screenshots` runs it.
func TestScreenshots(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, out); _ = out.Close() }()
	defer func() {
		interrupt()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}()
	var link string
	for lines := bufio.NewScanner(printed); lines.Scan() && !strings.HasPrefix(lines.Text(), "Ctrl-C"); {
		if line := strings.TrimSpace(lines.Text()); strings.HasPrefix(line, "http://") && link == "" {
			link = line
		}
	}
	if link == "" {
		t.Fatal("the sandbox did not start")
	}
	defer browser.Stop()

	take := func(suffix string, width int, language, scheme string) {
		page := browser.Page(t).MustSetViewport(width, 800, 1, false)
		page.MustSetExtraHeaders("Accept-Language", language)
		media := []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		if err := (proto.EmulationSetEmulatedMedia{Features: media}).Call(page); err != nil {
			t.Fatal(err)
		}
		home := strings.TrimSuffix(page.MustNavigate(link).MustWaitLoad().MustInfo().URL, "/")
		for shot := range strings.SplitSeq(*shots, ",") {
			name, steps, _ := strings.Cut(shot, "=")
			page.MustNavigate(home + strings.Fields(steps)[0]).MustWaitLoad()
			for _, selector := range strings.Fields(steps)[1:] {
				page.MustElement(selector).MustClick()
				time.Sleep(time.Second) // a page with a countdown never settles
				page.MustWaitLoad()
			}
			if file := filepath.Join(*directory, name+suffix+".png"); *phone {
				page.MustScreenshotFullPage(file)
			} else {
				page.MustScreenshot(file)
			}
		}
	}
	take("", 1280, "en", "light")
	if *phone {
		take("-phone", 375, "es", "dark")
	}
}
