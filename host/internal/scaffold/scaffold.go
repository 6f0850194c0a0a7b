// Package scaffold writes a new guest: a word count with its test, data, config and SDK.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/abi"
	guestsdk "github.com/mrhost/mrhost/guest-sdk"
)

// The names end in .tmpl, so that Go's tools and git take no notice of them.
//
//go:embed all:templates
var templates embed.FS

// Languages are those that Write knows.
var Languages = []string{"go", "rust", "c"}

// A part is a folder of embedded files, and where in the new guest it goes.
type part struct {
	source   fs.FS
	from, to string
}

func parts(language string) []part {
	own := []part{{templates, "templates/common", "."}, {templates, "templates/" + language, "."}}
	if language == "go" {
		return append(own, part{guestsdk.Source, "go", "sdk/guest-sdk/go"}, part{abi.Source, ".", "sdk/abi"})
	}
	return append(own, part{guestsdk.Source, language, "sdk"})
}

// Write makes a guest in dir, which may exist. If any name that it needs there is taken,
// it writes nothing and the error is an fs.ErrExist.
func Write(dir, language string) error {
	files := map[string][]byte{}
	for _, p := range parts(language) {
		if err := p.collect(files); err != nil {
			return err
		}
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		top, _, _ := strings.Cut(name, "/")
		if _, err := os.Lstat(filepath.Join(dir, top)); err == nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, top), fs.ErrExist)
		}
	}
	for _, name := range names {
		if err := create(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (p part) collect(files map[string][]byte) error {
	folder, err := fs.Sub(p.source, p.from)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasSuffix(name, "_test.go") && name != "source.go":
			files[path.Join(p.to, strings.TrimSuffix(name, ".tmpl"))], err = fs.ReadFile(folder, name)
		}
		return err
	})
}

func create(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
