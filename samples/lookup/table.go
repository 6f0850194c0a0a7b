package main

import (
	"bytes"
	"hash/fnv"
	"io"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// table is a file of key<TAB>value lines and a hash index into it. The index takes 8 bytes
// a line, where a map[string]string would take several times the size of the file.
type table struct {
	text mr.Text
	// slots holds one more than the offset of a line, or 0.
	slots []uint32
}

func readTable(file *io.SectionReader) (*table, error) {
	text := make([]byte, file.Size())
	if _, err := io.ReadFull(file, text); err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	t := &table{text: text, slots: make([]uint32, 2*bytes.Count(text, []byte("\n"))+3)}
	offset := 0
	for line := range t.text.Split('\n') {
		if key, _, ok := line.Cut('\t'); ok {
			*t.find(key) = uint32(offset + 1)
		}
		offset += len(line) + 1
	}
	return t, nil
}

// find returns the slot that holds key, or the empty one where it belongs.
func (t *table) find(key mr.Text) *uint32 {
	hash := fnv.New64a()
	hash.Write(key)
	i := int(hash.Sum64() % uint64(len(t.slots)))
	for ; t.slots[i] != 0; i = (i + 1) % len(t.slots) {
		if other, _, _ := t.text[t.slots[i]-1:].Cut('\t'); bytes.Equal(other, key) {
			break
		}
	}
	return &t.slots[i]
}

func (t *table) get(key mr.Text) (value mr.Text, found bool) {
	slot := *t.find(key)
	if slot == 0 {
		return nil, false
	}
	value, _, _ = t.text[int(slot)+len(key):].Cut('\n')
	if last := len(value) - 1; last >= 0 && value[last] == '\r' {
		value = value[:last]
	}
	return value, true
}
