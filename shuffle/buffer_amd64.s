#include "go_asm.h"
#include "textflag.h"

// A key of this many fields is still short.
#define MAX_FIELDS 7

// ROOM is more than one record and its entries take, with the 32 bytes that a store may run over.
#define ROOM (const_partitionSize+const_shortHead+255+255+32+2*const_entrySize+2*const_padding)

// func storeCommon(b *buffer, data []byte) (taken int)
TEXT ·storeCommon(SB), NOSPLIT, $16-40
	MOVQ b+0(FP), R8
	MOVQ data_base+8(FP), SI              // SI: the record in data
	MOVQ data_len+16(FP), R9
	LEAQ -34(SI)(R9*1), R9                // R9: the last place from which a head and 32 bytes can be loaded
	MOVQ buffer_arena(R8), DI
	MOVQ buffer_arena+8(R8), AX
	LEAQ -ROOM(DI)(AX*1), AX
	MOVQ buffer_count(R8), CX
	SHLQ $5, CX
	SUBQ CX, AX
	MOVQ AX, lastPlace-8(SP)
	ADDQ buffer_used(R8), DI              // DI: its place in the arena
	MOVL $1, AX
	VMOVD AX, X13
	VPBROADCASTB X13, Y13

record:
	CMPQ SI, R9
	JGT  done
	CMPQ DI, lastPlace-8(SP)
	JGT  done
	PREFETCHT0 1024(DI)
	PREFETCHT0 1088(DI)
	MOVQ SI, R10                          // R10: what is read next
	LEAQ (const_partitionSize+const_shortHead)(DI), R11 // R11: what is written next
	MOVL $1, R12                          // R12: the fields that remain
	XORL R13, R13                         // R13: the hash code
	MOVQ buffer_hashed+hashed_fields(R8), R14 // R14: the fields that remain to be hashed
	MOVBLZX (R10), AX
	SUBL $0x91, AX
	MOVL AX, tupleHead-16(SP)
	CMPL AX, $MAX_FIELDS
	JAE  field
	LEAL 1(AX), R12
	CMPQ R14, $1
	SETNE R13
	MOVB $const_tagTuple, (R11)
	INCQ R10
	INCQ R11

field:
	CMPQ    R10, R9
	JGT     done
	MOVBLZX (R10), AX
	LEAL    -0xa0(AX), CX
	CMPL    CX, $32
	JAE     integer

	// A str of CX bytes, none of which may need an escape.
	VMOVDQU   1(R10), Y0
	VPMINUB   Y0, Y13, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	BZHIL     CX, AX, AX
	JNZ       done
	MOVB      $const_tagStr, (R11)
	VMOVDQU   Y0, 1(R11)
	MOVB      $const_tagEnd, 1(R11)(CX*1)
	LEAQ      2(R11)(CX*1), R11
	LEAQ      1(R10), BX
	ADDQ      CX, R10
	INCQ      R10
	DECQ      R14
	JLT       endField
	CMPB      buffer_hashed+hashed_strs(R8), $0
	JEQ       done
	LEAQ      ·hashPowers+128(SB), DX
	SHLL      $2, CX
	SUBQ      CX, DX
	VPMOVSXBD (BX), Y0
	VPMOVSXBD 8(BX), Y1
	VPMOVSXBD 16(BX), Y2
	VPMOVSXBD 24(BX), Y3
	VPMULLD   (DX), Y0, Y0
	VPMULLD   32(DX), Y1, Y1
	VPMULLD   64(DX), Y2, Y2
	VPMULLD   96(DX), Y3, Y3
	VPADDD    Y1, Y0, Y0
	VPADDD    Y3, Y2, Y2
	VPADDD    Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD    X1, X0, X0
	VPSHUFD   $0x4e, X0, X1
	VPADDD    X1, X0, X0
	VPSHUFD   $0xb1, X0, X1
	VPADDD    X1, X0, X0
	VMOVD     X0, AX
	ADDL      -4(DX), AX
	JMP       hash

integer:
	// AX becomes the int, which must be unsigned.
	INCQ   R10
	CMPL   AX, $0x80
	JB     normalInteger
	LEAL   -0xcc(AX), CX
	CMPL   CX, $4
	JAE    done
	MOVL   $1, DX
	SHLXL  CX, DX, DX
	MOVBEQ (R10), AX
	ADDQ   DX, R10
	SHLL   $3, DX
	NEGL   DX
	SHRXQ  DX, AX, AX

normalInteger:
	LZCNTQ AX, CX
	ANDL   $~7, CX
	SHLXQ  CX, AX, DX
	MOVBEQ DX, 1(R11)
	SHRL   $3, CX
	MOVL   $8, DX
	SUBL   CX, DX
	LEAL   const_tagPositive(DX), CX
	MOVB   CX, (R11)
	MOVB   $0, 1(R11)(DX*1)
	LEAQ   2(R11)(DX*1), R11
	DECQ   R14
	JLT    endField
	CMPB   buffer_hashed+hashed_ints(R8), $0
	JEQ    done

hash:
	IMUL3L $31, R13, R13
	ADDL   AX, R13

endField:
	DECL R12
	JNZ  field
	MOVB $const_tagEnd, (R11)
	CMPL tupleHead-16(SP), $MAX_FIELDS
	ADCQ $0, R11

	// R13 becomes the partition.
	CMPB    buffer_partitioning+partitioning_given(R8), $0
	JEQ     remainder
	MOVBLZX (R10), R13
	INCQ    R10
	CMPL    R13, $0x80
	JAE     done
	CMPQ    R13, buffer_counts+8(R8)
	JAE     done
	JMP     value

remainder:
	ANDL  $0x7fffffff, R13
	IMULQ buffer_inverse(R8), R13
	MOVQ  buffer_counts+8(R8), DX
	MULXQ R13, AX, R13

value:
	// BX becomes the end of the value. R12 counts the items that remain.
	MOVQ R10, BX
	LEAQ ·valueHeads(SB), DX
	MOVL $1, R12

item:
	CMPQ    BX, R9
	JGT     done
	MOVBLZX (BX), AX
	MOVBLZX (DX)(AX*2), CX
	TESTL   CX, CX
	JNZ     sized
	MOVBLZX 1(BX), CX
	ADDL    $2, CX
	CMPL    AX, $0xd9                     // str 8
	JEQ     sized
	CMPL    AX, $0xc4                     // bin 8
	JNE     done

sized:
	ADDQ    CX, BX
	MOVBLZX 1(DX)(AX*2), AX
	ADDQ    AX, R12
	DECQ    R12
	JNZ     item
	CMPQ    BX, R9
	JGT     done
	MOVQ    BX, CX
	SUBQ    R10, CX
	CMPQ    CX, $255
	JA      done

	MOVL R13, (DI)
	LEAQ -(const_partitionSize+const_shortHead)(R11), AX
	SUBQ DI, AX
	MOVB AX, const_partitionSize(DI)
	MOVB CX, (const_partitionSize+1)(DI)
	XORL AX, AX

copy:
	VMOVDQU (R10)(AX*1), Y0
	VMOVDQU Y0, (R11)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JB      copy

	MOVQ buffer_counts(R8), AX
	INCQ (AX)(R13*8)
	INCQ buffer_count(R8)
	SUBQ $(2*const_entrySize), lastPlace-8(SP)
	LEAQ (R11)(CX*1), DI
	MOVQ BX, SI
	JMP  record

done:
	// The prefix shrinks only now, as a load of bytes that several stores have just written must wait for them.
	// No key is a prefix of another, so a key differs from the prefix before it ends, or not at all.
	MOVQ    buffer_prefix+8(R8), CX
	TESTQ   CX, CX
	JZ      finish
	MOVQ    buffer_prefix(R8), AX
	VMOVDQU (AX), Y1
	MOVQ    buffer_arena(R8), BX
	ADDQ    buffer_used(R8), BX
	JMP     testStored

stored:
	VPCMPEQB  (const_partitionSize+const_shortHead)(BX), Y1, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	TZCNTL    AX, AX
	CMPL      AX, CX
	CMOVLCS   AX, CX
	MOVBLZX   const_partitionSize(BX), AX
	MOVBLZX   (const_partitionSize+1)(BX), DX
	ADDQ      AX, BX
	LEAQ      (const_partitionSize+const_shortHead)(BX)(DX*1), BX

testStored:
	CMPQ BX, DI
	JB   stored
	MOVQ CX, buffer_prefix+8(R8)

finish:
	SUBQ buffer_arena(R8), DI
	MOVQ DI, buffer_used(R8)
	SUBQ data_base+8(FP), SI
	MOVQ SI, taken+32(FP)
	VZEROUPPER
	RET

// func enterShort(records []byte, at, depth int, entries []entry, next []int) (left int)
TEXT ·enterShort(SB), NOSPLIT, $0-96
	MOVQ records_base+0(FP), SI
	MOVQ records_len+8(FP), R8
	ADDQ $const_partitionSize, R8
	MOVQ at+24(FP), BX
	ADDQ $const_partitionSize, BX         // BX: the record's position
	MOVQ depth+32(FP), R9
	LEAQ const_shortHead(SI)(R9*1), R10   // R10: what a position is added to for its window
	MOVQ entries_base+40(FP), DI
	MOVQ next_base+64(FP), R11
	LEAQ ·keep(SB), R12
	MOVL $const_entryWindow, R13

record:
	MOVBLZX    (SI)(BX*1), AX
	MOVBLZX    1(SI)(BX*1), CX
	CMPL       AX, $const_longMark
	JEQ        done
	LEAQ       (const_shortHead+const_partitionSize)(BX), R14
	ADDL       AX, CX
	ADDQ       CX, R14                    // R14: the next record's position
	CMPQ       R14, R8
	JAE        done
	PREFETCHT0 1024(SI)(BX*1)
	SUBL       R9, AX
	CMPL       AX, R13
	CMOVLHI    R13, AX
	SHLL       $4, AX
	MOVBEQ     (R10)(BX*1), CX
	MOVBEQ     8(R10)(BX*1), DX
	ANDQ       (R12)(AX*1), CX
	ANDQ       8(R12)(AX*1), DX
	ORQ        BX, DX
	MOVL       -const_partitionSize(SI)(BX*1), AX
	MOVQ       (R11)(AX*8), R15
	LEAQ       1(R15), BX
	MOVQ       BX, (R11)(AX*8)
	SHLQ       $4, R15
	PREFETCHT0 512(DI)(R15*1)
	MOVQ       CX, (DI)(R15*1)
	MOVQ       DX, 8(DI)(R15*1)
	MOVQ       R14, BX
	JMP        record

done:
	SUBQ $const_partitionSize, BX
	MOVQ BX, left+88(FP)
	RET
