package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// A file is a member of an archive. Only its content comes from the disk.
type file struct {
	name, source string
	mode         fs.FileMode
}

// modified is every member's time, so that archives can be reproduced.
var modified = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func packTar(folder string, files []file) ([]byte, error) {
	var b bytes.Buffer
	compressor := gzip.NewWriter(&b)
	w := tar.NewWriter(compressor)
	err := pack(files, func(f file, size int) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(size), ModTime: modified})
	})
	err = errors.Join(err, w.Close(), compressor.Close())
	return b.Bytes(), err
}

func packZip(folder string, files []file) ([]byte, error) {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	err := pack(files, func(f file, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		return w.CreateHeader(header)
	})
	err = errors.Join(err, w.Close())
	return b.Bytes(), err
}

func pack(files []file, create func(f file, size int) (io.Writer, error)) error {
	for _, f := range files {
		data, err := os.ReadFile(f.source)
		if err != nil {
			return err
		}
		w, err := create(f, len(data))
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
