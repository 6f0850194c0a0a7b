#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ table+0(FP), AX
	MOVQ size+8(FP), CX
	MOVQ index+16(FP), SI
	MOVQ stride+24(FP), DX
	MOVQ count+32(FP), BX
	MOVQ mask+40(FP), DI

next:
	MOVQ       (SI), R8
	ANDQ       DI, R8
	IMULQ      CX, R8
	PREFETCHT0 (AX)(R8*1)
	ADDQ       DX, SI
	DECQ       BX
	JNZ        next
	RET
