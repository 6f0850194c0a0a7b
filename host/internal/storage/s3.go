package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// s3Store serves s3://BUCKET/KEY. A folder is the prefix of the keys in it.
type s3Store struct{ client *minio.Core }

// do makes a request about path until it succeeds or is hopeless.
func (s *s3Store) do(ctx context.Context, op, path string, request func(at location) error) error {
	at, err := parseS3(path)
	if err != nil {
		return err
	}
	return retry(ctx, op, path, func() error { return explainS3(request(at)) })
}

func parseS3(path string) (location, error) {
	at, err := parse(path)
	if err == nil {
		if err = errors.Join(s3utils.CheckValidBucketName(at.host), s3utils.CheckValidObjectNamePrefix(at.key)); err != nil {
			err = &fs.PathError{Op: "parse", Path: path, Err: err}
		}
	}
	return at, err
}

// prefix is what the keys in a folder start with.
func (l location) prefix() string { return strings.TrimPrefix(l.key+"/", "/") }

func objectInfo(path string, object minio.ObjectInfo) Info {
	// A listing gives milliseconds, but a header does not.
	return Info{Path: path, Size: object.Size, Modified: object.LastModified.UTC().Truncate(time.Second), Version: strings.Trim(object.ETag, `"`)}
}

// head describes an object, and takes a folder for missing.
func (s *s3Store) head(ctx context.Context, path string) (info Info, err error) {
	err = s.do(ctx, "stat", path, func(at location) error {
		if at.key == "" {
			return fault{"it is a bucket", fs.ErrNotExist}
		}
		object, err := s.client.StatObject(ctx, at.host, at.key, minio.StatObjectOptions{})
		info = objectInfo(path, object)
		return err
	})
	return info, err
}

func (s *s3Store) Stat(ctx context.Context, path string) (Info, error) {
	info, err := s.head(ctx, path)
	// Some tools mark a folder with an empty object of its name.
	mayBeMarker := err == nil && info.Size == 0
	if !mayBeMarker && !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	err = s.do(ctx, "stat", path, func(at location) error {
		for object := range s.client.ListObjectsIter(ctx, at.host, minio.ListObjectsOptions{Prefix: at.prefix(), Recursive: true, MaxKeys: 1}) {
			return object.Err
		}
		if at.key == "" {
			return ctx.Err()
		}
		return fault{fs.ErrNotExist.Error(), fs.ErrNotExist}
	})
	if mayBeMarker && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return info, nil
	} else if err != nil {
		return Info{}, err
	}
	return Info{Path: path, IsDir: true}, nil
}

func (s *s3Store) Open(ctx context.Context, path string) (File, error) {
	return openWhole(s, s.file(ctx, path, 0))
}

func (s *s3Store) OpenRange(ctx context.Context, path string, _, end int64) (File, error) {
	return s.file(ctx, path, end), nil
}

func (s *s3Store) file(ctx context.Context, path string, end int64) *remoteFile {
	return &remoteFile{ctx: ctx, path: path, end: end, explain: explainS3, fetch: func(start, end int64) (*stream, error) {
		at, err := parseS3(path)
		var options minio.GetObjectOptions
		if err = errors.Join(err, options.SetRange(start, end-1)); err != nil {
			return nil, err
		}
		body, object, header, err := s.client.GetObject(ctx, at.host, at.key, options)
		if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
			object, err = s.client.StatObject(ctx, at.host, at.key, minio.StatObjectOptions{})
			return &stream{http.NoBody, start, start, object.ETag}, explainS3(err)
		}
		if err != nil {
			return nil, explainS3(err)
		}
		if object.Size < 0 || start > 0 && header.Get("Content-Range") == "" {
			_ = body.Close()
			return nil, fault{text: "the S3 server did not answer with the range that was asked for"}
		}
		return &stream{body, start, start + object.Size, object.ETag}, nil
	}}
}
