package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Save writes each change to the file that it belongs in. A file is replaced in one step, so neither a full disk
// nor a kubectl that reads at that moment meets half of it. client-go would empty the file and then fill it.
func (f *File) Save() error {
	home, clearing := f.paths.GetDefaultFilename(), f.loaded.CurrentContext != "" && f.config.CurrentContext == ""
	names := slices.Compact(slices.Sorted(slices.Values(append(f.paths.GetLoadingPrecedence(), home))))
	for _, name := range names {
		if err := rewrite(name, func(stored *clientcmdapi.Config) {
			here := func(origin string) bool { return cmp.Or(origin, home) == name }
			carry(stored.Clusters, f.loaded.Clusters, f.config.Clusters,
				func(c *clientcmdapi.Cluster) bool { return here(c.LocationOfOrigin) })
			carry(stored.AuthInfos, f.loaded.AuthInfos, f.config.AuthInfos,
				func(u *clientcmdapi.AuthInfo) bool { return here(u.LocationOfOrigin) })
			carry(stored.Contexts, f.loaded.Contexts, f.config.Contexts,
				func(c *clientcmdapi.Context) bool { return here(c.LocationOfOrigin) })
			if clearing && stored.CurrentContext == f.loaded.CurrentContext ||
				!clearing && name == home && f.config.CurrentContext != f.loaded.CurrentContext {
				stored.CurrentContext = f.config.CurrentContext
			}
		}); err != nil {
			return fmt.Errorf("write the kubeconfig: %w", err)
		}
	}
	return nil
}

// carry repeats in one file's section the changes from before to after that belong in that file.
func carry[T any](stored, before, after map[string]*T, belongs func(*T) bool) {
	for name, entry := range before {
		if after[name] == nil && belongs(entry) {
			delete(stored, name)
		}
	}
	for name, entry := range after {
		if !reflect.DeepEqual(entry, before[name]) && belongs(entry) {
			stored[name] = entry
		}
	}
}

// rewrite neither locks nor touches a file that edit leaves as it is, which may well be read-only.
func rewrite(name string, edit func(*clientcmdapi.Config)) error {
	if text, err := edited(name, edit); err != nil || text == nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(name+".lock", os.O_CREATE|os.O_EXCL, 0o600) // the one that kubectl takes
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the kubeconfig is locked (%w); try again, or delete that file if no kubectl is running", err)
	} else if err != nil {
		return err
	}
	defer os.Remove(lock.Name())
	defer lock.Close()
	text, err := edited(name, edit) // again, now that nobody else can write
	if err != nil || text == nil {
		return err
	}
	return replace(name, text)
}

// edited gives the file's new text, or nil if edit changes nothing.
func edited(name string, edit func(*clientcmdapi.Config)) ([]byte, error) {
	stored, err := clientcmd.LoadFromFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		stored = clientcmdapi.NewConfig()
	} else if err != nil {
		return nil, err
	}
	before := stored.DeepCopy()
	edit(stored)
	if reflect.DeepEqual(stored, before) {
		return nil, nil
	}
	return clientcmd.Write(*stored)
}

// replace keeps a file's mode, and a symbolic link to it.
func replace(name string, text []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(name); err == nil {
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}
	next, err := os.CreateTemp(filepath.Dir(name), ".curfew-")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(text)
	if err := errors.Join(err, next.Chmod(mode), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), name)
}
