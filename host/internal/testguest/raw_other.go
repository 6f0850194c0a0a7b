//go:build !wasip1

package main

func writeRaw([]byte, int) { panic("this guest runs only as wasm") }
func readRaw([]byte)       { panic("this guest runs only as wasm") }
