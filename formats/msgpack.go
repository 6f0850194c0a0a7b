package formats

import (
	"encoding/binary"
	"errors"

	"github.com/mrhost/mrhost/abi"
)

// A msgpack file is a series of maps, {"key": key, "value": value}.
const (
	msgpackRecordStart = "\x82\xa3key"
	msgpackValueName   = "\xa5value"
)

func appendMsgpackRecords(dst, records []byte) ([]byte, error) {
	d := abi.Decoder{Data: records}
	for d.More() {
		dst = append(append(dst, msgpackRecordStart...), d.Raw()...)
		dst = append(append(dst, msgpackValueName...), d.Raw()...)
	}
	return dst, d.Err
}

// addItem adds one whole value of a msgpack or jsonl file. A map of just "key" and "value"
// is a record; anything else is a value whose key is its offset.
func addItem(batch *abi.Batch, item []byte, offset int64) {
	batch.Offsets = append(batch.Offsets, offset)
	if t, n, size := abi.Head(item); t == abi.Map && n == 2 {
		var key, value []byte
		for d := (abi.Decoder{Data: item[size:]}); d.More(); {
			switch name, field := strPayload(d.Raw()), d.Raw(); string(name) {
			case "key":
				key = field
			case "value":
				value = field
			}
		}
		if key != nil && value != nil {
			batch.Add(key, value)
			return
		}
	}
	batch.Data = append(abi.AppendInt(batch.Data, offset), item...)
}

// strPayload gives the bytes of the str that starts b, or nil if something else does.
func strPayload(b []byte) []byte {
	if t, n, size := abi.Head(b); t == abi.Str {
		return b[size : size+int(n)]
	}
	return nil
}

type msgpackReader struct{ *window }

func (r *msgpackReader) Read(batch *abi.Batch) error {
	batch.Reset()
	for r.err == nil && !batch.Full() {
		size := abi.Size(r.unread())
		if size == 0 {
			size = r.readItem()
		}
		if int64(size) > r.maxRecord {
			r.fail(r.offset(), recordAboveLimit(r.maxRecord))
		}
		if r.err == nil {
			addItem(batch, r.unread()[:size], r.offset())
			r.pos += size
		}
	}
	return r.finish(batch)
}

var (
	errNotMsgpack = errors.New("byte c1 is not msgpack; the file is damaged or has another format")
	errMsgpackCut = errors.New("the file ends inside a msgpack value; it is truncated or has another format")
)

// readItem fills the window until it holds the next value, walking each part of it once,
// and gives its size.
func (r *msgpackReader) readItem() int {
	at := 0
	for pending := uint64(1); pending > 0; {
		rest := r.unread()[at:]
		t, n, size := abi.Head(rest)
		switch t {
		case abi.Invalid:
			switch {
			case len(rest) > 0 && rest[0] == 0xc1:
				r.fail(r.offset()+int64(at), errNotMsgpack)
			case int64(at)+claimedLength(rest) > r.maxRecord:
				r.fail(r.offset(), recordAboveLimit(r.maxRecord))
			case r.fill():
				continue
			default:
				r.end(errMsgpackCut)
			}
			return 0
		case abi.Str, abi.Bin, abi.Ext:
			at += int(n)
		case abi.Array:
			pending += n
		case abi.Map:
			pending += 2 * n
		}
		at += size
		pending--
	}
	return at
}

// claimedLength gives the length in a 32-bit bin, ext, str, array or map head, and 0 for any other.
func claimedLength(b []byte) int64 {
	if len(b) >= 5 {
		switch b[0] {
		case 0xc6, 0xc9, 0xdb, 0xdd, 0xdf:
			return int64(binary.BigEndian.Uint32(b[1:]))
		}
	}
	return 0
}
