package task

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/host/internal/storage"
	"github.com/mrhost/mrhost/host/internal/streaming"
)

// output is where a task's records for one output go.
type output interface {
	// add checks and takes records laid out as in abi.Batch.
	add(data []byte) error
	// write takes records that the host has made, which need no check. It may swap buffers with batch.
	write(batch *abi.Batch) error
	// close finishes the output if err is nil, releases it in any case, and returns the first error.
	close(err error) (records int64, _ error)
}

// output returns the output of that name, and starts it on first use.
func (a *attempt) output(name string) (output, error) {
	if out := a.outputs[name]; out != nil {
		return out, nil
	}
	settings, ok := a.Stage.Outputs[name]
	if !ok {
		return nil, fmt.Errorf("the guest wrote to the output %.200q; list it among the outputs of the guest's job", name)
	}
	format := settings.Format
	format.Workers, format.Memory = a.Cores, a.env.BufferMemory
	whole := part{attempt: a, format: format, list: &a.result.Parts, template: Part{Output: name, Task: a.Part.Task}}
	if a.Kind != Write {
		whole.template.Task = fmt.Sprintf("%c-%05d", a.Kind[0], a.Index)
	}
	number := whole.template.Task
	if a.Stage.Streaming != nil {
		// Hadoop Streaming's parts do not say which kind of task wrote them.
		number = number[len("r-"):]
	}
	whole.template.Name = cmp.Or(name, "part") + "-" + number + format.Writing().Extension

	var out output = &whole
	var err error
	switch {
	case settings.hasFolders():
		out = newFolders(settings, whole)
	case !settings.SkipEmpty:
		err = whole.open()
	}
	if a.outputs == nil {
		a.outputs = map[string]output{}
	}
	a.outputs[name] = out
	return out, err
}

func (a *attempt) emitNamed(name string, data []byte) error {
	if a.Kind == Sample {
		return nil
	}
	out, err := a.output(name)
	if err != nil {
		return err
	}
	return out.add(data)
}

// memoryShare divides the task's memory between its shuffle, a streaming combiner, and the outputs that sort their records into folders.
func (a *attempt) memoryShare() int64 {
	shares := int64(1)
	if job := a.Stage.Streaming; job != nil && a.Kind == Map && len(job.Commands[streaming.Combiner]) > 0 {
		shares++
	}
	for _, settings := range a.Stage.Outputs {
		if settings.hasFolders() {
			shares++
		}
	}
	return a.env.Memory / shares
}

// closeOutputs closes every output, as output.close does.
func (a *attempt) closeOutputs(err error) error {
	if err == nil && a.env.Syncing != nil && len(a.Stage.Outputs) == 1 && !a.Stage.Outputs[Main].hasFolders() {
		a.env.Syncing()
	}
	for _, name := range slices.Sorted(maps.Keys(a.outputs)) {
		var records int64
		records, err = a.outputs[name].close(err)
		switch {
		case name != Main:
		case a.Kind == Reduce:
			a.count(ReduceOutputRecords, records)
		case a.Kind == Map:
			a.count(MapOutputRecords, records)
		}
	}
	if a.rejects != nil {
		_, err = a.rejects.close(err)
	}
	for _, part := range a.result.Parts {
		a.count(BytesWritten, part.Size)
	}
	return err
}

// part writes one part, which in most formats is one file. It opens with its first record, if not before.
type part struct {
	*attempt
	format   formats.Output
	template Part
	// list gets the part's files when it is finished.
	list    *[]Part
	writer  formats.Writer
	files   []*partFile
	records int64
}

func (p *part) open() error {
	writer, err := p.format.Create(func(suffix string) (io.Writer, error) {
		// The file gets a quarter of the buffers' memory, and the reader and the formats keep the rest.
		hint := storage.Hint{Final: p.Stage.Staging != p.Stage.Scratch, Memory: p.env.BufferMemory / 4}
		// Rejects have no name, since they are joined before they are published.
		if p.Stage.Destination != "" && p.template.Name != "" {
			hint.Destination = storage.Join(p.Stage.Destination, p.template.Name+suffix)
		}
		path, w, err := p.create(p.Stage.Staging, hint)
		file := &partFile{Part: p.template, Writer: w}
		file.Name, file.Path = file.Name+suffix, path
		p.files = append(p.files, file)
		return file, err
	})
	if err != nil {
		return p.explain(err)
	}
	// A merge that runs ahead already has the other cores, unless there is a guest to keep apart from the writing.
	p.writer = writer
	if p.format.Workers > 1 && (p.Kind != Reduce || p.Stage.Reduce == Guest) {
		p.writer = formats.WriteBehind(writer)
	}
	return nil
}

// countRecords checks that data is whole records.
func countRecords(data []byte) (int, error) {
	values := 0
	for at := 0; at < len(data); values++ {
		size := abi.Size(data[at:])
		if size == 0 {
			return 0, abi.ErrMalformed
		}
		at += size
	}
	if values%2 != 0 {
		return 0, abi.ErrMalformed
	}
	return values / 2, nil
}

func (p *part) add(data []byte) error {
	count, err := countRecords(data)
	if err != nil {
		return err
	}
	return p.put(&abi.Batch{Data: data, Count: count})
}

func (p *part) write(batch *abi.Batch) error {
	if taker, ok := p.writer.(formats.Taker); ok {
		p.records += int64(batch.Count)
		return p.explain(taker.Take(batch))
	}
	return p.put(batch)
}

func (p *part) put(batch *abi.Batch) error {
	if p.writer == nil {
		if err := p.open(); err != nil {
			return err
		}
	}
	p.records += int64(batch.Count)
	return p.explain(p.writer.Write(batch))
}

// explain names the settings in a writer's error as a config does.
func (p *part) explain(err error) error {
	_, unwritable := errors.AsType[*formats.UnwritableError](err)
	if _, ofSetting := errors.AsType[*formats.SettingError](err); unwritable || ofSetting {
		return &OutputError{Output: p.template.Output, Err: err}
	}
	return err
}

func (p *part) close(err error) (int64, error) {
	if p.writer != nil {
		err = cmp.Or(err, p.explain(p.writer.Close()))
	}
	for _, file := range p.files {
		if err == nil {
			err, file.Empty = file.Commit(), p.records == 0
			*p.list = append(*p.list, file.Part)
		}
	}
	return p.records, err
}
