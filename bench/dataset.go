package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
)

// dataVersion is part of each cached input's name. Raise it when a generator or an answer changes.
const dataVersion = 1

// textFile is the name of an input that is one file.
const textFile = "text.txt"

// A dataset is a recipe for a folder of input. The same size always gives the same bytes.
type dataset struct {
	name string
	// fixed ignores the size.
	fixed bool
	write func(g *generator)
	// source is the text that write converts, if it does.
	source *dataset
}

// An input is a dataset at one size. Its folders are relative to the work folder.
type input struct {
	// text is the folder of the text that it was converted from, else its own.
	folder, text string
	// Bytes and Lines measure that text.
	Bytes, Lines int64
}

func (b *bench) generate(d *dataset, size int64) (in input, err error) {
	if d.fixed {
		size = 0
	}
	g := &generator{bench: b, size: size, Rand: rand.New(rand.NewPCG(1, 2))}
	g.folder = path.Join("data", fmt.Sprintf("%s-%d-v%d", d.name, size, dataVersion), "input")
	g.text = g.folder
	if d.source != nil {
		source, err := b.generate(d.source, size)
		if err != nil {
			return in, err
		}
		g.text, g.Bytes, g.Lines = source.text, source.Bytes, source.Lines
	}
	in, err = cached(b.path(g.folder, "..", "size.json"), func() (input, error) {
		fmt.Fprintln(b.log, "generating", path.Dir(g.folder))
		if g.err = errors.Join(os.RemoveAll(b.path(g.folder, "..")), os.MkdirAll(b.path(g.folder), 0o755)); g.err == nil {
			d.write(g)
		}
		return g.input, g.err
	})
	in.folder, in.text = g.folder, g.text
	return in, err
}

// cached keeps what compute returns in a JSON file.
func cached[T any](file string, compute func() (T, error)) (value T, err error) {
	if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &value) == nil {
		return value, nil
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	return value, os.WriteFile(file, data, 0o644)
}

// generator writes a dataset's files, and keeps the first error.
type generator struct {
	*rand.Rand
	input
	bench *bench
	size  int64
	err   error
}

// A lineFunc appends line number i, from 0, without its ending.
type lineFunc func(b []byte, i int64) []byte

// file writes whole lines until they reach size bytes.
func (g *generator) file(name string, size int64, line lineFunc) {
	if g.err != nil {
		return
	}
	file, err := os.Create(g.bench.path(g.folder, name))
	if g.err = err; err != nil {
		return
	}
	var buffer []byte
	for i := int64(0); size > 0 && g.err == nil; {
		for buffer = buffer[:0]; int64(len(buffer)) < min(size, mib); i++ {
			buffer = append(line(buffer, i), '\n')
			g.Lines++
		}
		size -= int64(len(buffer))
		g.Bytes += int64(len(buffer))
		_, err := file.Write(buffer)
		g.err = errors.Join(err, g.bench.ctx.Err())
	}
	g.err = errors.Join(g.err, file.Close())
}

// convert runs `mrhost convert` from a file of the text to a file of the dataset.
func (g *generator) convert(from, to string, flags ...string) {
	if g.err == nil {
		_, g.err = g.bench.output(append([]string{g.bench.program(ours), "convert", path.Join(g.text, from), path.Join(g.folder, to)}, flags...)...)
	}
}

// lines is a dataset of one text file.
func lines(name string, start func(g *generator) lineFunc) *dataset {
	return &dataset{name: name, write: func(g *generator) { g.file(textFile, g.size, start(g)) }}
}

func converted(source *dataset, file string, flags ...string) *dataset {
	return &dataset{name: source.name + "-" + file, source: source, write: func(g *generator) { g.convert(textFile, file, flags...) }}
}

func sequenceFile(compression, codec string) *dataset {
	return converted(words, compression+"-"+codec+".seq", "--to=sequencefile", "--compression="+compression, "--codec="+codec)
}

// eachFile opens a file, or those under a folder in order of name, apart from hidden ones.
func eachFile(root string, use func(*os.File) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name()[0] == '_' || entry.Name()[0] == '.' {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return use(file)
	})
}

// readAll brings a folder into the page cache.
func readAll(folder string) error {
	return eachFile(folder, func(file *os.File) error {
		_, err := io.Copy(io.Discard, file)
		return err
	})
}

// eachLine calls use for each line under root. A line is valid during the call.
func eachLine(root string, use func(line []byte)) error {
	buffer := make([]byte, mib)
	return eachFile(root, func(file *os.File) error { return scanLines(file, buffer, use) })
}

func scanLines(r io.Reader, buffer []byte, use func(line []byte)) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(buffer, gib)
	// Unlike ScanLines, this keeps a stray \r, so that one in an output is a mismatch.
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			return i + 1, data[:i], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		use(scanner.Bytes())
	}
	return scanner.Err()
}
