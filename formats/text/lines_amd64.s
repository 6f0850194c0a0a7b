#include "go_asm.h"
#include "textflag.h"

// A round looks for the ends of lines in this many bytes, and then copies those lines.
// So the search for one line need not wait for the line before.
#define ROUND 1024

// NOTE_END writes the place of the lowest bit in AX to an entry of the list at DX, and clears that bit.
#define NOTE_END(entry) \
	TZCNTQ AX, CX          \
	ADDL   BX, CX          \
	MOVW   CX, 2*entry(DX) \
	BLSRQ  AX, AX

// func appendShortLines(batch *batchBuffers, text []byte, offset int64, separator int) (taken int)
TEXT ·appendShortLines(SB), $2112-56
	MOVQ batch+0(FP), AX
	MOVQ batchBuffers_data(AX), DI
	LEAQ const_batchSize(DI), CX
	MOVQ CX, full-8(SP)
	ADDQ batchBuffers_data+8(AX), DI      // DI: what is written next
	MOVQ batchBuffers_offsets(AX), R9
	MOVQ batchBuffers_offsets+16(AX), CX
	LEAQ (R9)(CX*8), CX
	MOVQ CX, lastOffset-16(SP)
	MOVQ batchBuffers_offsets+8(AX), CX
	LEAQ (R9)(CX*8), R9                   // R9: where the next offset goes
	MOVQ text_base+8(FP), SI              // SI: the line
	MOVQ text_len+16(FP), CX
	LEAQ -(64+const_shortLine+32)(SI)(CX*1), CX
	MOVQ CX, lastBlock-24(SP)             // Any line that ends in a block up to here can be loaded.
	MOVQ offset+32(FP), R13
	SUBQ SI, R13                          // R13: what makes an offset of a place
	MOVQ separator+40(FP), R14
	VMOVQ R14, X5
	VPBROADCASTB X5, Y5
	MOVL $'\n', AX
	VMOVD AX, X4
	VPBROADCASTB X4, Y4

round:
	// R12 is where the round starts, and R8 the last block to search, from there. R10 to R11 becomes the list of ends.
	MOVQ    SI, R12
	MOVQ    lastBlock-24(SP), R8
	SUBQ    SI, R8
	JLT     done
	MOVL    $(ROUND-64), AX
	CMPQ    R8, AX
	CMOVQGT AX, R8
	LEAQ    ends-2112(SP), R10
	MOVQ    R10, R11
	XORL    BX, BX
	MOVL    $1, R15                       // R15: the ends in the block before

block:
	VPCMPEQB  (SI)(BX*1), Y4, Y0
	VPCMPEQB  32(SI)(BX*1), Y4, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, AX
	ORQ       AX, R15
	JZ        searched                    // The line is long.
	POPCNTQ   AX, R15
	MOVQ      R11, DX
	LEAQ      (R11)(R15*2), R11

	// Four ends are noted whether or not there are so many, as their number cannot be predicted.
ends:
	NOTE_END(0)
	NOTE_END(1)
	NOTE_END(2)
	NOTE_END(3)
	LEAQ 8(DX), DX
	JNZ  ends
	ADDL $64, BX
	CMPQ BX, R8
	JLE  block

searched:
	CMPQ R10, R11
	JEQ  done

line:
	CMPQ    DI, full-8(SP)
	JAE     done
	CMPQ    R9, lastOffset-16(SP)
	JAE     done
	MOVWLZX (R10), R8
	ADDQ    R12, R8                       // R8: the end of the line, and CX its length
	MOVQ    R8, CX
	SUBQ    SI, CX
	CMPL    CX, $const_shortLine
	JAE     done
	LEAQ    (SI)(R13*1), AX
	MOVQ    AX, (R9)
	TESTQ   R14, R14
	JMI     offsetKey

	// After the key, BX is the value's place and DX its length.
	VMOVDQU   (SI), Y0
	VPCMPEQB  Y0, Y5, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	JCS       done
	LEAL      -1(CX), DX
	SUBL      AX, DX
	JLT       done
	LEAL      0xa0(AX), BX
	MOVB      BX, (DI)
	VMOVDQU   Y0, 1(DI)
	LEAQ      1(DI)(AX*1), DI
	LEAQ      1(SI)(AX*1), BX
	JMP       value

offsetKey:
	MOVQ   SI, BX
	MOVL   CX, DX
	MOVL   AX, R15
	CMPQ   R15, AX
	JNE    wideOffset
	MOVB   $0xce, (DI)
	MOVBEL AX, 1(DI)
	ADDQ   $5, DI
	JMP    value

wideOffset:
	MOVB   $0xcf, (DI)
	MOVBEQ AX, 1(DI)
	ADDQ   $9, DI

value:
	// The head is one byte below a length of 32, and otherwise d9 and the length.
	MOVL    DX, AX
	SHLL    $8, AX
	ORL     $0xd9, AX
	LEAL    0xa0(DX), R15
	CMPL    DX, $32
	CMOVLCS R15, AX
	MOVW    AX, (DI)
	SBBQ    $-2, DI
	VMOVDQU (BX), Y0
	VMOVDQU 32(BX), Y1
	VMOVDQU 64(BX), Y2
	VMOVDQU 96(BX), Y3
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	ADDQ    DX, DI
	LEAQ    1(R8), SI
	ADDQ    $8, R9
	ADDQ    $2, R10
	CMPQ    R10, R11
	JB      line
	JMP     round

done:
	MOVQ batch+0(FP), AX
	SUBQ batchBuffers_data(AX), DI
	MOVQ DI, batchBuffers_data+8(AX)
	SUBQ batchBuffers_offsets(AX), R9
	SHRQ $3, R9
	MOVQ R9, batchBuffers_offsets+8(AX)
	SUBQ text_base+8(FP), SI
	MOVQ SI, taken+48(FP)
	VZEROUPPER
	RET
