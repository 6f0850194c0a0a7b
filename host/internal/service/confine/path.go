// Package confine keeps a tenant's paths inside the tenant's root, and its jobs' files within its quota.
package confine

import (
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// The limits of a tenant's path.
const (
	maxPath  = 1024
	maxName  = 240
	maxDepth = 32
)

// Every folder that the engine or the server works in has a name that starts with a dot and ends in hiddenSuffix.
const hiddenSuffix = ".mrhost"

// Clean checks a path or glob from a tenant, and gives its shortest form. The root is ".".
func Clean(name string) (string, error) {
	cleaned := path.Clean(name)
	names := strings.Split(cleaned, "/")
	fault := ""
	switch {
	case strings.Contains(name, "://"):
		fault = "names a storage endpoint, which tenants cannot; upload the files"
	case !filepath.IsLocal(cleaned):
		fault = "leads outside your files; write it relative to their root"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		fault = "must be UTF-8 text without control characters"
	case len(name) > maxPath || len(names) > maxDepth || slices.ContainsFunc(names, func(n string) bool { return len(n) > maxName }):
		fault = "is too long; a path has at most 1024 bytes and 32 names, each of at most 240 bytes"
	case Hidden(cleaned):
		fault = "has a name like .NAME" + hiddenSuffix + ", and those are the server's; choose another"
	default:
		return cleaned, nil
	}
	return "", api.Errorf(http.StatusBadRequest, "the path %.200q %s", name, fault)
}

// Hidden reports whether a path passes through a working folder, however the file system folds names.
func Hidden(name string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if strings.HasPrefix(part, ".") && strings.HasSuffix(strings.ToLower(strings.ToUpper(strings.TrimRight(part, ". "))), hiddenSuffix) {
			return true
		}
	}
	return false
}

// WorkFolder is the hidden folder in which a job prepares an output.
func WorkFolder(output string) string {
	return path.Join(path.Dir(output), "."+path.Base(output)+hiddenSuffix)
}
