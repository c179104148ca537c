package gitfetch

import (
	"io"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// longestPath is more than any system can check out, and so bounds the depth of a walk.
const longestPath = 4096

// File is one file of a commit.
type File struct {
	Path    string // within the folder
	Data    []byte
	Symlink bool // then it has no data
}

// Files unpacks what Download wrote and gives the files under folder whose paths are wanted. Submodules are left out.
func (t Tip) Files(pack io.ReaderAt, folder string, wanted func(path string) bool) ([]File, error) {
	objects, err := unpack(pack)
	if err != nil {
		return nil, err
	}
	commit, err := object.GetCommit(objects, t.hash)
	if err != nil {
		return nil, explain(err)
	}
	tree, err := commit.Tree()
	if err != nil {
		return nil, explain(err)
	}
	if folder != "" {
		tree, err = tree.Tree(folder)
		if err != nil {
			return nil, ErrNoFolder
		}
	}
	w := walk{objects: objects, wanted: wanted, entries: MaxEntries, room: MaxBytes}
	if err := w.folder(tree, ""); err != nil {
		return nil, err
	}
	return w.files, nil
}

// walk stands in for go-git's walker, which gives up on a name that is unsafe to check out, such as macOS's
// "Icon\r", and takes a folder that it cannot read for the end of the tree.
type walk struct {
	objects storer.EncodedObjectStorer
	wanted  func(path string) bool
	files   []File
	// How many more entries and bytes are allowed. The pack was measured already, but one object may be at many paths.
	entries, room int
}

func (w *walk) folder(tree *object.Tree, prefix string) error {
	for _, entry := range tree.Entries {
		path := prefix + entry.Name
		if err := w.visit(entry, path); err != nil {
			return err
		}
		w.entries, w.room = w.entries-1, w.room-len(path)
		if w.entries < 0 || w.room < 0 {
			return ErrTooLarge
		}
	}
	return nil
}

func (w *walk) visit(entry object.TreeEntry, path string) error {
	switch {
	case len(path) > longestPath:
		return ErrTooLarge
	case entry.Mode == filemode.Dir:
		tree, err := object.GetTree(w.objects, entry.Hash)
		if err != nil {
			return explain(err)
		}
		return w.folder(tree, path+"/")
	case !entry.Mode.IsFile() || !w.wanted(path):
	case entry.Mode == filemode.Symlink:
		w.files = append(w.files, File{Path: path, Symlink: true})
	default:
		blob, err := object.GetBlob(w.objects, entry.Hash)
		if err != nil {
			return explain(err)
		}
		text, err := object.NewFile(path, entry.Mode, blob).Contents()
		if err != nil {
			return explain(err)
		}
		w.files, w.room = append(w.files, File{Path: path, Data: []byte(text)}), w.room-len(text)
	}
	return nil
}
