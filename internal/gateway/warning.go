package gateway

import (
	"net/http"
	"strconv"
)

// Warn adds a line that kubectl prints, and that an agent's tool passes on.
func Warn(header http.Header, line string) { header.Add("Warning", "299 - "+strconv.Quote(line)) }

// WarnOfPart says that an answer leaves namespaces out. It says the same on each page, so kubectl prints it once.
func (g *Gateway) WarnOfPart(header http.Header) {
	Warn(header, g.Voice.Prefix+": this answer is partial: it covers only the namespaces that you have access to")
}
