package jail

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// allowed are the system calls of Go's runtime, of glibc's threads, and of work on files, which Landlock confines.
const allowed = `
	brk mmap mprotect mremap munmap
	exit exit_group futex getpid gettid membarrier restart_syscall rseq sched_getaffinity sched_yield set_robust_list
	rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
	clock_gettime clock_nanosleep gettimeofday nanosleep
	epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2
	getegid geteuid getgid getrandom getrlimit getrusage getuid sysinfo
	close copy_file_range fadvise64 fdatasync flock fsync ftruncate lseek pread64 pwrite64 read sync_file_range write writev
	fstat fstatat getcwd getdents64 lstat newfstatat readlinkat stat statx
	mkdirat renameat renameat2 unlinkat`

// ignored are the calls that change a file's mode, owner, times or attributes, which Landlock would allow on any file.
// They do nothing and report success, so that a job can still replace an output.
const ignored = `fchmod fchmodat fchmodat2 fchown fchownat removexattr setxattr utimensat`

// succeed stands for the error number 0 until the program is assembled, since the library would make EPERM of that.
const succeed = seccomp.ActionTrace

const newNamespaces = unix.CLONE_NEWCGROUP | unix.CLONE_NEWIPC | unix.CLONE_NEWNET | unix.CLONE_NEWNS |
	unix.CLONE_NEWPID | unix.CLONE_NEWUSER | unix.CLONE_NEWUTS

// groups says what becomes of each call. The first group that matches decides, and any other call fails with EPERM.
func groups(known *arch.Info) []seccomp.SyscallGroup {
	named := func(action seccomp.Action, names string) seccomp.SyscallGroup {
		return seccomp.SyscallGroup{Action: action, Names: slices.DeleteFunc(strings.Fields(names), func(name string) bool {
			_, exists := known.SyscallNames[name]
			return !exists
		})}
	}
	allowIf := func(name string, all ...seccomp.Condition) seccomp.SyscallGroup {
		return seccomp.SyscallGroup{Action: seccomp.ActionAllow, NamesWithCondtions: []seccomp.NameWithConditions{{Name: name, Conditions: all}}}
	}
	argument := func(index uint32, operation seccomp.Operation, value int) seccomp.Condition {
		return seccomp.Condition{Argument: index, Operation: operation, Value: uint64(value)}
	}
	return []seccomp.SyscallGroup{
		named(seccomp.ActionAllow, allowed),
		named(succeed, ignored),
		// Landlock would not confine this, so files seem to have no attributes.
		named(seccomp.ActionErrno|seccomp.Action(unix.ENOTSUP), "getxattr"),
		// A filter cannot read the flags of clone3. This answer makes glibc use clone.
		named(seccomp.ActionErrno|seccomp.Action(unix.ENOSYS), "clone3"),
		allowIf("clone", argument(0, seccomp.BitsSet, unix.CLONE_THREAD), argument(0, seccomp.BitsNotSet, newNamespaces)),
		allowIf("tgkill", argument(0, seccomp.Equal, os.Getpid())),
		// Before Linux 6.2, Landlock lets a file be emptied by opening it for reading.
		allowIf("openat", argument(2, seccomp.BitsNotSet, unix.O_TRUNC)),
		allowIf("openat", argument(2, seccomp.BitsSet, unix.O_WRONLY), argument(2, seccomp.BitsNotSet, unix.O_RDWR)),
		allowIf("openat", argument(2, seccomp.BitsSet, unix.O_RDWR), argument(2, seccomp.BitsNotSet, unix.O_WRONLY)),
		// Other commands can have signals sent to another process.
		allowIf("fcntl", argument(1, seccomp.LessOrEqual, unix.F_SETFL)),
		allowIf("fcntl", argument(1, seccomp.Equal, unix.F_DUPFD_CLOEXEC)),
		allowIf("madvise", argument(2, seccomp.LessThan, unix.MADV_HWPOISON)),
		// A process may read its own limits, and set none.
		allowIf("prlimit64", argument(0, seccomp.Equal, 0), argument(2, seccomp.Equal, 0)),
	}
}

// assemble makes one program of the groups. Each is assembled by itself, since the library does not load the
// call's number again after a condition has failed, and would compare the argument with the next number.
func assemble() (program []bpf.Instruction, _ error) {
	known, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	for _, group := range groups(known) {
		policy := seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{group}}
		part, err := policy.Assemble()
		if err != nil {
			return nil, err
		}
		if i := slices.Index(part, bpf.Instruction(bpf.RetConstant{Val: uint32(succeed)})); i >= 0 {
			part[i] = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO}
		}
		// Each part ends with the default action, and the next part takes its place.
		program = append(program[:max(len(program)-1, 0)], part...)
	}
	return program, nil
}

// filterSystemCalls puts all threads of the process under the filter.
func filterSystemCalls() error {
	program, err := assemble()
	if err != nil {
		return err
	}
	raw, err := bpf.Assemble(program)
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(raw))
	for i, instruction := range raw {
		filter[i] = unix.SockFilter{Code: instruction.Op, Jt: instruction.Jt, Jf: instruction.Jf, K: instruction.K}
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := seccomp.SetNoNewPrivs(); err != nil {
		return err
	}
	whole := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(whole)))
	switch {
	case errno != 0:
		return errno
	case thread != 0:
		return fmt.Errorf("thread %d did not take the filter", thread)
	}
	return nil
}
