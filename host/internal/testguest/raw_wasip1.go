package main

import "unsafe"

//go:wasmimport mrhost_v1 write
func write(frame *byte, size uint32)

//go:wasmimport mrhost_v1 read
func read(buffer *byte, size uint32) uint32

// writeRaw goes around the SDK, and may claim any size.
func writeRaw(frame []byte, size int) { write(unsafe.SliceData(frame), uint32(size)) }

func readRaw(buffer []byte) { read(unsafe.SliceData(buffer), uint32(len(buffer))) }
