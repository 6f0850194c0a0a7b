package sandbox

import "golang.org/x/sys/unix"

// preferHugePages spares a guest most page faults and TLB misses. It is only advice.
func preferHugePages(mapped []byte) { _ = unix.Madvise(mapped, unix.MADV_HUGEPAGE) }
