package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// download unpacks the packages into root, unless an earlier run did. It installs nothing.
func download(root string) (err error) {
	if _, err := os.Stat(root); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(root), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(root), "download")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if _, err := command(scratch, "apt-get", append([]string{"download"}, packages...)...); err != nil {
		return fmt.Errorf("%w\nthe corpus needs Debian 12, after apt-get update", err)
	}
	archives, err := os.ReadDir(scratch)
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if _, err := command(scratch, "dpkg-deb", "--extract", archive.Name(), "all"); err != nil {
			return err
		}
	}
	kept := filepath.Join(scratch, "kept")
	for _, folder := range []string{darktable, ufo, silx} {
		if err := os.CopyFS(filepath.Join(kept, folder), os.DirFS(filepath.Join(scratch, "all", folder))); err != nil {
			return err
		}
	}
	if err := writeFile(filepath.Join(kept, stubHeader), ""); err != nil {
		return err
	}
	return os.Rename(kept, root)
}
