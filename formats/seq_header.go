package formats

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Header is the start of a SequenceFile:
//
//	"SEQ", version
//	key class, value class    each a Text; a UTF8 in version 3
//	compressed, blocked       a byte each; blocked from version 4
//	codec class               a Text, if compressed; from version 5
//	metadata                  i32 count, then pairs of Texts; from version 6
//	sync hash                 16 bytes
type Header struct {
	Version     int
	Key, Value  Class
	Compression Compression
	// Codec is nil under NoCompression.
	Codec    *Codec
	Metadata map[string]string
	// Sync is the hash that marks the places where a reader can start.
	Sync [16]byte
	// Size is the header's length in bytes.
	Size int64
}

const (
	seqMagic         = "SEQ"
	oldestSeqVersion = 3
	newestSeqVersion = 6
	maxSeqHeader     = 16 << 20
	// A sync is syncEscape, where a record's length would be, and then the hash.
	syncEscape = "\xff\xff\xff\xff"
	syncSize   = 20
)

var (
	errNotSequenceFile = errors.New("not a SequenceFile; set input.format to what the file holds, such as text")
	errSeqJoined       = errors.New("another SequenceFile starts here; they cannot be joined with cat, so give each as an input")
	errSeqCutShort     = errors.New("the SequenceFile is cut short, or a length in it is damaged; copy or write the file again")
)

func seqDamage(format string, args ...any) error {
	return fmt.Errorf("damaged SequenceFile: %w; copy or write the file again", fmt.Errorf(format, args...))
}

// IsSequenceFile reports whether prefix, the first bytes of a file, starts a SequenceFile.
// It looks at the magic, the version and as much of the key's class as there is.
func IsSequenceFile(prefix []byte) bool {
	if len(prefix) < 6 || string(prefix[:3]) != seqMagic || prefix[3] == 0 || prefix[3] > newestSeqVersion {
		return false
	}
	length, size := readVint(prefix[4:])
	if prefix[3] < 4 {
		length, size = int64(binary.BigEndian.Uint16(prefix[4:])), 2
	}
	if size == 0 || length <= 0 || length > 1024 {
		return false
	}
	name := prefix[4+size:]
	name = name[:min(len(name), int(length))]
	// A letter stands in for whatever the prefix cuts off.
	return javaName.MatchString(strings.ToValidUTF8(string(name), "") + "x")
}

// ReadHeader reads the header of a SequenceFile of version 3 to 6.
func ReadHeader(f File) (Header, error) {
	p := headerParser{src: bufio.NewReaderSize(io.NewSectionReader(f, 0, f.Size), 512), fileSize: f.Size}
	h := p.header()
	if p.err != nil {
		return Header{}, &Error{File: f.Name, Offset: p.offset, Err: p.err}
	}
	return h, nil
}

// headerParser gives zero values after its first failure, which leaves offset at the failing field.
type headerParser struct {
	src              *bufio.Reader
	offset, fileSize int64
	err              error
}

func (p *headerParser) header() (h Header) {
	prefix, err := p.src.Peek(int(min(p.fileSize, 64)))
	switch {
	case err != nil:
		p.fail(err)
	case !IsSequenceFile(prefix):
		p.fail(errNotSequenceFile)
	case prefix[3] < oldestSeqVersion:
		p.fail(fmt.Errorf("a SequenceFile of version %d is too old; rewrite it with Hadoop", prefix[3]))
	}
	h.Version = int(p.number(4) & 0xff)
	h.Key, h.Value = p.class(h.Version), p.class(h.Version)
	h.Compression = NoCompression
	if p.flag() {
		h.Compression, h.Codec = RecordCompression, defaultCodec
	}
	if h.Version >= 4 && p.flag() {
		if h.Compression = BlockCompression; h.Codec == nil {
			p.fail(seqDamage("it has blocks and no codec"))
		}
	}
	if h.Version >= 5 && h.Codec != nil {
		if h.Codec, err = ParseCodec(p.text()); err != nil {
			p.fail(err)
		}
	}
	if h.Version >= 6 {
		h.Metadata = p.metadata()
	}
	copy(h.Sync[:], p.bytes(int64(len(h.Sync))))
	h.Size = p.offset
	return h
}

func (p *headerParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *headerParser) bytes(n int64) []byte {
	if n < 0 || n > p.fileSize-p.offset {
		p.fail(errSeqCutShort)
	} else if p.offset+n > maxSeqHeader {
		p.fail(seqDamage("its header is longer than %d MiB", maxSeqHeader>>20))
	}
	if p.err != nil {
		return nil
	}
	b := make([]byte, n)
	if _, p.err = io.ReadFull(p.src, b); p.err != nil {
		return nil
	}
	p.offset += n
	return b
}

func (p *headerParser) number(size int64) (v int64) {
	for _, c := range p.bytes(size) {
		v = v<<8 | int64(c)
	}
	return v
}

func (p *headerParser) flag() bool {
	v := p.number(1)
	if v > 1 {
		p.fail(seqDamage("a compression flag is %d", v))
	}
	return v == 1
}

func (p *headerParser) text() string {
	head, _ := p.src.Peek(maxVintSize)
	length, size := readVint(head)
	if size == 0 {
		p.fail(errSeqCutShort)
	}
	p.bytes(int64(size))
	return string(p.bytes(length))
}

func (p *headerParser) class(version int) (c Class) {
	if version < 4 {
		c = Class(p.bytes(p.number(2)))
	} else {
		c = Class(p.text())
	}
	if !javaName.MatchString(string(c)) {
		p.fail(seqDamage("%.80q is not the name of a class", c))
	}
	if full, ok := headerAliases[c]; ok {
		return full
	}
	return c
}

func (p *headerParser) metadata() map[string]string {
	pairs := map[string]string{}
	count := p.number(4)
	if 2*count > min(p.fileSize-p.offset, maxSeqHeader) {
		p.fail(errSeqCutShort)
	}
	for ; count > 0 && p.err == nil; count-- {
		name := p.text()
		pairs[name] = p.text()
	}
	return pairs
}

// append writes the newest version.
func (h *Header) append(dst []byte) []byte {
	text := func(s string) { dst = append(appendVint(dst, int64(len(s))), s...) }
	dst = append(append(dst, seqMagic...), newestSeqVersion)
	text(string(h.Key))
	text(string(h.Value))
	switch h.Compression {
	case RecordCompression:
		dst = append(dst, 1, 0)
	case BlockCompression:
		dst = append(dst, 1, 1)
	default:
		dst = append(dst, 0, 0)
	}
	if h.Codec != nil {
		text(h.Codec.Class())
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(h.Metadata)))
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		text(name)
		text(h.Metadata[name])
	}
	return append(dst, h.Sync[:]...)
}

// marker gives a sync as it stands between records.
func (h *Header) marker() []byte { return append([]byte(syncEscape), h.Sync[:]...) }
