package storage

import (
	"cmp"
	"errors"
	"syscall"
	"testing"
)

func TestLimitOnFileSizeIsNamed(t *testing.T) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: directFrom + 5001, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }()
	w, _ := createFinal(t)
	_, err := w.Write(make([]byte, directFrom+chunkSize))
	if err = cmp.Or(err, w.Commit()); !errors.Is(err, syscall.EFBIG) {
		t.Errorf("got %v, want %v", err, syscall.EFBIG)
	}
}
