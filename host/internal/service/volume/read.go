package volume

import (
	"archive/tar"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/mrhost/mrhost/host/internal/service/api"
	"github.com/mrhost/mrhost/host/internal/service/confine"
)

// OpenFile opens a file for reading.
func (v *Volume) OpenFile(name string) (*os.File, fs.FileInfo, error) {
	info, err := v.stat(name)
	if err != nil {
		return nil, nil, err
	}
	if info.IsDir() {
		return nil, nil, api.Errorf(http.StatusBadRequest, "%s is a folder; list it, or download it as an archive", name)
	}
	file, err := v.root.Open(name)
	if err != nil {
		return nil, nil, err
	}
	// An upload may have replaced the file meanwhile.
	if info, err = file.Stat(); err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// List describes what a folder holds, or one file.
func (v *Volume) List(name string) ([]api.File, error) {
	describe := func(info fs.FileInfo) api.File {
		file := api.File{Name: info.Name(), Modified: info.ModTime().UTC(), Folder: info.IsDir()}
		if !file.Folder {
			file.Size = info.Size()
		}
		return file
	}
	info, err := v.stat(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []api.File{describe(info)}, nil
	}
	entries, err := fs.ReadDir(v.root.FS(), name)
	files := []api.File{}
	for _, entry := range entries {
		if info, err := v.stat(path.Join(name, entry.Name())); err == nil && !confine.Hidden(entry.Name()) {
			files = append(files, describe(info))
		}
	}
	return files, err
}

// Archive writes the files under a folder as a tar archive. It leaves links out.
func (v *Volume) Archive(folder string, w io.Writer) error {
	if info, err := v.stat(folder); err != nil {
		return err
	} else if !info.IsDir() {
		return api.Errorf(http.StatusBadRequest, "%s is not a folder; download it as a file", folder)
	}
	archive, buffer := tar.NewWriter(w), make([]byte, copyBuffer)
	err := fs.WalkDir(v.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || confine.Hidden(name) {
			return err
		}
		file, info, err := v.OpenFile(name)
		if err != nil {
			return err
		}
		defer file.Close()
		err = archive.WriteHeader(&tar.Header{Name: strings.TrimPrefix(name, folder+"/"), Size: info.Size(), Mode: 0o644, ModTime: info.ModTime()})
		if err == nil {
			_, err = io.CopyBuffer(archive, io.LimitReader(file, info.Size()), buffer)
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
