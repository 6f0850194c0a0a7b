package mr

import (
	"io"
	"strconv"

	"github.com/mrhost/mrhost/abi"
)

// SideFile opens a file under `side_files:` in the config. An unknown name fails the task.
// Each read asks the host, so wrap the file in a bufio.Reader or Scanner for small reads.
func SideFile(name string) *io.SectionReader {
	size, ok := running().SideFiles[name]
	if !ok {
		failTask("there is no side file " + strconv.Quote(name) + ": add it under side_files in the config")
	}
	return io.NewSectionReader(sideFile(name), 0, size)
}

type sideFile string

func (name sideFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		request := abi.AppendStr([]byte{abi.FrameSideRead}, string(name))
		request = abi.AppendInt(request, offset+int64(n))
		current.host.Write(abi.AppendInt(request, int64(min(len(p)-n, abi.MaxSideRead))))
		body := frameBody(receive(&current.sideBuffer), abi.FrameSideData)
		data := body.Bin()
		if body.Err != nil {
			return n, body.Err
		}
		if len(data) == 0 {
			return n, io.EOF
		}
		n += copy(p[n:], data)
	}
	return n, nil
}
