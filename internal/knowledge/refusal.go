package knowledge

import (
	"errors"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/gitfetch"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
)

// refusal words what is wrong with a file, by its name. Any other error is left as it is.
func refusal(path string, err error) error {
	for _, known := range []struct {
		err     error
		kind    fault.Kind
		message string
	}{
		{extract.ErrUnsupported, fault.Invalid, "knowledge.refused.type"},
		{extract.ErrTooLarge, fault.TooLarge, "knowledge.refused.size"},
		{extract.ErrUnpacked, fault.TooLarge, "knowledge.refused.unpacked"},
		{extract.ErrTooManyParts, fault.TooLarge, "knowledge.refused.parts"},
		{extract.ErrLargeHTML, fault.TooLarge, "knowledge.refused.html"},
		{extract.ErrEncoding, fault.Invalid, "knowledge.refused.encoding"},
		{extract.ErrEmpty, fault.Invalid, "knowledge.refused.empty"},
		{extract.ErrScanned, fault.Invalid, "knowledge.refused.scanned"},
		{extract.ErrEncrypted, fault.Invalid, "knowledge.refused.encrypted"},
		{extract.ErrBroken, fault.Invalid, "knowledge.refused.broken"},
		{extract.ErrPointer, fault.Invalid, "knowledge.refused.lfs"},
		{extract.ErrTooSlow, fault.Invalid, "knowledge.refused.slow"},
	} {
		if errors.Is(err, known.err) {
			return fault.New(known.kind, known.message, fault.Args{Name: input.Clip(path, maxPath)}).On("file")
		}
	}
	return err
}

// syncFailure is the id of the message that says why a sync failed.
func syncFailure(err error) string {
	switch {
	case errors.Is(err, netguard.ErrNotPublic):
		return "knowledge.sync.not_public"
	case errors.Is(err, gitfetch.ErrCertificate):
		return "knowledge.sync.certificate"
	case errors.Is(err, gitfetch.ErrRefused):
		return "knowledge.sync.refused"
	case errors.Is(err, gitfetch.ErrNoBranch):
		return "knowledge.sync.no_branch"
	case errors.Is(err, gitfetch.ErrNoFolder):
		return "knowledge.sync.no_folder"
	case errors.Is(err, gitfetch.ErrTooLarge):
		return "knowledge.sync.too_large"
	case errors.Is(err, gitfetch.ErrUnreachable):
		return "knowledge.sync.unreachable"
	}
	return fault.All(err)[0].Message
}
