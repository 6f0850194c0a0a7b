package task

import (
	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
)

// countBad counts one bad record or group, and reports whether the task alone is still within the budget.
func (a *attempt) countBad() bool {
	a.count(BadRecords, 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.result.Counters[BadRecords] <= a.Stage.Step.Limits.BadRecords
}

// writeReject adds a record to the task's rejects: a jsonl record whose key says where it came from
// and why it was skipped, and whose value is the record's key and value. A reducer's has no file.
func (a *attempt) writeReject(file string, offset int64, key, value []byte, message string) error {
	if a.rejects == nil {
		a.rejects = &part{attempt: a, format: formats.Output{Format: formats.JSONL}, list: &a.result.Rejects}
	}
	var data []byte
	if file == "" {
		data = abi.AppendMapHead(data, 2)
	} else {
		data = abi.AppendStr(abi.AppendStr(abi.AppendMapHead(data, 4), "file"), file)
		data = abi.AppendInt(abi.AppendStr(data, "offset"), offset)
	}
	data = abi.AppendStr(abi.AppendStr(data, "task"), a.Name())
	data = abi.AppendStr(abi.AppendStr(data, "error"), message)
	data = append(append(abi.AppendArrayHead(data, 2), key...), value...)
	return a.rejects.write(&abi.Batch{Data: data, Count: 1})
}
