package wasm

// tableReferences replaces each ref.func in some functions with a read of a table that it adds. wazero keeps
// a new object for every ref.func that runs, so a loop of them would fill the host's memory.
func (m *Module) tableReferences(functions []*Function) {
	if len(functions) == 0 {
		return
	}
	segment, places := Element{Table: uint32(len(m.Tables)), Type: FuncRef}, map[uint32]int{}
	for _, f := range functions {
		b := m.Open(f)
		code := b.NewCode(len(b.Code))
		for _, in := range b.Code {
			if in.Op != OpRefFunc {
				code = append(code, in)
				continue
			}
			if _, placed := places[in.Index]; !placed {
				places[in.Index], segment.Items = len(segment.Items), append(segment.Items, in)
			}
			code = append(code, I32Const(int64(places[in.Index])), Indexed(OpTableGet, segment.Table))
		}
		b.Code = code
		b.Close()
	}
	m.Tables = append(m.Tables, Table{FuncRef, Limits{Min: uint32(len(segment.Items))}})
	m.Elements = append(m.Elements, segment)
}
