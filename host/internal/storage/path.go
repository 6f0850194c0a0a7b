package storage

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// location is a parsed URL. Its key is literal, as in Hadoop and the AWS CLI: nothing is percent-decoded.
type location struct {
	scheme, host string
	// key is clean, with no slash at either end.
	key string
}

func (l location) String() string {
	return l.scheme + "://" + l.host + "/" + l.key
}

// Scheme gives a URL's scheme in lower case, or "" for a local path.
func Scheme(name string) string {
	scheme, _, found := strings.Cut(name, "://")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\`) {
		return ""
	}
	return strings.ToLower(scheme)
}

// IsURL reports whether name is not a local path.
func IsURL(name string) bool { return Scheme(name) != "" }

// ErrSecretInURL refuses a URL with a user or password, without repeating it.
var ErrSecretInURL = errors.New("a URL may not hold a user, key or password; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or HADOOP_USER_NAME")

// CheckURL fails if name is a URL that no store takes. Call it before name goes into a message.
func CheckURL(name string) (err error) {
	if IsURL(name) {
		_, err = parse(name)
	}
	return err
}

func parse(name string) (location, error) {
	scheme := Scheme(name)
	_, rest, _ := strings.Cut(name, "://")
	host, key, _ := strings.Cut(rest, "/")
	_, port, hasPort := strings.Cut(host[strings.LastIndexByte(host, ']')+1:], ":")
	// A secret key may hold a slash, which puts the @ after the host.
	if strings.Contains(host, "@") || hasPort && strings.Contains(key, "@") && (port == "" || strings.Trim(port, "0123456789") != "") ||
		strings.Contains(key, "X-Amz-Signature=") {
		return location{}, ErrSecretInURL
	}
	switch {
	case scheme != "s3" && scheme != "s3a" && scheme != "hdfs":
		return location{}, fmt.Errorf("%s:// is not a store; use a local path, s3:// or hdfs://", scheme)
	case scheme != "hdfs" && (host == "" || hasPort):
		return location{}, errors.New("an S3 URL is s3://BUCKET/KEY; the server goes in AWS_ENDPOINT_URL")
	}
	return location{strings.TrimSuffix(scheme, "a"), host, path.Clean("/" + key)[1:]}, nil
}

// Abs gives the one clean, absolute spelling of a path or URL.
func Abs(name string) (string, error) {
	if !IsURL(name) {
		return filepath.Abs(name)
	}
	at, err := parse(name)
	if err != nil {
		return "", err
	}
	return at.String(), nil
}

// Join appends names, which may hold forward slashes, to a local folder or a URL.
func Join(folder string, names ...string) string {
	if !IsURL(folder) {
		return filepath.Join(folder, filepath.Join(names...))
	}
	return strings.TrimSuffix(folder, "/") + "/" + path.Join(names...)
}

// Split cuts the last name off a clean path or URL. A root keeps its slash, and has the name "".
func Split(name string) (folder, base string) {
	if !IsURL(name) {
		_, base = filepath.Split(name)
		return filepath.Dir(name), base
	}
	if strings.Count(name, "/") == 2 {
		return name, ""
	}
	if folder, base = path.Split(name); strings.Count(folder, "/") > 3 {
		folder = strings.TrimSuffix(folder, "/")
	}
	return folder, base
}
