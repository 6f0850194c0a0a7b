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

// allowsDirect reports whether whole pages of the file can go straight to the disk. Linux tells since 6.1.
func allowsDirect(file *os.File) bool {
	var info unix.Statx_t
	err := unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_DIOALIGN, &info)
	return err == nil && info.Dio_offset_align > 0 && int(max(info.Dio_offset_align, info.Dio_mem_align)) <= os.Getpagesize()
}

// setDirect replaces the file's status flags, of which a new file has none.
func setDirect(file *os.File, direct bool) error {
	flags := 0
	if direct {
		flags = unix.O_DIRECT
	}
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
	return err
}
