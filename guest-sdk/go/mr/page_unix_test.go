//go:build linux || darwin

package mr_test

import (
	"bytes"
	"os"
	"syscall"
	"testing"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// The end of a guest's linear memory is like the end of this page: a load past it faults.
func TestWideLoadsStayWithinThePage(t *testing.T) {
	size := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	page := memory[size : 2*size]
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	copy(page, bytes.Repeat([]byte("1234"), size/4))

	var texts []mr.Text
	for n := range 140 {
		texts = append(texts, page[:n], page[size-n:][:n])
	}
	want := emitHead
	for _, text := range texts {
		checkText(t, text, ' ')
		want += string(abi.AppendStr(nil, text)) + "\x01" + string(abi.AppendStr(nil, text)) + "\xcc\xff"
	}
	job := mr.Job{Map: mr.Map(func(_, _ mr.None, out *mr.Emitter[mr.Text, int]) error {
		for _, text := range texts {
			out.Emit(text, 1)
			out.Emit(text, 255)
		}
		return nil
	})}
	expectFrames(t, converse(job, mapTask, recordsHead+"\xc0\xc0"), want, done)
}
