#include "go_asm.h"
#include "textflag.h"

// AHEAD is how many records are prefetched before one is copied.
#define AHEAD 40

// func gatherShort(out []byte, limit int, arena []byte, entries []entry) (length, count int)
TEXT ·gatherShort(SB), NOSPLIT, $0-96
	MOVQ out_base+0(FP), R8
	MOVQ out_len+8(FP), DI                // DI: the length of out
	MOVQ limit+24(FP), R9
	MOVQ arena_base+32(FP), SI
	MOVQ entries_base+56(FP), BX          // BX: the entry
	MOVQ entries_len+64(FP), R10
	SHLQ $4, R10
	LEAQ -const_entrySize(BX)(R10*1), R10 // R10: the last entry

record:
	CMPQ       BX, R10
	JAE        done
	LEAQ       (AHEAD*const_entrySize)(BX), R12
	CMPQ       R12, R10
	CMOVQHI    R10, R12
	MOVL       8(R12), R12
	ADDQ       SI, R12                    // R12: the record that is prefetched, as far as this one is long
	PREFETCHT0 (R12)
	MOVL       8(BX), AX
	ADDQ       SI, AX
	MOVBLZX    (AX), CX
	MOVBLZX    1(AX), DX
	CMPL       CX, $const_longMark
	JEQ        done
	LEAL       const_shortHead(CX)(DX*1), CX
	LEAQ       (DI)(CX*1), DX
	CMPQ       DX, R9
	JGT        done
	LEAQ       (R8)(DI*1), R11
	MOVQ       DX, DI
	ADDQ       $const_entrySize, BX

copy:
	PREFETCHT0 31(R12)
	PREFETCHT0 1024(R11)
	VMOVDQU    (AX), Y0
	VMOVDQU    Y0, (R11)
	SUBL       $32, CX
	JLE        record
	ADDQ       $32, AX
	ADDQ       $32, R11
	ADDQ       $32, R12
	JMP        copy

done:
	MOVQ DI, length+80(FP)
	SUBQ entries_base+56(FP), BX
	SHRQ $4, BX
	MOVQ BX, count+88(FP)
	VZEROUPPER
	RET
