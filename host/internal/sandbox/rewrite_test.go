package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/sandbox/testdata/plain"
	"github.com/mrhost/mrhost/host/internal/wasm"
	"github.com/mrhost/mrhost/host/internal/wasm/optimize"
	"github.com/mrhost/mrhost/host/internal/wasm/wasmtest"
)

// untouched runs a module's own bytes on wazero with its WASI: nothing of ours takes part. It returns
// what the guest wrote and printed.
func untouched(t *testing.T, binary []byte, arguments ...string) func(frames ...string) string {
	ctx := t.Context()
	r := wazero.NewRuntime(ctx)
	t.Cleanup(func() { r.Close(ctx) })
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	var input []string
	var written bytes.Buffer
	read := func(_ context.Context, m api.Module, address, capacity uint32) uint32 {
		if len(input) == 0 {
			return 0
		}
		frame := input[0]
		if len(frame) <= int(capacity) {
			m.Memory().WriteString(address, frame)
			input = input[1:]
		}
		return uint32(len(frame))
	}
	write := func(_ context.Context, m api.Module, address, length uint32) {
		frame, _ := m.Memory().Read(address, length)
		written.Write(frame)
	}
	must(r.NewHostModuleBuilder(abi.ImportModule).NewFunctionBuilder().WithFunc(read).Export("read").
		NewFunctionBuilder().WithFunc(write).Export("write").Instantiate(ctx))
	compiled := must(r.CompileModule(experimental.WithCompilationWorkers(ctx, 2), binary))
	return func(frames ...string) string {
		input = frames
		written.Reset()
		if _, err := r.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName("").WithArgs(arguments...).WithStdout(&written)); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			written.WriteString(reason)
		}
		return written.String()
	}
}

// A new Go release may change the shapes that the optimiser knows, which would only show as slowness.
func TestOptimiserRecognisesThisGoToolchain(t *testing.T) {
	m := must(wasm.Parse(goBinary()))
	optimize.Rewrite(m)
	if len(m.Data) > 1000 {
		t.Errorf("%d data segments are left", len(m.Data))
	}
	dispatch, bitmask := wasm.Assemble("local.get 0 br_table 0")[:3], wasm.Assemble("i8x16.bitmask")[:2]
	routines := []string{"memeqbody", "memcmp", "memchr", "github.com_mrhost_mrhost_guest_sdk_go_mr.fieldEnds"}
	// Not every Go toolchain takes the faster standard library.
	if slices.ContainsFunc(m.Functions, func(f wasm.Function) bool { return f.Name == "strings.original_Fields" }) {
		routines = append(routines, "internal_quicktext.classify")
	}
	vectorised := 0
	for _, f := range m.Functions {
		if strings.HasPrefix(f.Name, "main.") && bytes.Contains(f.Body, append([]byte{0x40}, dispatch...)) {
			t.Errorf("%s keeps its dispatch loop", f.Name)
		}
		if slices.Contains(routines, f.Name) && bytes.Contains(f.Body, bitmask) {
			vectorised++
		}
	}
	if vectorised != len(routines) {
		t.Errorf("%d of the routines %v were replaced", vectorised, routines)
	}
}

// Nor would it fail anything if a new wazero wrote code that package amd64 does not know.
func TestMachineCodeOfThisWazeroIsTidied(t *testing.T) {
	m := must(parseGuest(wasmtest.New("i32.const 0 i32.const 0 i32.load i32.load i32.store").Encode()))
	path := must(compileToFile(t.Context(), m.Encode(), t.TempDir()))
	before := must(os.Stat(path)).Size()
	if err := tidy(path, m); err != nil || (must(os.Stat(path)).Size() < before) != (runtime.GOARCH == "amd64") {
		t.Errorf("%d bytes became %d: %v", before, must(os.Stat(path)).Size(), err)
	}
}

func TestRewrittenGoGuestEqualsTheOriginal(t *testing.T) {
	if got, want := output(t, goGuest(), Config{}, "language"), untouched(t, goBinary())("language"); got != want || want == "" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRewrittenGoGuestEqualsNativeGo(t *testing.T) {
	for name := range plain.Workloads {
		frames := workload(name, 300_000)
		if got, want := output(t, goGuest(), Config{}, frames...), newStopwatch(frames).runNatively(); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestReplacedRoutinesEqualNativeGo(t *testing.T) {
	for name, sum := range plain.Checksums {
		if got, want := output(t, goGuest(), Config{}, name), fmt.Sprintln(sum()); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPatchedAllocator(t *testing.T) {
	for command, want := range map[string]string{"tiny-objects": "1 2\n", "count-while-collecting": "done\n", "count-mixed": "10000\n"} {
		if got := output(t, goGuest(), Config{}, command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
