#include "go_asm.h"
#include "textflag.h"

// faultStack follows the C ABI.
TEXT faultStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  ·pthreadGetspecific(SB), AX
	TESTQ AX, AX
	JZ    done
	LEAQ  -8(SP), SP
	MOVQ  DI, 0(SP)
	MOVQ  ·threadKey(SB), DI
	CALL  AX
	MOVQ  0(SP), DI
	LEAQ  8(SP), SP
	TESTQ AX, AX
	JZ    unknown
	MOVQ  AX, DX

	// A thread that C made stays on its own stack, below the red zone.
	LEAQ -128(DI), AX
	CMPQ Thread_goSP(DX), $0
	JEQ  done

	// Any other takes the part of its stack in which no Java frame can be.
	XORL AX, AX
	SUBQ Thread_mapping(DX), DI
	CMPQ DI, Thread_mappingSize(DX)
	JCC  done
	MOVQ Thread_realLimit(DX), AX
	SUBQ $(const_reserveBytes/2), AX

done:
	RET

	// A thread that Java doesn't know is C's if it has no goroutine.
unknown:
	CMPB ·OwnsForeignFaults(SB), $0
	JEQ  done
	MOVQ (TLS), DX
	TESTQ DX, DX
	JNZ  done
	LEAQ -128(DI), AX
	RET

DATA ·faultStackPC(SB)/8, $faultStack<>(SB)
GLOBL ·faultStackPC(SB), RODATA, $8
