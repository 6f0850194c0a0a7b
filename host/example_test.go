package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mrhost/mrhost/host"
)

func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	in, out := filepath.Join(folder, "in.txt"), filepath.Join(folder, "out")
	if err := os.WriteFile(in, []byte("to be or\nnot to be\n"), 0o666); err != nil {
		log.Fatal(err)
	}

	report, err := host.Run(context.Background(), host.Job{
		Module:  "../samples/wordcount", // a source folder, or a .wasm file
		Input:   []host.Input{{Paths: []string{in}}},
		Combine: "sum",
		Reduce:  "sum",
		Output:  host.Output{Path: out},
	}, host.Options{})
	if err != nil {
		log.Fatal(err)
	}

	counts, _ := os.ReadFile(filepath.Join(out, "part-r-00000"))
	fmt.Printf("%s%d words\n", counts, report.Counters["MAP_OUTPUT_RECORDS"])
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
	// 6 words
}
