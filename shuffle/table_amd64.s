#include "go_asm.h"
#include "textflag.h"

// MIX turns the key in X0 into its hash in AX. X13 and X14 hold the seeds.
// It takes three rounds: after two, bytes on one diagonal of the key reach only 8 bits of AX.
#define MIX \
	VPXOR   X13, X0, X0 \
	VAESENC X14, X0, X0 \
	VAESENC X13, X0, X0 \
	VAESENC X14, X0, X0 \
	VMOVD   X0, AX

// LAG is how many records are parsed between the prefetch of a slot and its use.
#define LAG 48

// func mixAssembly(key, seeds *[2]uint64) uint64
TEXT ·mixAssembly(SB), NOSPLIT, $0-24
	MOVQ    key+0(FP), AX
	MOVQ    seeds+8(FP), BX
	VMOVQ   (AX), X0
	VPINSRQ $1, 8(AX), X0, X0
	VMOVDQU (BX), X13
	VAESENC X13, X13, X14
	MIX
	MOVQ    AX, ret+16(FP)
	RET

// func parseAndSum(t *table, data []byte, probes []probe, p *progress)
TEXT ·parseAndSum(SB), NOSPLIT, $24-64
	MOVQ    t+0(FP), R8
	MOVQ    data_base+8(FP), SI
	MOVQ    p+56(FP), AX
	MOVQ    probes_base+32(FP), CX
	MOVQ    progress_at(AX), BX           // BX: the record's place in data
	MOVQ    progress_parsed(AX), DI       // DI: its probe
	MOVQ    progress_summed(AX), R12      // R12: the probe that is summed next
	MOVQ    progress_left(AX), R13        // R13: where the next one that is left goes
	MOVQ    probes_len+40(FP), DX
	SHLQ    $5, DI
	SHLQ    $5, R12
	SHLQ    $5, R13
	SHLQ    $5, DX
	ADDQ    CX, DI
	ADDQ    CX, R12
	ADDQ    CX, R13
	ADDQ    CX, DX
	MOVQ    DX, lastProbe-8(SP)
	MOVQ    data_len+16(FP), DX
	SUBQ    $const_longestShort, DX
	MOVQ    DX, lastAt-16(SP)
	LEAQ    (LAG*probe__size)(R12), DX
	MOVQ    $-1, CX
	CMPB    progress_sums(AX), $0
	CMOVQEQ CX, DX
	MOVQ    DX, firstDue-24(SP)
	MOVQ    table_slots(R8), R9
	MOVQ    table_slots+8(R8), R10
	SUBQ    $2, R10                       // R10: the mask of a slot's even index
	LEAQ    ·windowShuffles(SB), R11
	MOVQ    table_partitions(R8), R14
	VMOVDQU table_seeds(R8), X13
	VAESENC X13, X13, X14
	PCALIGN $64

record:
	CMPQ DI, lastProbe-8(SP)
	JAE  stop
	CMPQ BX, lastAt-16(SP)
	JGT  stop

	// CX becomes the size of the key less one. Branches that are predicted keep table lookups out of the chain from one record to the next.
	MOVBLZX (SI)(BX*1), CX
	SUBL    $0xa0, CX
	CMPL    CX, $16
	JAE     numberKey

sized:
	VMOVDQU (SI)(BX*1), X0
	LEAQ    1(BX), R15
	ADDQ    CX, R15                       // R15: the value's place
	TESTQ   R14, R14
	JNZ     partition

value:
	SHLL    $4, CX
	VPSHUFB (R11)(CX*1), X0, X0
	CMPB    (SI)(R15*1), $0
	JLT     wideValue
	MOVL    $1, probe_size(DI)
	LEAQ    1(R15), BX

store:
	VMOVDQU    X0, probe_key(DI)
	MOVL       R15, probe_value(DI)
	MIX
	ANDL       R10, AX
	MOVQ       AX, probe_hash(DI)
	SHLQ       $5, AX
	PREFETCHT0 (R9)(AX*1)
	ADDQ       $probe__size, DI
	CMPQ       DI, firstDue-24(SP)
	JB         record

sum:
	// AX becomes the first slot if that has the key, and otherwise the second.
	CMPB    probe_key+7(R12), $const_longKey
	JEQ     leave
	MOVQ    probe_hash(R12), CX
	SHLQ    $5, CX
	ADDQ    R9, CX
	VMOVDQU probe_key(R12), X0
	LEAQ    slot__size(CX), AX
	VPXOR   slot_key(CX), X0, X1
	VPTEST  X1, X1
	CMOVQEQ CX, AX
	MOVL    probe_value(R12), R15
	MOVBQSX (SI)(R15*1), DX               // DX: the value
	TESTL   DX, DX
	JS      wide

sumInt:
	VPXOR  slot_key(AX), X0, X1
	VPTEST X1, X1
	JNZ    absentInt
	CMPL   slot_state(AX), $const_intState
	JNE    leave
	ADDQ   slot_value(AX), DX
	JOS    leave
	MOVQ   DX, slot_value(AX)
	ADDQ   $probe__size, R12
	JMP    record

partition:
	MOVBLZX (SI)(R15*1), AX
	CMPQ    AX, R14
	JAE     stop
	INCQ    R15
	INCL    CX
	CMPL    CX, $16
	JB      value
	JMP     stop

wideValue:
	MOVBLZX (SI)(R15*1), CX
	LEAQ    ·numberSizes(SB), AX
	MOVBLZX (AX)(CX*1), CX
	TESTL   CX, CX
	JZ      stop
	MOVL    CX, probe_size(DI)
	LEAQ    (R15)(CX*1), BX
	JMP     store

numberKey:
	ADDL    $0xa0, CX
	MOVQ    table_numberKeys(R8), AX
	MOVBLZX (AX)(CX*1), CX
	DECL    CX
	JGE     sized
	JMP     stop

wide:
	// The bytes cb to ce start a float64 and the ints of 1, 2 and 4 bytes.
	ADDL   $(0x100-0xcb), DX
	CMPL   DX, $3
	JA     leave
	LEAQ   9(R15), DX
	CMPQ   DX, data_len+16(FP)
	JGT    leave
	MOVBEQ 1(SI)(R15*1), DX
	MOVL   $9, R15
	SUBL   probe_size(R12), R15
	JZ     sumFloat
	SHLL   $3, R15
	SHRXQ  R15, DX, DX
	JMP    sumInt

sumFloat:
	MOVL   $const_floatState, R15
	VPXOR  slot_key(AX), X0, X1
	VPTEST X1, X1
	JNZ    absent
	CMPL   slot_state(AX), R15
	JNE    leave
	VMOVQ  DX, X1
	VMOVQ  slot_value(AX), X2
	VADDSD X1, X2, X2
	VMOVQ  X2, slot_value(AX)
	ADDQ   $probe__size, R12
	JMP    record

absentInt:
	MOVL $const_intState, R15

absent:
	// R15 has the state of a slot that holds such a value.
	CMPL    slot_state(CX), $0
	CMOVQEQ CX, AX
	CMPL    slot_state(AX), $0
	JNE     further
	VMOVDQU X0, slot_key(AX)
	MOVQ    DX, slot_value(AX)
	MOVL    R15, slot_state(AX)
	INCQ    table_count(R8)
	ADDQ    $probe__size, R12
	JMP     record

further:
	PREFETCHT0 (2*slot__size)(CX)

leave:
	VMOVDQU (R12), X0
	VMOVDQU 16(R12), X1
	VMOVDQU X0, (R13)
	VMOVDQU X1, 16(R13)
	ADDQ    $probe__size, R13
	ADDQ    $probe__size, R12
	JMP     record

stop:
	// Once nothing is left to parse, the probes that lag behind are summed.
	CMPQ R12, DI
	JAE  done
	CMPQ firstDue-24(SP), $-1
	JEQ  done
	CMPQ DI, lastProbe-8(SP)
	JAE  sum
	CMPQ BX, data_len+16(FP)
	JEQ  sum

done:
	MOVQ p+56(FP), AX
	MOVQ probes_base+32(FP), CX
	SUBQ CX, DI
	SUBQ CX, R12
	SUBQ CX, R13
	SHRQ $5, DI
	SHRQ $5, R12
	SHRQ $5, R13
	MOVQ BX, progress_at(AX)
	MOVQ DI, progress_parsed(AX)
	MOVQ R12, progress_summed(AX)
	MOVQ R13, progress_left(AX)
	RET
