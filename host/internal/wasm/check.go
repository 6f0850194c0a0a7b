package wasm

// checker reads one function.
type checker struct {
	reader
	*Module
	// refers is true if it has a ref.func, and namesData if it names a data segment.
	refers, namesData bool
}

// checkBodies returns the functions that have a ref.func, or else the first fault.
func (m *Module) checkBodies() (referring []*Function, _ error) {
	checked := make([]checker, len(m.Functions))
	InParallel(len(checked), func(i int) {
		c := checker{reader: reader{data: m.Functions[i].Body}, Module: m}
		c.check(&m.Functions[i])
		checked[i] = c
	})
	for i, c := range checked {
		if c.err != nil {
			return nil, c.err
		}
		if m.NamesData = m.NamesData || c.namesData; c.refers {
			referring = append(referring, &m.Functions[i])
		}
	}
	return referring, nil
}

// check splits a function's locals from its instructions, and checks both.
func (c *checker) check(f *Function) {
	locals := uint64(len(c.Types[f.Type].Params))
	f.Locals = vector(&c.reader, maxLocals, "locals in a function", func() Locals {
		l := Locals{c.u32(), c.valueType()}
		locals += uint64(l.Count)
		return l
	})
	c.within(locals, maxLocals, "locals in a function")
	f.Body = c.data

	open := []Op{OpBlock}
	var blocks, loops uint64
	for len(open) > 0 && c.err == nil {
		switch in := c.instr(c.Module, int(locals), len(open)); in.Op {
		case OpLoop:
			loops++
			c.within(loops, maxLoopNesting, "nested loops")
			fallthrough
		case OpBlock, OpIf:
			blocks++
			c.within(uint64(len(open)), maxNesting, "nested blocks")
			open = append(open, in.Op)
		case OpElse:
			if open[len(open)-1] != OpIf {
				c.malformed("an else has no if")
			}
			open[len(open)-1] = OpElse
		case OpEnd:
			if open[len(open)-1] == OpLoop {
				loops--
			}
			open = open[:len(open)-1]
		case OpRefFunc:
			c.refers = true
		case OpMemoryInit, OpDataDrop:
			c.namesData = true
		}
	}
	c.within(blocks, maxBlocks, "blocks in a function")
	c.within(locals*blocks, maxLocalsByBlocks, "locals times blocks in a function")
	if len(c.data) > 0 {
		c.malformed("a function goes on after its end")
	}
}
