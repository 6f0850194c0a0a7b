package task

import (
	"fmt"
	"io"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/sandbox"
	"github.com/mrhost/mrhost/host/internal/storage"
)

// sideReader answers one instance's reads of side files. It keeps the last one open.
type sideReader struct {
	asked          bool
	name           string
	offset, length int64

	openName string
	file     storage.File
	buffer   []byte
}

func (s *sideReader) ask(d *abi.Decoder) {
	s.name, s.offset, s.length = shorten(readText(d), maxMessage), d.Int(), d.Int()
	s.asked = true
}

func (s *sideReader) answer(a *attempt) (frame sandbox.Frame, err error) {
	s.asked = false
	info, ok := a.Stage.SideFiles[s.name]
	if !ok {
		return frame, fmt.Errorf("the guest asked for the side file %q; name it under side_files", s.name)
	}
	if s.offset < 0 || s.length < 0 {
		return frame, brokenFrame("it asked for %d bytes at offset %d of a side file", s.length, s.offset)
	}
	if s.file == nil || s.openName != s.name {
		s.close()
		if s.file, err = a.env.Store.Open(a.ctx, info.Path); err != nil {
			return frame, err
		}
		s.openName = s.name
	}
	size := int(max(min(s.length, abi.MaxSideRead, info.Size-s.offset), 0))
	if size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	_, err = io.ReadFull(io.NewSectionReader(s.file, s.offset, int64(size)), s.buffer[:size])
	if err != nil || s.offset+int64(size) == info.Size {
		if changed := a.unchanged(info); changed != nil {
			return frame, changed
		}
	}
	if err != nil {
		return frame, fmt.Errorf("reading %s: %w", info.Path, err)
	}
	return sandbox.Frame{Head: abi.AppendBinHead([]byte{abi.FrameSideData}, size), Body: s.buffer[:size]}, nil
}

func (s *sideReader) close() {
	if s.file != nil {
		_ = s.file.Close()
		s.file = nil
	}
}
