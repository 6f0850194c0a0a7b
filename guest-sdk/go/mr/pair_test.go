package mr_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// Keys of a text and a number have ways of their own, in and out. The sizes here lie on both sides of their limits.
func TestPairsPassUnchanged(t *testing.T) {
	t.Run("string", checkPairs[mr.Pair[string, int64]])
	t.Run("Text", checkPairs[mr.Pair[mr.Text, int]])
	t.Run("any", checkPairs[mr.Pair[any, int]])
}

func checkPairs[K any](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var groups, want []byte
	for size := range 40 {
		text, mark := strings.Repeat("k", size), byte(abi.MarkNewGroup)
		for range 50 {
			number := int64(random.Uint64()) >> random.IntN(64)
			key := abi.AppendInt(abi.AppendStr(abi.AppendArrayHead(nil, 2), text), number)
			groups, mark = abi.AppendNil(append(append(groups, mark), key...)), abi.MarkSameGroup
			want = abi.AppendNil(append(want, key...))
			if random.IntN(4) == 0 {
				groups = abi.AppendNil(append(groups, abi.MarkSameKey))
				want = abi.AppendNil(append(want, key...))
			}
		}
	}
	job := mr.Job{Reduce: mr.Reduce(func(_ K, group *mr.Group[K, mr.None], out *mr.Emitter[K, mr.None]) error {
		for key := range group.Records() {
			out.Emit(key, mr.None{})
		}
		return nil
	})}
	var got string
	for _, frame := range converse(job, reduceTask, closedHead+string(groups)) {
		got += strings.TrimPrefix(frame, emitHead)
	}
	expectFrames(t, []string{got}, string(want)+done)
}

func TestEditingAKeyLeavesTheNextAlone(t *testing.T) {
	type key = mr.Pair[mr.Text, int]
	job := mr.Job{Reduce: mr.Reduce(func(_ key, group *mr.Group[key, mr.None], out *mr.Emitter[mr.Text, mr.None]) error {
		for key := range group.Records() {
			key.First[0]++
			out.Emit(key.First, mr.None{})
		}
		return nil
	})}
	got := converse(job, reduceTask, closedHead+"\x02\x92\xa1a\xcc\xf0\xc0"+"\x01\x92\xa1a\xcc\xf1\xc0"+"\x01\x92\xa1a\xcc\xf2\xc0")
	expectFrames(t, got, emitHead+strings.Repeat("\xa1b\xc0", 3), done)
}
