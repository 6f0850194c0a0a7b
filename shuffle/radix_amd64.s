#include "go_asm.h"
#include "textflag.h"

// func packBits(words []uint64, entries []entry, hiMask, loMask uint64, positionBits int)
TEXT ·packBits(SB), NOSPLIT, $0-72
	MOVQ    words_base+0(FP), DI
	MOVQ    entries_base+24(FP), SI
	MOVQ    entries_len+32(FP), CX
	MOVQ    hiMask+48(FP), R8
	MOVQ    loMask+56(FP), R9
	MOVQ    positionBits+64(FP), R10
	POPCNTQ R9, R11
	ADDQ    R10, R11

	// The position is taken along with the low word's bits.
	MOVQ  $-1, AX
	BZHIQ R10, AX, AX
	ORQ   AX, R9

entry:
	MOVQ  (SI), AX
	PEXTQ R8, AX, AX
	MOVQ  8(SI), BX
	PEXTQ R9, BX, BX
	SHLXQ R11, AX, AX
	ORQ   BX, AX
	MOVQ  AX, (DI)
	ADDQ  $const_entrySize, SI
	ADDQ  $8, DI
	DECQ  CX
	JNZ   entry
	RET

// func scatter(to, words []uint64, next *[1 << packedDigit]uint32, shift uint)
TEXT ·scatter(SB), NOSPLIT, $0-64
	MOVQ to_base+0(FP), DI
	MOVQ words_base+24(FP), SI
	MOVQ words_len+32(FP), CX
	LEAQ (SI)(CX*8), CX
	MOVQ next+48(FP), R8
	MOVQ shift+56(FP), R9

word:
	MOVQ       (SI), AX
	SHRXQ      R9, AX, BX
	ANDL       $((1<<const_packedDigit)-1), BX
	MOVL       (R8)(BX*4), DX
	MOVQ       AX, (DI)(DX*8)
	PREFETCHT0 16(DI)(DX*8)
	INCL       DX
	MOVL       DX, (R8)(BX*4)
	ADDQ       $8, SI
	CMPQ       SI, CX
	JB         word
	RET
