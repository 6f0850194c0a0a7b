package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mrhost/mrhost/host/internal/toolchain"
	"github.com/mrhost/mrhost/host/internal/wasm"
	"github.com/mrhost/mrhost/host/internal/wasm/optimize"
)

var scratch string

func TestMain(m *testing.M) {
	scratch = must(os.MkdirTemp("", "sandbox"))
	defer os.RemoveAll(scratch)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// goBuild runs a go command that writes a module to the file after -o.
func goBuild(command string, args ...string) []byte {
	output := filepath.Join(must(os.MkdirTemp(scratch, "")), "guest.wasm")
	build := exec.Command("go", append([]string{command, "-o", output}, args...)...)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if text, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, text))
	}
	return must(os.ReadFile(output))
}

var (
	goBinary = sync.OnceValue(func() []byte {
		return must(os.ReadFile(must(toolchain.Build(context.Background(), "testdata/guest", filepath.Join(scratch, "build")))))
	})
	goGuest = sync.OnceValue(func() *Module {
		return must(Load(context.Background(), goBinary(), Options{CacheDir: scratch}))
	})
)

// variant compiles a trusted module with either rewrite left out.
func variant(t testing.TB, binary []byte, optimized, metered bool) *Module {
	t.Helper()
	m := must(parseGuest(binary))
	if optimized {
		optimize.Rewrite(m)
	}
	if !metered {
		m.Exports = append(m.Exports, wasm.Export{Name: wasm.FuelExport, Kind: wasm.ExportGlobal, Index: uint32(len(m.Globals))})
		m.Globals = append(m.Globals, wasm.Global{Type: wasm.I64, Init: wasm.Instr{Op: wasm.Op(wasm.Assemble("i64.const")[0])}})
	} else if err := m.Meter(entryExport, memoryExport); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := writeEntry(t.Context(), m, dir); err != nil {
		t.Fatal(err)
	}
	loaded := must(readEntry(t.Context(), dir))
	t.Cleanup(func() { loaded.Close() })
	return loaded
}

// script is a host that gives its frames, then empty ones, and keeps what the guest writes.
type script struct {
	frames  [][]byte
	written strings.Builder
}

func say(frames ...string) *script {
	s := &script{}
	for _, f := range frames {
		s.frames = append(s.frames, []byte(f))
	}
	return s
}

func (s *script) Read() (Frame, error) {
	if len(s.frames) == 0 {
		return Frame{}, nil
	}
	f := s.frames[0]
	s.frames = s.frames[1:]
	return Frame{Head: f[:len(f)/2], Body: f[len(f)/2:], NewInput: true}, nil
}

func (s *script) Write(frame []byte) error {
	s.written.Write(frame)
	return nil
}
