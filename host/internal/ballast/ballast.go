// Package ballast keeps Go's collector from running while the command starts, which would
// add an eighth to the time of a small job. It imports nothing, so that it is initialised early.
package ballast

// Weight is never touched, so it takes no memory, yet the collector waits for as much garbage again.
var Weight = make([]byte, 16<<20)
