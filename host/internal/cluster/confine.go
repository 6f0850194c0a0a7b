package cluster

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mrhost/mrhost/host/internal/sandbox"
	"github.com/mrhost/mrhost/host/internal/service/confine"
	"github.com/mrhost/mrhost/host/internal/storage"
)

// files gives the store as the tenant's job may see it, or all of it if there is no tenant.
func (t *Tenant) files(m *meter) (_ storage.Store, done func(), _ error) {
	if t == nil {
		return store, func() {}, nil
	}
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return nil, nil, unseen(t.Root, err)
	}
	return confined{confine.NewStore(root, nil, m.count), t.Scratch, m}, func() { _ = root.Close() }, nil
}

// cache keeps the tenant's compiled modules from all others'.
func (t *Tenant) cache() (string, error) {
	if t == nil {
		return "", nil
	}
	cache, err := sandbox.DefaultCacheDir()
	return filepath.Join(cache, "tenants", t.key()), err
}

// confined is a tenant's root, and beside it the scratch folder of one job.
type confined struct {
	root    storage.Store
	scratch string
	meter   *meter
}

// alias stands for the scratch folder in the paths that guests are shown. It is hidden, so no tenant's folder has its name.
// It holds the job's random ID, which is drawn after the config is fixed, so no path or glob there can spell it.
func (c confined) alias() string {
	_, name := storage.Split(c.scratch)
	return confine.WorkFolder(name)
}

// route gives the store that has path, and its name there.
func (c confined) route(path string) (_ storage.Store, name string, inScratch bool) {
	for _, prefix := range []string{c.scratch, c.alias()} {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(path), filepath.ToSlash(prefix)+"/"); ok && filepath.IsLocal(rest) {
			return store, storage.Join(c.scratch, rest), true
		}
	}
	return c.root, path, false
}

func (c confined) Stat(ctx context.Context, path string) (storage.Info, error) {
	in, name, inScratch := c.route(path)
	info, err := in.Stat(ctx, name)
	if inScratch {
		info.Path = c.alias() + filepath.ToSlash(strings.TrimPrefix(name, c.scratch))
	}
	return info, err
}

func (c confined) List(ctx context.Context, folder string) ([]string, error) {
	in, name, _ := c.route(folder)
	return in.List(ctx, name)
}

func (c confined) Open(ctx context.Context, path string) (storage.File, error) {
	in, name, _ := c.route(path)
	return in.Open(ctx, name)
}

func (c confined) OpenRange(ctx context.Context, path string, start, end int64) (storage.File, error) {
	in, name, _ := c.route(path)
	return storage.OpenRange(ctx, in, name, start, end)
}

func (c confined) Create(ctx context.Context, path string, hint storage.Hint) (storage.Writer, error) {
	in, name, inScratch := c.route(path)
	w, err := in.Create(ctx, name, hint)
	if err != nil || !inScratch {
		return w, err
	}
	return &spill{Writer: w, meter: c.meter}, nil
}

func (c confined) Remove(ctx context.Context, path string) error {
	in, name, inScratch := c.route(path)
	if !inScratch {
		return in.Remove(ctx, name)
	}
	info, _ := in.Stat(ctx, name)
	if err := in.Remove(ctx, name); err != nil || info.IsDir {
		return err
	}
	return c.meter.count(true, -info.Size)
}

// spill meters a file in scratch.
type spill struct {
	storage.Writer
	meter *meter
	// refund is what Discard gives back.
	refund int64
}

func (s *spill) Write(p []byte) (int, error) {
	if err := s.meter.count(true, int64(len(p))); err != nil {
		return 0, err
	}
	s.refund += int64(len(p))
	return s.Writer.Write(p)
}

func (s *spill) Commit() error {
	err := s.Writer.Commit()
	if err == nil {
		s.refund = 0
	}
	return err
}

func (s *spill) Discard() {
	s.Writer.Discard()
	_ = s.meter.count(true, -s.refund)
	s.refund = 0
}
