package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/wasm"
)

const (
	entryExport  = "_start"
	memoryExport = "memory"
	abiPrefix    = "mrhost_v"
)

// Info describes a module. Its names are the module's own text.
type Info struct {
	// Imports are "module.name", sorted, each once.
	Imports []string
	Exports []string
	// ABIVersion is 0 if the module imports nothing of mrhost's.
	ABIVersion int
	Functions  int
}

// Inspect describes any well-formed module within the limits, even one that Load would refuse as a guest.
func Inspect(binary []byte) (Info, error) {
	m, err := wasm.Parse(binary)
	if err != nil {
		return Info{}, err
	}
	info := Info{Functions: len(m.Functions)}
	for _, i := range m.Imports {
		info.Imports = append(info.Imports, i.Module+"."+i.Name)
		info.ABIVersion = max(info.ABIVersion, abiVersion(i.Module))
	}
	slices.Sort(info.Imports)
	info.Imports = slices.Compact(info.Imports)
	for _, e := range m.Exports {
		info.Exports = append(info.Exports, e.Name)
	}
	return info, nil
}

// Check reports whether a module is fit to be a guest, without compiling it.
func Check(binary []byte) error {
	_, err := parseGuest(binary)
	return err
}

// abiVersion returns the version in an import's module name, or 0.
func abiVersion(module string) int {
	digits, ok := strings.CutPrefix(module, abiPrefix)
	if version, err := strconv.Atoi(digits); ok && err == nil {
		return version
	}
	return 0
}

func parseGuest(binary []byte) (*wasm.Module, error) {
	m, err := wasm.Parse(binary)
	if err != nil {
		return nil, err
	}
	for _, i := range m.Imports {
		if err := checkImport(i, m.Types[i.Type]); err != nil {
			return nil, err
		}
	}
	export := func(name string, kind byte) int {
		return slices.IndexFunc(m.Exports, func(e wasm.Export) bool { return e.Name == name && e.Kind == kind })
	}
	if i := export(entryExport, wasm.ExportFunction); i < 0 || !m.TypeOf(m.Exports[i].Index).Equal(wasm.Type{}) {
		return nil, errors.New("the module exports no _start function: build it as a WASI command (a program with a main), not as a library")
	}
	if export(memoryExport, wasm.ExportMemory) < 0 {
		return nil, errors.New(`the module exports no memory: link it so that its memory is exported as "memory"`)
	}
	return m, nil
}

func checkImport(i wasm.Import, t wasm.Type) error {
	name := i.Module + "." + i.Name
	f, known := imports[i.Module][i.Name]
	switch version := abiVersion(i.Module); {
	case version != 0 && version != abi.Version:
		return fmt.Errorf("the module was built for ABI version %d, and this mrhost speaks version %d: build it again with this mrhost's SDK", version, abi.Version)
	case i.Module == "gojs":
		return errors.New("the module was built for a browser: build it with GOOS=wasip1 GOARCH=wasm")
	case !known || i.Module == wasm.MeterModule:
		return fmt.Errorf("the module imports %.80q, which the sandbox does not provide: a guest may import only %s and %s", name, abi.ImportModule, wasiModule)
	case !t.Equal(f.signature):
		return fmt.Errorf("the module imports %s as %.80s: declare it as %s", name, t, f.signature)
	}
	return nil
}
