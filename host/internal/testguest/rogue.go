package main

import (
	"bytes"
	"encoding/hex"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// rogue breaks the ABI as its params say. It writes the frame "head", "body" repeated "times" times,
// "tail" (each in hex), claiming "size" bytes if that is set. With "forever" it never stops, and with
// "read" it reads after each write.
func rogue(mr.None, mr.None, *mr.Emitter[mr.None, mr.None]) error {
	param := func(name string) []byte {
		decoded, _ := hex.DecodeString(mr.Param(name, ""))
		return decoded
	}
	frame := bytes.Join([][]byte{param("head"), bytes.Repeat(param("body"), mr.IntParam("times", 1)), param("tail")}, nil)
	size, forever, reads := mr.IntParam("size", len(frame)), mr.BoolParam("forever", false), mr.BoolParam("read", false)
	buffer := make([]byte, 1<<17)
	for again := true; again; again = forever {
		if writeRaw(frame, size); reads {
			readRaw(buffer)
		}
	}
	return nil
}
