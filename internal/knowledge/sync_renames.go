package knowledge

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// keepRenamed saves the document of a file that was renamed and broken in one commit. The contents cannot be
// compared, so a newly broken file keeps a vanished document of nearly the same name, until it is mended.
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

// likeness is zero unless two files have the same name, or differ only by words added to one, as in a.md and a-new.md.
func likeness(a, b string) int {
	name := func(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }
	extends := func(long, short string) bool {
		added, begins := strings.CutPrefix(name(long), name(short))
		return begins && strings.IndexAny(added, "-_. ") == 0 && path.Dir(a) == path.Dir(b) && path.Ext(a) == path.Ext(b)
	}
	switch {
	case name(a) == name(b) && path.Dir(a) == path.Dir(b):
		return 3
	case name(a) == name(b):
		return 2
	case extends(a, b) || extends(b, a):
		return 1
	}
	return 0
}
