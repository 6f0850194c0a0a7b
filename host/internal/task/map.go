package task

import (
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/shuffle"
)

// MapFor returns the map that takes the inputs with tag, or nil if the job has none for them.
func MapFor(job abi.Job, tag string) *abi.Stream {
	for _, name := range []string{tag, ""} {
		if i := slices.IndexFunc(job.Maps, func(m abi.Stream) bool { return m.Name == name }); i >= 0 {
			return &job.Maps[i]
		}
	}
	return nil
}

var folds = map[string]shuffle.Fold{
	"sum": shuffle.Sum, "min": shuffle.Min, "max": shuffle.Max, "count": shuffle.Count, "first": shuffle.First,
}

var hashes = map[formats.Class]shuffle.Hash{
	formats.TextClass: shuffle.HashBytes, formats.BytesClass: shuffle.HashBytes, formats.UTF8Class: shuffle.HashBytes,
	formats.LongClass: shuffle.HashInteger, formats.IntClass: shuffle.HashInteger, formats.ShortClass: shuffle.HashInteger,
	formats.ByteClass: shuffle.HashInteger, formats.VIntClass: shuffle.HashInteger, formats.VLongClass: shuffle.HashInteger,
	formats.FloatClass: shuffle.HashFloat, formats.DoubleClass: shuffle.HashDouble,
	formats.BooleanClass: shuffle.HashBoolean, formats.NullClass: shuffle.HashNull, formats.MD5Class: shuffle.HashMD5,
}

func (s *Stage) order() shuffle.Order {
	return shuffle.Order{GroupBy: s.Step.GroupBy, Descending: s.Step.Descending, Float32: s.KeyClass == formats.FloatClass}
}

// Combines reports whether map tasks combine.
func (s *Stage) Combines() bool {
	return folds[s.Step.Combine] != shuffle.NoFold || s.Step.Combine == Guest
}

// DivideMemory shares a budget among tasks that run at once. They get up to five eighths to sort in,
// an eighth is left for reading and writing, and the rest holds runs that would otherwise spill.
func (s *Stage) DivideMemory(budget int64, tasks int) (each, held int64) {
	each = min(budget/8*5/int64(tasks), shuffle.UsefulMemory(s.Combines(), s.Remote, *s.Step.Reducers)*int64(len(s.Outputs)))
	return each, budget/8*7 - each*int64(tasks)
}

func (a *attempt) mapSplits() error {
	step := &a.Stage.Step
	if *step.Reducers == 0 {
		out, err := a.output(Main)
		if err == nil {
			err = a.mapAll(out.add)
		}
		return err
	}

	settings := shuffle.SorterConfig{
		Store: &runStore{attempt: a}, Order: a.Stage.order(), Partitions: *step.Reducers,
		Hash: hashes[a.Stage.KeyClass], Total: step.Partition == "total", Cuts: a.Stage.Cuts, Partitioned: step.Partition == Guest,
		Fold: folds[step.Combine], Memory: a.memoryShare(),
	}
	bundle := &bundle{runStore: &runStore{attempt: a}}
	if a.Stage.Remote {
		settings.Store, settings.Remote = bundle, true
	}
	combiner := &combiner{attempt: a}
	defer combiner.stop()
	if step.Combine == Guest {
		settings.Combiner = combiner
	}
	sorter := shuffle.NewSorter(settings)
	defer sorter.Close()
	if err := a.mapAll(sorter.Add); err != nil {
		return err
	}
	runs, stats, err := sorter.Finish()
	if err == nil {
		err = bundle.finish(runs)
	}
	if err != nil {
		return err
	}
	a.result.Runs, a.result.InMemory = runs, a.inMemory.Load()
	a.count(MapOutputRecords, stats.Records)
	a.count(MapOutputBytes, stats.Bytes)
	a.count(CombineInputRecords, stats.CombineIn)
	a.count(CombineOutputRecords, stats.CombineOut)
	a.count(SpilledRecords, 0)
	for _, run := range runs {
		a.count(MaterializedBytes, run.Size)
	}
	return combiner.finish()
}

// mapAll maps each split in turn, and gives emit the records of the main output.
func (a *attempt) mapAll(emit func([]byte) error) error {
	source := &source{attempt: a}
	defer source.close()
	for i, split := range a.Splits {
		source.start(split)
		if err := a.mapSplit(a.Index+i, source, emit); err != nil {
			return err
		}
	}
	a.count(MapInputRecords, source.ordinal)
	return nil
}

func (a *attempt) mapSplit(index int, source *source, emit func([]byte) error) error {
	tag := source.split.Input.Tag
	partition := a.Stage.Step.Partition == Guest
	if MapFor(a.Stage.Job, tag) == nil && !partition {
		return drain(source.next, emit)
	}
	newMapper := func() *instance {
		g := a.newInstance(abi.FunctionMap, index, source.next, emit)
		g.task.Tag, g.task.Partition = tag, partition
		return g
	}
	// Rejects and fuel are counted in the order of one instance.
	limits := a.Stage.Step.Limits
	if !a.Stage.Job.Stateless || a.Cores < 2 || source.split.Size() < worthCores || limits.BadRecords > 0 || limits.Fuel > 0 {
		return newMapper().run()
	}

	group, ctx := errgroup.WithContext(a.ctx)
	turns := newTurns(ctx)
	mappers := make([]*instance, a.Cores)
	for i := range mappers {
		mappers[i] = newMapper()
		mappers[i].ctx, mappers[i].turn = ctx, turns.join(i)
	}
	for _, mapper := range mappers {
		group.Go(mapper.run)
	}
	return group.Wait()
}

// drain gives emit all that feed has.
func drain(feed feed, emit func([]byte) error) error {
	for in := new(input); ; {
		err := feed(in, false)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
			return nil
		}
		if err == nil {
			err = in.blame(emit(in.Data))
		}
		if err != nil {
			return err
		}
	}
}

// rewritePart copies the records of an intermediate part to the output they belong to.
func (a *attempt) rewritePart() error {
	out, err := a.output(a.Part.Output)
	if err != nil {
		return err
	}
	source := &source{attempt: a, split: a.Splits[0]}
	defer source.close()
	return drain(source.next, out.add)
}
