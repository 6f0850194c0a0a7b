package formats_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
)

func Example_writeSequenceFile() {
	snappy, err := formats.ParseCodec("snappy")
	if err != nil {
		log.Fatal(err)
	}
	output := formats.Output{Format: formats.SequenceFile, Key: formats.TextClass, Value: formats.IntClass, Codec: snappy}
	var file bytes.Buffer
	writer, err := output.Create(func(string) (io.Writer, error) { return &file, nil })
	if err != nil {
		log.Fatal(err)
	}
	var batch abi.Batch
	batch.Add(abi.AppendStr(nil, "apples"), abi.AppendInt(nil, 3))
	batch.Add(abi.AppendStr(nil, "pears"), abi.AppendInt(nil, 5))
	if err := errors.Join(writer.Write(&batch), writer.Close()); err != nil {
		log.Fatal(err)
	}

	written := formats.File{Name: "fruit.seq", Size: int64(file.Len()), ReaderAt: bytes.NewReader(file.Bytes())}
	header, err := formats.ReadHeader(written)
	if err != nil {
		log.Fatal(err)
	}
	counts, err := header.Count(written, formats.DefaultMaxRecord)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(header.Value, header.Compression, header.Codec.Name(), counts.Records)
	// Output: org.apache.hadoop.io.IntWritable block snappy 2
}

func Example_readSequenceFile() {
	data, err := os.ReadFile("testdata/hadoop/writables/BooleanWritable.seq")
	if err != nil {
		log.Fatal(err)
	}
	file := formats.File{Name: "BooleanWritable.seq", Size: int64(len(data)), ReaderAt: bytes.NewReader(data)}
	reader, err := formats.Input{Format: formats.SequenceFile}.Open(file, formats.Range{End: file.Size})
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close()
	var batch abi.Batch
	for err = reader.Read(&batch); err == nil; err = reader.Read(&batch) {
		for d := (abi.Decoder{Data: batch.Data}); d.More(); {
			fmt.Println(d.Int(), d.Bool())
		}
	}
	if !errors.Is(err, io.EOF) {
		log.Print(err)
	}
	// Output:
	// 0 true
	// 1 false
}
