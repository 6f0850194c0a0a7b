package pages

import "golang.org/x/sys/unix"

// preferHuge asks for 2 MiB pages, which spare most page faults and TLB misses.
func preferHuge(buffer []byte) { _ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) }
