package mr

// native says that the guest runs in a test, not in the sandbox.
const native = false

// Main runs the task that the host asks for. A module with several jobs gives each a name.
func Main(jobs ...Job) { Serve(imports{}, jobs...) }

type imports struct{}

func (imports) Read(buffer []byte) int { return int(hostRead(&buffer[0], uint32(len(buffer)))) }
func (imports) Write(frame []byte)     { hostWrite(&frame[0], uint32(len(frame))) }

//go:wasmimport mrhost_v1 read
//go:noescape
func hostRead(buffer *byte, capacity uint32) uint32

//go:wasmimport mrhost_v1 write
//go:noescape
func hostWrite(frame *byte, size uint32)
