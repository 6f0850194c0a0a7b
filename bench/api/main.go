// Command api counts words through the Go API, and prints the report: api MODULE INPUT OUTPUT.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/mrhost/mrhost/host"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: api MODULE INPUT OUTPUT")
	}
	job := host.Job{
		Module:  os.Args[1],
		Input:   []host.Input{{Paths: []string{os.Args[2]}}},
		Combine: "sum", Reduce: "sum", Reducers: new(2),
		Output: host.Output{Path: os.Args[3]},
	}
	report, err := host.Run(context.Background(), job, host.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(report); err != nil {
		log.Fatal(err)
	}
}
