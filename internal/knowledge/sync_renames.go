package knowledge

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// keepRenamed saves the document of a file that was renamed and broken in one commit. The contents cannot be
// compared, so a newly broken file keeps the vanished document whose name is most like its own, until it is mended.
func (p *planner) keepRenamed(earlier []FailedFile) {
	moved := map[string]bool{}
	for _, f := range p.changed {
		moved[string(f.sum[:])] = true
	}
	var vanished []string
	for _, path := range slices.Sorted(maps.Keys(p.unseen)) {
		if !moved[string(p.unseen[path].Sha256)] {
			vanished = append(vanished, strings.TrimPrefix(path, p.folder))
		}
	}
	keptFor := map[string]string{}
	for _, f := range earlier {
		keptFor[f.Path] = f.Kept
	}
	for _, i := range p.orphans[:min(len(p.orphans), mostRenamed)] {
		broken := &p.failed[i]
		kept, failedBefore := keptFor[broken.Path]
		if !failedBefore {
			kept = mostLike(broken.Path, vanished)
		}
		if at := slices.Index(vanished, kept); at >= 0 {
			broken.Kept, vanished = kept, slices.Delete(vanished, at, at+1)
			p.stale = append(p.stale, p.folder+kept)
			delete(p.unseen, p.folder+kept)
		}
	}
}

// mostRenamed bounds the work, since each broken file is compared with every vanished one.
const mostRenamed = 1000

func mostLike(path string, candidates []string) (closest string) {
	best := 0
	for _, candidate := range candidates {
		if score := likeness(path, candidate); score > best {
			best, closest = score, candidate
		}
	}
	return closest
}

// likeness is zero for two paths that share neither their format nor their name.
func likeness(a, b string) (score int) {
	name := func(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }
	formatA, _ := extract.FormatOf(a)
	formatB, _ := extract.FormatOf(b)
	switch {
	case name(a) == name(b):
		score = 2 * maxPath
	case formatA == formatB:
		score = 1
	default:
		return 0
	}
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		score++
	}
	return score
}
