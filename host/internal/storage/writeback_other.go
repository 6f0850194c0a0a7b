//go:build !linux

package storage

import (
	"errors"
	"os"
)

func startWriteback(*os.File, int64, int64) {}
func dropFromCache(*os.File, int64)         {}
func allowsDirect(*os.File) bool            { return false }
func setDirect(*os.File, bool) error        { return errors.ErrUnsupported }
