package formats_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
)

// Write a compressed SequenceFile of (Text, IntWritable), and read it back.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	name := filepath.Join(folder, "counts.seq")

	w, err := formats.CreateFile(name, formats.Output{Value: formats.IntClass, Compression: formats.BlockCompression})
	if err != nil {
		log.Fatal(err)
	}
	for _, word := range []string{"map", "reduce"} {
		if err := w.Write(word, len(word)); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	for record, err := range formats.ReadFile(name, formats.Input{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Key, record.Value)
	}
	// Output:
	// map 3
	// reduce 6
}

// Splits can be read at the same time, or on different machines. Each record is in exactly one.
func ExampleInput_Splits() {
	text := strings.NewReader("a\t1\nbb\t2\nccc\t3\n")
	file := formats.File{Name: "pairs.tsv", Size: text.Size(), ReaderAt: text}
	in := formats.Input{Format: formats.KeyValue}

	splits, err := in.Splits(file, formats.SplitSize{Max: 8})
	if err != nil {
		log.Fatal(err)
	}
	for _, split := range splits {
		r, err := in.Open(file, split)
		if err != nil {
			log.Fatal(err)
		}
		for record, err := range formats.Records(r) {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(split, record.Key, record.Value)
		}
		r.Close()
	}
	// Output:
	// {0 8} a 1
	// {0 8} bb 2
	// {8 15} ccc 3
}

// Batches of msgpack records go to any io.Writer.
func ExampleOutput_Create() {
	w, err := formats.Output{Format: formats.JSONL}.Create(func(string) (io.Writer, error) { return os.Stdout, nil })
	if err != nil {
		log.Fatal(err)
	}
	var batch abi.Batch
	batch.Add(abi.AppendStr(nil, "ratio"), abi.AppendFloat64(nil, 2))
	batch.Add(abi.AppendInt(nil, 7), abi.AppendBin(nil, "\x00\xff"))
	if err := w.Write(&batch); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"key":"ratio","value":2.0}
	// {"key":7,"value":{"$bin":"AP8="}}
}
