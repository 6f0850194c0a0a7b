#include "go_asm.h"
#include "textflag.h"

// func mergeShort(t *tree, out []byte, limit int) (length int)
TEXT ·mergeShort(SB), NOSPLIT, $16-48
	MOVQ t+0(FP), R8
	MOVQ out_base+8(FP), DI
	MOVQ limit+32(FP), AX
	ADDQ DI, AX
	MOVQ AX, lastPlace-8(SP)
	ADDQ out_len+16(FP), DI               // DI: what is written next
	MOVQ tree_losers(R8), R9
	MOVQ tree_winner+node_hi(R8), R10     // R10, R11: the winner
	MOVQ tree_winner+node_lo(R8), R11
	MOVL $const_keyGoesOn, R15

record:
	CMPQ    DI, lastPlace-8(SP)
	JAE     done
	MOVL    R11, R12
	ANDL    $const_sourceMask, R12        // R12: the source's number
	MOVQ    R12, R14
	SHLQ    $4, R14
	ADDQ    tree_upcoming(R8), R14        // R14: its upcoming node
	CMPQ    node_lo(R14), $-1
	JEQ     done
	MOVQ    node_hi(R14), R10
	MOVQ    node_lo(R14), R11
	IMUL3Q  $source__size, R12, BX
	ADDQ    tree_sources(R8), BX          // BX: the source
	MOVQ    source_block(BX), SI
	MOVQ    source_start(BX), AX
	MOVQ    source_end(BX), DX

copy:
	PREFETCHT0 320(SI)(AX*1)
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)
	ADDQ    $32, AX
	ADDQ    $32, DI
	CMPQ    AX, DX
	JB      copy
	SUBQ    DX, AX
	SUBQ    AX, DI

	// This is tree.load.
	MOVQ    DX, source_start(BX)
	MOVBLZX (SI)(DX*1), AX
	MOVBLZX 1(SI)(DX*1), CX
	ADDQ    $const_shortHead, DX
	MOVQ    DX, source_key(BX)
	ADDQ    AX, DX
	MOVQ    DX, source_value(BX)
	ADDQ    CX, DX
	MOVQ    DX, source_end(BX)
	MOVQ    $-1, node_lo(R14)
	CMPQ    DX, source_block+8(BX)
	JAE     climb
	MOVBLZX (SI)(DX*1), R13
	CMPL    R13, $const_longMark
	JEQ     climb
	MOVQ    tree_prefix+8(R8), AX
	ADDQ    AX, DX
	SUBQ    AX, R13
	MOVBEQ  const_shortHead(SI)(DX*1), BX
	MOVBEQ  (const_shortHead+8)(SI)(DX*1), DX
	MOVL    $const_nodeWindow, AX
	LEAL    const_keyGoesOn(R12), CX
	CMPQ    R13, AX
	CMOVQHI AX, R13
	CMOVQLS R12, CX
	SHLL    $4, R13
	LEAQ    ·keep(SB), AX
	ANDQ    (AX)(R13*1), BX
	ANDQ    8(AX)(R13*1), DX
	ORQ     CX, DX
	MOVQ    BX, node_hi(R14)
	MOVQ    DX, node_lo(R14)

climb:
	// R12 becomes the offset of each loser on the way to the root.
	ADDQ tree_losers+8(R8), R12
	SHLQ $3, R12
	ANDQ $-16, R12
	JZ   record

match:
	MOVQ  node_hi(R9)(R12*1), AX
	MOVQ  node_lo(R9)(R12*1), CX
	MOVQ  AX, R13
	MOVQ  CX, R14
	XORQ  R10, R13
	XORQ  R11, R14

	// DX becomes 0 if the windows are equal and the keys go on. Equal short keys are common, and need no branch.
	ANDNQ R15, R11, DX
	ORQ   R14, DX
	ANDQ  $-const_keyGoesOn, DX
	ORQ   R13, DX
	JZ    sameWindow

byNode:
	MOVQ AX, DX
	CMPQ CX, R11
	SBBQ R10, DX

	// The carry flag says that the loser wins now.
swap:
	CMOVQCS AX, R10
	CMOVQCS CX, R11
	XORQ    R10, R13
	XORQ    R11, R14
	MOVQ    R13, node_hi(R9)(R12*1)
	MOVQ    R14, node_lo(R9)(R12*1)
	SHRQ    $1, R12
	ANDQ    $-16, R12
	JNZ     match
	JMP     record

sameWindow:
	// This is tree.before. BX and SI walk the two keys, up to the end of the loser's.
	CMPQ   CX, $-1
	JEQ    byNode
	MOVL   R11, DX
	ANDL   $const_sourceMask, DX
	IMUL3Q $source__size, DX, DX
	ADDQ   tree_sources(R8), DX
	MOVQ   source_block(DX), SI
	ADDQ   source_key(DX), SI
	MOVL   CX, DX
	ANDL   $const_sourceMask, DX
	IMUL3Q $source__size, DX, BX
	ADDQ   tree_sources(R8), BX
	MOVQ   source_block(BX), DX
	ADDQ   source_value(BX), DX
	MOVQ   DX, keyEnd-16(SP)
	MOVQ   source_key(BX), DX
	MOVQ   source_block(BX), BX
	ADDQ   DX, BX

compare:
	VMOVDQU   (BX), Y0
	VPCMPEQB  (SI), Y0, Y0
	VPMOVMSKB Y0, DX
	NOTL      DX
	TZCNTL    DX, DX
	ADDQ      DX, BX
	ADDQ      DX, SI
	CMPQ      BX, keyEnd-16(SP)
	JAE       byNode
	CMPL      DX, $32
	JEQ       compare
	MOVBLZX   (BX), DX
	CMPB      DX, (SI)
	JMP       swap

done:
	MOVQ R10, tree_winner+node_hi(R8)
	MOVQ R11, tree_winner+node_lo(R8)
	SUBQ out_base+8(FP), DI
	MOVQ DI, length+40(FP)
	VZEROUPPER
	RET
