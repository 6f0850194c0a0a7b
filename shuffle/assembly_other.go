//go:build !amd64

package shuffle

import "github.com/mrhost/mrhost/abi"

// Other processors have no assembly, so these functions are never called.
var useAssembly = false

func mixAssembly(_, _ *[2]uint64) uint64                                     { return 0 }
func parseAndSum(*table, []byte, []probe, *progress)                         {}
func storeCommon(*buffer, []byte) (taken int)                                { return 0 }
func mergeShort(_ *tree, out []byte, _ int) (length int)                     { return len(out) }
func decodeCommon(*cursor, *abi.Batch, decodeMode)                           {}
func packBits([]uint64, []entry, uint64, uint64, int)                        {}
func gatherShort(out []byte, _ int, _ []byte, _ []entry) (length, count int) { return len(out), 0 }
func enterShort(_ []byte, at, _ int, _ []entry, _ []int) (left int)          { return at }
func scatter(_, _ []uint64, _ *[1 << packedDigit]uint32, _ uint)             {}
