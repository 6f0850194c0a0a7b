// S3server runs the tests' S3 server for the benchmark. It prints the variables that lead to it
// on one line, as JSON, and stops when its stdin closes.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/mrhost/mrhost/host/internal/testservers"
)

func main() {
	server, err := testservers.StartS3()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	if json.NewEncoder(os.Stdout).Encode(server.Env()) == nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}
