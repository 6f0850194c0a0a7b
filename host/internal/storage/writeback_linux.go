package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback is only a hint: the final sync reports any failure.
func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

// dropFromCache frees those of the file's first length bytes that have reached the disk.
func dropFromCache(file *os.File, length int64) {
	_ = unix.Fadvise(int(file.Fd()), 0, length, unix.FADV_DONTNEED)
}
