// Package static embeds the built CSS, the script and the icon.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"sync"
)

// Files are served under /static/.
//
//go:embed app.css app.js desktop.js icon.svg player.js
var Files embed.FS

var version = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(Files, "*")
	for _, name := range names {
		content, _ := Files.ReadFile(name)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

// URL is a file's address. It changes with the files, so browsers may keep them for good.
func URL(name string) string { return "/static/" + name + "?v=" + version() }
