package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// A transcript is a conversation in a form that two correct guests share.
type transcript struct {
	turns    []turn
	counters map[string]abi.Number
}

// A turn is what the guest wrote between two host frames: the values of each kind of frame and output.
type turn map[string][]string

func newTranscript() *transcript {
	return &transcript{turns: []turn{{}}, counters: map[string]abi.Number{}}
}

func (t *transcript) add(f frame) error {
	if f.fromHost() {
		t.turns = append(t.turns, turn{})
		return nil
	}
	body, stream := abi.Decoder{Data: f[1:]}, fmt.Sprint("frame ", f[0])
	last := t.turns[len(t.turns)-1]
	switch f[0] {
	case abi.FrameCounters:
		for body.More() {
			name := body.Str()
			t.counters[name] = t.counters[name].Plus(body.Number())
		}
	case abi.FrameEmit:
		stream = fmt.Sprintf("emit %q", body.Str())
	case abi.FrameSkipGroup:
		last[stream] = append(last[stream], "skip group")
	case abi.FrameReject:
		last[stream] = append(last[stream], show(&body), messageMark+body.Str())
	}
	for body.More() {
		last[stream] = append(last[stream], show(&body))
	}
	return body.Err
}

// messageMark starts a value that need only be contained in the guest's.
const messageMark = "message: "

func (t turn) matches(want turn) bool {
	return maps.EqualFunc(t, want, func(got, want []string) bool {
		return slices.EqualFunc(got, want, func(got, want string) bool {
			part, isMessage := strings.CutPrefix(want, messageMark)
			return got == want || isMessage && strings.Contains(strings.TrimPrefix(got, messageMark), part)
		})
	})
}

// show reads a value and gives a text that is the same for all its encodings.
func show(d *abi.Decoder) string {
	raw := d.Raw()
	kind, n, size := abi.Head(raw)
	switch kind {
	case abi.Int:
		return fmt.Sprint(int64(n))
	case abi.Float32, abi.Float64:
		return fmt.Sprintf("float%d(%v)", 8*(size-1), abi.FloatValue(kind, n))
	case abi.Str, abi.Bin, abi.Ext:
		return fmt.Sprintf("%s(%q)", kind, raw[size:])
	case abi.Array, abi.Map:
		var items []string
		for inner := (abi.Decoder{Data: raw[size:]}); inner.More(); {
			items = append(items, show(&inner))
		}
		return fmt.Sprint(kind, items)
	}
	return fmt.Sprintf("%s(%d)", kind, n)
}
