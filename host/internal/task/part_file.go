package task

import (
	"hash/crc32"

	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/host/internal/storage"
)

// partFile is a file of output, which computes its size and checksum as it is written.
type partFile struct {
	Part
	storage.Writer
	// reserved has the pieces that follow those in Part's checksum. Their checksums are known once they are filled.
	reserved []*pieceSum
}

type pieceSum struct {
	size int
	sum  uint32
}

func (f *partFile) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	f.Size += int64(n)
	if len(f.reserved) == 0 {
		f.Checksum = crc32.Update(f.Checksum, castagnoli(), p[:n])
	} else {
		f.reserved = append(f.reserved, &pieceSum{n, crc32.Checksum(p[:n], castagnoli())})
	}
	return n, err
}

// Reserve implements formats.Reserver.
func (f *partFile) Reserve(size int) func([]byte) error {
	var fill func([]byte) error
	if file, ok := f.Writer.(formats.Reserver); ok {
		fill = file.Reserve(size)
	}
	if fill == nil {
		return nil
	}
	piece := &pieceSum{size: size}
	f.Size, f.reserved = f.Size+int64(size), append(f.reserved, piece)
	return func(p []byte) error {
		piece.sum = crc32.Checksum(p, castagnoli())
		return fill(p)
	}
}

func (f *partFile) Commit() error {
	for _, piece := range f.reserved {
		f.Checksum = piece.after(f.Checksum)
	}
	f.reserved = nil
	return f.Writer.Commit()
}

// after gives the checksum of the bytes whose checksum is before, followed by the piece.
// A CRC is a remainder of polynomials, and each byte that follows multiplies it by x to the 8th.
func (p *pieceSum) after(before uint32) uint32 {
	for size, power := p.size, uint32(1<<31>>8); size > 0; size, power = size>>1, crcProduct(power, power) {
		if size&1 != 0 {
			before = crcProduct(before, power)
		}
	}
	return before ^ p.sum
}

// crcProduct multiplies modulo Castagnoli's polynomial. As in package crc32, the top bit is the constant term.
func crcProduct(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 31)
		b = b>>1 ^ crc32.Castagnoli&-(b&1)
	}
	return product
}
