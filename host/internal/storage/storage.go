// Package storage defines what a store of files does, and how its paths are spelled.
// The stores are in the packages below it, and package router chooses among them.
package storage

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"
)

// Store holds immutable files under paths. Every method is safe for concurrent use,
// and reports a missing path with an error that matches fs.ErrNotExist.
type Store interface {
	// Stat describes a file or folder, following symbolic links.
	Stat(ctx context.Context, path string) (Info, error)
	// List gives the names in a folder, sorted bytewise.
	List(ctx context.Context, folder string) ([]string, error)
	Open(ctx context.Context, path string) (File, error)
	// Create starts a file, and any folders above it.
	Create(ctx context.Context, path string, hint Hint) (Writer, error)
	// Remove deletes a file, or a folder with all it holds. A missing path is no error.
	Remove(ctx context.Context, path string) error
}

// Info describes a file or a folder.
type Info struct {
	Path string
	// Origin, if set, is the path that the file was uploaded from.
	Origin   string `json:",omitempty"`
	Size     int64
	Modified time.Time
	// Version changes whenever the content does, even if Size and Modified are kept. It may change at other times too.
	Version string `json:",omitempty"`
	IsDir   bool
	// Irregular marks a pipe, socket or device, whose size means nothing.
	Irregular bool `json:",omitempty"`
	// Upload names the unfinished upload that holds the file's bytes. Such a file cannot be read. See Uploader.
	Upload string `json:",omitempty" msgpack:",omitempty"`
	// ID, if the store has links or several names, is the same for all paths that lead to one file or folder.
	// IsLink says that the last name of Path is a symbolic link. Both hold on one machine only, so they are never stored.
	ID     string `json:"-" msgpack:"-"`
	IsLink bool   `json:"-" msgpack:"-"`
}

// Name is what guests and records call the file.
func (i Info) Name() string {
	if strings.HasSuffix(i.Path, "/"+SavedInput) {
		return "standard input"
	}
	return cmp.Or(i.Origin, i.Path)
}

// SavedInput is the name of a temporary file that holds standard input.
const SavedInput = "mrhost's standard input"

// Unchanged reports whether now describes the content that i did. A local Version is left out,
// since a new link or mode changes it too.
func (i Info) Unchanged(now Info) bool {
	return now.Size == i.Size && now.Modified.Equal(i.Modified) && (now.Version == i.Version || !IsURL(i.Path))
}

// File is an open file. ReadAt is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
}

// Hint tells a store what a new file is for.
type Hint struct {
	// Scratch marks a file that can be made again, so it need not survive a power cut.
	Scratch bool
	// Final marks a file that the job will not read again, so it need not stay in the page cache.
	Final bool
	// Memory is what a local file may spend on buffers to be written faster.
	Memory int64
	// Size is an upper bound on the file's size, or 0 if there is none.
	Size int64
	// Destination, if set, is where the file will be published. The file is not read until then, so an Uploader
	// may send its bytes straight there. Other stores ignore it.
	Destination string
}

// Writer is a file being written. Nobody may read the file before Commit returns.
// On a store that cannot rename, the file must appear only then, and in one step.
type Writer interface {
	io.Writer
	// Commit ends the file and, unless it is scratch, makes it durable.
	Commit() error
	// Discard removes the file. After Commit it does nothing, so it can be deferred.
	Discard()
}
