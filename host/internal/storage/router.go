package storage

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
)

// Default serves local paths, s3:// and hdfs://. It reads no setting and makes no client until it meets a URL.
func Default() Store { return router{} }

type router struct{}

// Backend gives the store that serves path on behalf of store, for the sake of its optional interfaces.
// Only Default is seen through, so a store that confines another stays in the way.
func Backend(store Store, path string) (Store, error) {
	if _, routes := store.(router); !routes {
		return store, nil
	}
	if !IsURL(path) {
		return Local{}, nil
	}
	at, err := parse(path)
	if err != nil {
		return nil, err
	}
	return remoteFor(at)
}

// remotes shares connections among all users of one server under one set of variables.
var remotes struct {
	sync.Mutex
	stores map[string]Store
}

func remoteFor(at location) (store Store, err error) {
	settings := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "AWS_") && !strings.HasPrefix(variable, "HADOOP_") && !strings.HasPrefix(variable, metadataSwitch)
	})
	if at.scheme == "s3" {
		at.host = ""
	}
	key := strings.Join(append(settings, at.scheme, at.host), "\x00")
	remotes.Lock()
	defer remotes.Unlock()
	if store = remotes.stores[key]; store != nil {
		return store, nil
	}
	if at.scheme == "s3" {
		store, err = newS3()
	} else {
		store, err = newHDFS(at.host)
	}
	if err != nil {
		return nil, err
	}
	if remotes.stores == nil {
		remotes.stores = map[string]Store{}
	}
	remotes.stores[key] = store
	return store, nil
}

func (r router) Stat(ctx context.Context, path string) (Info, error) {
	store, err := Backend(r, path)
	if err != nil {
		return Info{}, err
	}
	return store.Stat(ctx, path)
}

func (r router) List(ctx context.Context, folder string) ([]string, error) {
	store, err := Backend(r, folder)
	if err != nil {
		return nil, err
	}
	return store.List(ctx, folder)
}

func (r router) Open(ctx context.Context, path string) (File, error) {
	store, err := Backend(r, path)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, path)
}

func (r router) OpenRange(ctx context.Context, path string, start, end int64) (File, error) {
	store, err := Backend(r, path)
	if err != nil {
		return nil, err
	}
	return OpenRange(ctx, store, path, start, end)
}

func (r router) Create(ctx context.Context, path string, hint Hint) (Writer, error) {
	store, err := Backend(r, path)
	if err != nil {
		return nil, err
	}
	return store.Create(ctx, path, hint)
}

func (r router) Remove(ctx context.Context, path string) error {
	store, err := Backend(r, path)
	if err != nil {
		return err
	}
	return store.Remove(ctx, path)
}
