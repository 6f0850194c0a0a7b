package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// hdfsStore serves one cluster.
type hdfsStore struct {
	options hdfs.ClientOptions
	mu      sync.Mutex
	current *hdfsClient
}

// hdfsClient is a connection to the namenode. Once replaced, it stays open for those who still hold it.
type hdfsClient struct {
	*hdfs.Client
	holders sync.WaitGroup
}

// hold gives the current client. The caller must call holders.Done.
func (s *hdfsStore) hold() (*hdfsClient, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		options, err := signIn(s.options)
		if err != nil {
			return nil, err
		}
		client, err := hdfs.NewClient(options)
		if err != nil {
			return nil, err
		}
		// The client caches these without a lock, so they are fetched before it is shared.
		if _, err := client.ServerDefaults(); err != nil {
			_ = client.Close()
			return nil, err
		}
		s.current = &hdfsClient{Client: client}
	}
	s.current.holders.Add(1)
	return s.current, nil
}

func (s *hdfsStore) retire(client *hdfsClient) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == client {
		s.current = nil
		go func() {
			client.holders.Wait()
			_ = client.Close()
		}()
	}
}

// callOnce makes one request about path.
func callOnce[T any](ctx context.Context, s *hdfsStore, path string, request func(c *hdfsClient, name string) (T, error)) (T, error) {
	return await(ctx, func() (result T, _ error) {
		at, err := parse(path)
		if err != nil {
			return result, err
		}
		client, err := s.hold()
		if err != nil {
			return result, explainHDFS(err)
		}
		defer client.holders.Done()
		result, err = request(client, "/"+at.key)
		if err = explainHDFS(err); errors.Is(err, errDisconnected) {
			s.retire(client)
		}
		return result, err
	})
}

// call makes a request about path until it succeeds or is hopeless.
func call[T any](ctx context.Context, s *hdfsStore, op, path string, request func(c *hdfsClient, name string) (T, error)) (result T, err error) {
	err = retry(ctx, op, path, func() (err error) {
		result, err = callOnce(ctx, s, path, request)
		return err
	})
	return result, err
}

func (s *hdfsStore) do(ctx context.Context, op, path string, request func(c *hdfsClient, name string) error) error {
	_, err := call(ctx, s, op, path, func(c *hdfsClient, name string) (struct{}, error) { return struct{}{}, request(c, name) })
	return err
}

func hdfsInfo(path string, file fs.FileInfo) Info {
	status := file.Sys().(*hdfs.FileStatus)
	return Info{
		Path: path, Size: file.Size(), Modified: file.ModTime().UTC(), IsDir: file.IsDir(),
		Version: fmt.Sprintf("%x-%x-%x", status.GetFileId(), status.GetModificationTime(), file.Size()),
	}
}

func (s *hdfsStore) Stat(ctx context.Context, path string) (Info, error) {
	return call(ctx, s, "stat", path, func(c *hdfsClient, name string) (Info, error) {
		file, err := c.Stat(name)
		if err != nil {
			return Info{}, err
		}
		return hdfsInfo(path, file), nil
	})
}

func (s *hdfsStore) List(ctx context.Context, folder string) ([]string, error) {
	return namesOf(s.Describe(ctx, folder))
}

func (s *hdfsStore) Describe(ctx context.Context, folder string) ([]Info, error) {
	return call(ctx, s, "list", folder, func(c *hdfsClient, name string) ([]Info, error) {
		opened, err := c.Open(name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		if !opened.Stat().IsDir() {
			return nil, fault{"it is not a folder", fs.ErrNotExist}
		}
		files, err := opened.Readdir(0)
		entries := make([]Info, len(files))
		for i, file := range files {
			entries[i] = hdfsInfo(Join(folder, file.Name()), file)
		}
		slices.SortFunc(entries, func(a, b Info) int { return strings.Compare(a.Path, b.Path) })
		return entries, err
	})
}

func (s *hdfsStore) Walk(ctx context.Context, folder string) (names []string, _ error) {
	entries, err := s.Describe(ctx, folder)
	for _, entry := range entries {
		_, name := Split(entry.Path)
		if !entry.IsDir {
			names = append(names, name)
			continue
		}
		inner, err := s.Walk(ctx, entry.Path)
		if err != nil {
			return nil, err
		}
		for _, below := range inner {
			names = append(names, name+"/"+below)
		}
	}
	return names, err
}

func (s *hdfsStore) Open(ctx context.Context, path string) (File, error) {
	return openWhole(s, s.file(ctx, path, 0))
}

func (s *hdfsStore) OpenRange(ctx context.Context, path string, _, end int64) (File, error) {
	return s.file(ctx, path, end), nil
}

func (s *hdfsStore) file(ctx context.Context, path string, end int64) *remoteFile {
	return &remoteFile{ctx: ctx, path: path, end: end, explain: explainHDFS, fetch: func(start, end int64) (*stream, error) {
		return callOnce(ctx, s, path, func(c *hdfsClient, name string) (*stream, error) {
			file, err := c.Open(name)
			if err != nil {
				return nil, err
			}
			info := hdfsInfo(path, file.Stat())
			switch {
			case file.Stat().Sys().(*hdfs.FileStatus).GetEcPolicy() != nil:
				return nil, fault{text: "it is erasure-coded, which mrhost cannot read; copy it to a replicated folder"}
			case start >= info.Size:
				return &stream{http.NoBody, start, start, info.Version}, nil
			}
			if _, err := file.Seek(start, io.SeekStart); err != nil {
				return nil, err
			}
			// An empty read fetches the file's blocks, after which it no longer needs the namenode.
			if _, err := file.Read(nil); err != nil {
				return nil, err
			}
			return &stream{file, start, min(end, info.Size), info.Version}, nil
		})
	}}
}

func (s *hdfsStore) Remove(ctx context.Context, path string) error {
	err := s.do(ctx, "remove", path, func(c *hdfsClient, name string) error {
		if name == "/" {
			return fault{text: "will not remove the whole file system"}
		}
		return c.RemoveAll(name)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *hdfsStore) Mkdir(ctx context.Context, path string) error {
	if err := s.do(ctx, "make", path, func(c *hdfsClient, name string) error { return c.Mkdir(name, 0o755) }); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (s *hdfsStore) Rmdir(ctx context.Context, path string) error {
	return s.do(ctx, "remove", path, func(c *hdfsClient, name string) error { return c.Remove(name) })
}

func (s *hdfsStore) Rename(ctx context.Context, from, to string) error {
	target, err := parse(to)
	if err != nil {
		return err
	}
	var moved *uint64
	return s.do(ctx, "rename", from, func(c *hdfsClient, name string) error {
		// An earlier try may have worked, and only its answer been lost.
		if moved != nil {
			if there, err := c.Stat("/" + target.key); err == nil && there.Sys().(*hdfs.FileStatus).GetFileId() == *moved {
				return nil
			}
		}
		source, err := c.Stat(name)
		if err != nil {
			return err
		}
		moved = source.Sys().(*hdfs.FileStatus).FileId
		return c.Rename(name, "/"+target.key)
	})
}
