#include "go_asm.h"
#include "textflag.h"

// APPEND_UINT writes AX at R11 in its shortest msgpack, and moves R11 on. It overwrites AX, CX and DX.
// An int of up to 1, 2, 4 or 8 bytes follows the byte cc, cd, ce or cf.
#define APPEND_UINT(small) \
	MOVB   AX, (R11)          \
	INCQ   R11                \
	CMPQ   AX, $0x80          \
	JB     small              \
	LZCNTQ AX, CX             \
	XORL   $63, CX            \
	ORL    $4, CX             \
	LZCNTL CX, CX             \
	XORL   $31, CX            \
	LEAL   (0xcc-2)(CX), DX   \
	MOVB   DX, -1(R11)        \
	MOVL   $2, DX             \
	SHLXL  CX, DX, DX         \
	MOVL   DX, CX             \
	NEGL   CX                 \
	SHLXQ  CX, AX, AX         \
	MOVBEQ AX, (R11)          \
	SHRL   $3, DX             \
	ADDQ   DX, R11            \
small:

// func decodeCommon(c *cursor, batch *abi.Batch, mode decodeMode)
TEXT ·decodeCommon(SB), NOSPLIT, $8-24
	MOVQ c+0(FP), R8
	MOVQ batch+8(FP), AX
	MOVQ (AX), DI
	LEAQ const_batchSize(DI), CX
	MOVQ CX, lastPlace-8(SP)
	ADDQ 8(AX), DI                        // DI: the end of the batch's data
	MOVQ cursor_block(R8), SI
	MOVQ cursor_block+8(R8), R9
	ADDQ SI, R9                           // R9: the end of the block
	ADDQ cursor_at(R8), SI                // SI: the current record
	MOVL $1, AX
	VMOVD AX, X13
	VPBROADCASTB X13, Y13

record:
	CMPQ    DI, lastPlace-8(SP)
	JAE     done
	MOVBLZX (SI), R13
	CMPL    R13, $const_longMark
	JEQ     done
	MOVQ    DI, R11                       // R11: what is written next
	CMPQ    mode+16(FP), $const_markedRecords
	JNE     key
	MOVBLZX cursor_mark(R8), AX
	MOVB    AX, (R11)
	INCQ    R11
	MOVQ    cursor_group(R8), R14
	TESTL   AX, AX
	JZ      values

key:
	// R10 walks the key and R12 counts its fields. R14 becomes the size of the part that names the group.
	LEAQ const_shortHead(SI), R10
	MOVQ R13, R14
	XORL R12, R12
	XORL BX, BX                           // BX: the place of a tuple's head, or 0
	CMPB (R10), $const_tagTuple
	JNE  field
	MOVQ R11, BX
	INCQ R10
	INCQ R11

field:
	MOVBLZX   (R10), CX
	CMPL      CX, $const_tagStr
	JNE       integer
	VMOVDQU   1(R10), Y0
	VPMINUB   Y0, Y13, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, CX
	TZCNTL    CX, CX
	JCS       done
	CMPB      1(R10)(CX*1), $const_tagEnd
	JNE       done
	LEAL      0xa0(CX), AX
	MOVB      AX, (R11)
	VMOVDQU   Y0, 1(R11)
	LEAQ      2(R10)(CX*1), R10
	LEAQ      1(R11)(CX*1), R11
	JMP       endField

integer:
	SUBL    $const_tagPositive, CX
	CMPL    CX, $8
	JA      done
	CMPB    1(R10)(CX*1), $0
	JNE     done
	MOVBEQ  1(R10), AX
	LEAQ    2(R10)(CX*1), R10
	SHLL    $3, CX
	CMOVQEQ CX, AX
	NEGL    CX
	SHRXQ   CX, AX, AX
	APPEND_UINT(smallField)

endField:
	TESTQ   BX, BX
	JZ      values
	INCL    R12
	LEAQ    -const_shortHead(R10), AX
	SUBQ    SI, AX
	CMPQ    R12, cursor_decoder+keyDecoder_Order+Order_GroupBy(R8)
	CMOVQEQ AX, R14
	CMPB    (R10), $const_tagEnd
	JNE     field
	CMPL    R12, $16
	JAE     done
	ADDL    $0x90, R12
	MOVB    R12, (BX)

values:
	// R10 walks the records that make this one of the batch: a whole group under summedGroups, whose sum is in R12.
	MOVQ SI, R10
	XORL R12, R12
	MOVQ cursor_stats+MergeStats_Records(R8), R15

value:
	LEAQ    const_shortHead(R10)(R13*1), DX
	MOVBLZX 1(R10), CX
	LEAQ    (DX)(CX*1), BX                // BX: the next record
	CMPQ    BX, R9
	JAE     done
	CMPB    (BX), $const_longMark
	JEQ     done
	INCQ    R15
	CMPQ    mode+16(FP), $const_summedGroups
	JEQ     add
	XORL    AX, AX

copy:
	VMOVDQU (DX)(AX*1), Y0
	VMOVDQU Y0, (R11)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JB      copy
	ADDQ    CX, R11

relate:
	// AX becomes the number of bytes that the next key shares with this one, or more if the two are equal.
	XORL AX, AX

compare:
	VMOVDQU   const_shortHead(R10)(AX*1), Y0
	VPCMPEQB  const_shortHead(BX)(AX*1), Y0, Y0
	VPMOVMSKB Y0, DX
	NOTL      DX
	TZCNTL    DX, DX
	LEAQ      (AX)(DX*1), AX
	JCC       compared
	CMPQ      AX, R13
	JB        compare

compared:
	CMPQ mode+16(FP), $const_summedGroups
	JNE  mark
	MOVQ BX, R10
	CMPQ AX, R13
	JAE  value
	XCHGQ AX, R12
	APPEND_UINT(smallSum)
	MOVQ R12, AX

mark:
	// DX becomes the next mark: 0 for the same key, 1 for the same group, and 2 for a new one.
	XORL DX, DX
	CMPQ AX, R13
	ADCL $0, DX
	CMPQ AX, R14
	ADCL $0, DX
	MOVQ cursor_groupStart(R8), CX
	MOVQ R15, AX
	SUBQ CX, AX
	CMPQ AX, cursor_smallest(R8)
	JLE  commit
	CMPL DX, $const_markNewGroup
	JEQ  done

commit:
	MOVB    DX, cursor_mark(R8)
	MOVQ    R14, cursor_group(R8)
	MOVQ    R15, cursor_stats+MergeStats_Records(R8)
	SHRL    $1, DX
	CMOVQNE R15, CX
	MOVQ    CX, cursor_groupStart(R8)
	ADDQ    DX, cursor_stats+MergeStats_Groups(R8)
	MOVQ    BX, SI
	MOVQ    R11, DI
	JMP     record

add:
	// The value must be an unsigned int of up to 32 bits, of which a block cannot hold enough to overflow.
	MOVBLZX (DX), AX
	CMPL    AX, $0x80
	JB      added
	SUBL    $0xcc, AX
	CMPL    AX, $3
	JAE     done
	MOVBEQ  1(DX), AX
	DECL    CX
	SHLL    $3, CX
	NEGL    CX
	SHRXQ   CX, AX, AX

added:
	ADDQ AX, R12
	JMP  relate

done:
	SUBQ cursor_block(R8), SI
	MOVQ SI, cursor_at(R8)
	MOVQ batch+8(FP), AX
	SUBQ (AX), DI
	MOVQ DI, 8(AX)
	VZEROUPPER
	RET
