// Compact packs many small files into a few compressed SequenceFiles.
//
// Input: a flat folder of files of any content. Output: (Text file name, BytesWritable content).
package main

import (
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// The wholefile format gives the whole path. Without the folder, the archive is the same wherever it is made.
func byName(path string, content []byte, out *mr.Emitter[string, []byte]) error {
	out.Emit(path[strings.LastIndexAny(path, `/\`)+1:], content)
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(byName), Stateless: true}) }
