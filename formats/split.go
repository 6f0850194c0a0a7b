package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
)

// SplitSize sizes splits by Hadoop's formula, max(Min, min(Max, Block)).
// Zero fields take Hadoop's defaults: 1 byte, no maximum, and 32 MiB.
type SplitSize struct{ Min, Max, Block int64 }

// Bytes is the size that the formula gives.
func (s SplitSize) Bytes() int64 {
	return max(1, s.Min, min(cmp.Or(s.Max, math.MaxInt64), cmp.Or(s.Block, defaultBlockSize)))
}

const (
	defaultBlockSize = 32 << 20
	// minSequenceSplit is the distance between a SequenceFile's sync markers.
	minSequenceSplit = 100 << 10
	// splitSlack lets a file's last split grow by a tenth rather than leave a sliver.
	splitSlack = 1.1
	// maxSplits keeps a mistyped size from filling memory with ranges.
	maxSplits = 1 << 22
)

// Splittable reports whether a file of this name can be read in several ranges.
func (in Input) Splittable(name string) bool {
	switch in.Format {
	case SequenceFile:
		return true
	case WholeFile, Msgpack:
		return false
	default:
		return CodecForName(name) == nil
	}
}

// Splits divides f as Hadoop does, in file order. It reads f only for NLine.
func (in Input) Splits(f File, size SplitSize) ([]Range, error) {
	in = in.withDefaults()
	switch {
	case in.Format == NLine && f.Size == 0:
		return nil, nil
	case !in.Splittable(f.Name):
		return []Range{{0, f.Size}}, nil
	case in.Format == NLine:
		return in.lineSplits(f)
	}
	step := size.Bytes()
	if in.Format == SequenceFile {
		step = max(step, minSequenceSplit)
	}
	if f.Size/step > maxSplits {
		return nil, fmt.Errorf("%s would have more than %d splits; raise split.min", f.Name, maxSplits)
	}
	var splits []Range
	var start int64
	for ; float64(f.Size-start)/float64(step) > splitSlack; start += step {
		splits = append(splits, Range{start, start + step})
	}
	if start < f.Size || f.Size == 0 {
		splits = append(splits, Range{start, f.Size})
	}
	return splits, nil
}

// lineSplits ends each range on the last byte of its last line.
func (in Input) lineSplits(f File) ([]Range, error) {
	w, err := openWindow(in, f, Range{0, f.Size})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if len(w.decoders) > 0 {
		return []Range{{0, f.Size}}, nil
	}
	var splits []Range
	var start int64
	lines := newLines(w, "")
	for count := 0; ; count++ {
		_, offset, ok := lines.next()
		if !ok {
			break
		}
		if count%in.Lines == 0 && offset-1 > start {
			splits, start = append(splits, Range{start, offset - 1}), offset-1
		}
		if len(splits) > maxSplits {
			return nil, fmt.Errorf("%s would have more than %d splits; raise lines", f.Name, maxSplits)
		}
	}
	if !errors.Is(w.err, io.EOF) {
		return nil, w.err
	}
	return append(splits, Range{start, max(f.Size-1, 1)}), nil
}
