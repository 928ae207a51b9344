package amd64

// Instruction is an instruction of an extension: its opcode in the low byte, and the rest of what its encodings need.
type Instruction uint32

// The parts of an Instruction. The prefix and the escape are numbered as VEX numbers them.
const (
	p66, pF3, pF2, prefixBits     Instruction = 1 << 8, 2 << 8, 3 << 8, 3 << 8
	x0F, x0F38, x0F3A, escapeBits Instruction = 1 << 10, 2 << 10, 3 << 10, 3 << 10
	digit, digitBits              Instruction = 1 << 12, 7 << 12 // an extension of the opcode, which is never 0
)

const (
	w1        Instruction = 1 << (15 + iota) // the W bit is set
	evexW1                                   // only in EVEX
	toRM                                     // the first operand is the one that can be in memory
	countLast                                // the second of three is
	toMask                                   // in EVEX, the result is a mask register
	onMask                                   // an operand is a mask register, though the encoding is VEX
	general                                  // all operands are general registers
	noVEX
	noEVEX
	evexOnly
	needsAVX2
	needsFMA
	only16
	not16
	only64
)

// The instructions, by Intel's mnemonics without the leading V.
const (
	// Moves. Those that end in Out write to memory or to a general register.
	MOVUPS      = x0F | 0x10
	MOVUPSOut   = x0F | 0x11 | toRM
	MOVUPD      = p66 | x0F | 0x10 | evexW1
	MOVUPDOut   = p66 | x0F | 0x11 | evexW1 | toRM
	MOVDQU8     = pF2 | x0F | 0x6f | evexOnly
	MOVDQU8Out  = pF2 | x0F | 0x7f | evexOnly | toRM
	MOVDQU16    = pF2 | x0F | 0x6f | evexOnly | w1
	MOVDQU16Out = pF2 | x0F | 0x7f | evexOnly | w1 | toRM
	MOVD        = p66 | x0F | 0x6e | only16
	MOVDOut     = p66 | x0F | 0x7e | toRM | only16
	MOVQ        = p66 | x0F | 0x6e | w1 | only16
	MOVQOut     = p66 | x0F | 0x7e | w1 | toRM | only16
	PINSRB      = p66 | x0F3A | 0x20 | only16
	PINSRW      = p66 | x0F | 0xc4 | only16
	PINSRD      = p66 | x0F3A | 0x22 | only16
	PINSRQ      = p66 | x0F3A | 0x22 | w1 | only16
	PEXTRB      = p66 | x0F3A | 0x14 | toRM | only16
	PEXTRW      = p66 | x0F3A | 0x15 | toRM | only16
	PEXTRD      = p66 | x0F3A | 0x16 | toRM | only16
	PEXTRQ      = p66 | x0F3A | 0x16 | w1 | toRM | only16

	// Broadcasts of a vector register's first element, or of one in memory.
	PBROADCASTB   = p66 | x0F38 | 0x78 | needsAVX2
	PBROADCASTW   = p66 | x0F38 | 0x79 | needsAVX2
	PBROADCASTD   = p66 | x0F38 | 0x58 | needsAVX2
	PBROADCASTQ   = p66 | x0F38 | 0x59 | needsAVX2 | evexW1
	BROADCASTI128 = p66 | x0F38 | 0x5a | needsAVX2 | not16

	// Integer arithmetic.
	PADDB      = p66 | x0F | 0xfc
	PADDW      = p66 | x0F | 0xfd
	PADDD      = p66 | x0F | 0xfe
	PADDQ      = p66 | x0F | 0xd4 | evexW1
	PSUBB      = p66 | x0F | 0xf8
	PSUBW      = p66 | x0F | 0xf9
	PSUBD      = p66 | x0F | 0xfa
	PSUBQ      = p66 | x0F | 0xfb | evexW1
	PADDUSB    = p66 | x0F | 0xdc
	PSUBUSB    = p66 | x0F | 0xd8
	PSUBUSW    = p66 | x0F | 0xd9
	PMULLW     = p66 | x0F | 0xd5
	PMULHW     = p66 | x0F | 0xe5
	PMULHUW    = p66 | x0F | 0xe4
	PMULLD     = p66 | x0F38 | 0x40
	PMULLQ     = p66 | x0F38 | 0x40 | w1 | evexOnly
	PMULUDQ    = p66 | x0F | 0xf4 | evexW1
	PMULDQ     = p66 | x0F38 | 0x28 | evexW1
	PMADDWD    = p66 | x0F | 0xf5
	PMADDUBSW  = p66 | x0F38 | 0x04
	PSADBW     = p66 | x0F | 0xf6
	PMADD52LUQ = p66 | x0F38 | 0xb4 | w1 | evexOnly
	PMADD52HUQ = p66 | x0F38 | 0xb5 | w1 | evexOnly
	PABSB      = p66 | x0F38 | 0x1c
	PABSW      = p66 | x0F38 | 0x1d
	PABSD      = p66 | x0F38 | 0x1e
	PABSQ      = p66 | x0F38 | 0x1f | w1 | evexOnly
	PMINSB     = p66 | x0F38 | 0x38
	PMINSW     = p66 | x0F | 0xea
	PMINSD     = p66 | x0F38 | 0x39
	PMINSQ     = p66 | x0F38 | 0x39 | w1 | evexOnly
	PMAXSB     = p66 | x0F38 | 0x3c
	PMAXSW     = p66 | x0F | 0xee
	PMAXSD     = p66 | x0F38 | 0x3d
	PMAXSQ     = p66 | x0F38 | 0x3d | w1 | evexOnly
	PMINUB     = p66 | x0F | 0xda
	PMINUW     = p66 | x0F38 | 0x3a
	PMINUD     = p66 | x0F38 | 0x3b
	PMAXUB     = p66 | x0F | 0xde
	PMAXUW     = p66 | x0F38 | 0x3e
	PMAXUD     = p66 | x0F38 | 0x3f

	// Bits. PANDN inverts its left operand.
	PAND      = p66 | x0F | 0xdb
	PANDN     = p66 | x0F | 0xdf
	POR       = p66 | x0F | 0xeb
	PXOR      = p66 | x0F | 0xef
	PTERNLOGD = p66 | x0F3A | 0x25 | evexOnly
	PTEST     = p66 | x0F38 | 0x17 | noEVEX

	// Shifts by an immediate. PSLLDQ and PSRLDQ shift each 16-byte lane by bytes.
	PSLLW  = p66 | x0F | 0x71 | 6*digit
	PSLLD  = p66 | x0F | 0x72 | 6*digit
	PSLLQ  = p66 | x0F | 0x73 | 6*digit | evexW1
	PSRLW  = p66 | x0F | 0x71 | 2*digit
	PSRLD  = p66 | x0F | 0x72 | 2*digit
	PSRLQ  = p66 | x0F | 0x73 | 2*digit | evexW1
	PSRAW  = p66 | x0F | 0x71 | 4*digit
	PSRAD  = p66 | x0F | 0x72 | 4*digit
	PSRAQ  = p66 | x0F | 0x72 | 4*digit | w1 | evexOnly
	PSLLDQ = p66 | x0F | 0x73 | 7*digit
	PSRLDQ = p66 | x0F | 0x73 | 3*digit
	PROLD  = p66 | x0F | 0x72 | 1*digit | evexOnly
	PROLQ  = p66 | x0F | 0x72 | 1*digit | w1 | evexOnly

	// Shifts by the low 64 bits of a vector register, then by each element of one. A count is not reduced modulo the width.
	PSLLWBy = p66 | x0F | 0xf1
	PSLLDBy = p66 | x0F | 0xf2
	PSLLQBy = p66 | x0F | 0xf3 | evexW1
	PSRLWBy = p66 | x0F | 0xd1
	PSRLDBy = p66 | x0F | 0xd2
	PSRLQBy = p66 | x0F | 0xd3 | evexW1
	PSRAWBy = p66 | x0F | 0xe1
	PSRADBy = p66 | x0F | 0xe2
	PSRAQBy = p66 | x0F | 0xe2 | w1 | evexOnly
	PSLLVD  = p66 | x0F38 | 0x47 | needsAVX2
	PSLLVQ  = p66 | x0F38 | 0x47 | w1 | needsAVX2
	PSRLVD  = p66 | x0F38 | 0x45 | needsAVX2
	PSRLVQ  = p66 | x0F38 | 0x45 | w1 | needsAVX2
	PSRAVD  = p66 | x0F38 | 0x46 | needsAVX2
	PSRAVQ  = p66 | x0F38 | 0x46 | w1 | evexOnly

	// Comparisons, into a vector of up to 32 bytes or into a mask register, and what uses their results.
	PCMPEQB  = p66 | x0F | 0x74 | toMask
	PCMPEQW  = p66 | x0F | 0x75 | toMask
	PCMPEQD  = p66 | x0F | 0x76 | toMask
	PCMPEQQ  = p66 | x0F38 | 0x29 | evexW1 | toMask
	PCMPGTB  = p66 | x0F | 0x64 | toMask
	PCMPGTW  = p66 | x0F | 0x65 | toMask
	PCMPGTD  = p66 | x0F | 0x66 | toMask
	PCMPGTQ  = p66 | x0F38 | 0x37 | evexW1 | toMask
	CMPPS    = x0F | 0xc2 | toMask
	CMPPD    = p66 | x0F | 0xc2 | evexW1 | toMask
	PCMPD    = p66 | x0F3A | 0x1f | evexOnly | toMask
	PCMPQ    = p66 | x0F3A | 0x1f | w1 | evexOnly | toMask
	PCMPUB   = p66 | x0F3A | 0x3e | evexOnly | toMask
	PCMPUW   = p66 | x0F3A | 0x3e | w1 | evexOnly | toMask
	PTESTMB  = p66 | x0F38 | 0x26 | evexOnly | toMask
	PTESTMW  = p66 | x0F38 | 0x26 | w1 | evexOnly | toMask
	PMOVMSKB = p66 | x0F | 0xd7 | noEVEX
	MOVMSKPS = x0F | 0x50 | noEVEX
	MOVMSKPD = p66 | x0F | 0x50 | noEVEX
	PMOVB2M  = pF3 | x0F38 | 0x29 | evexOnly | toMask
	PBLENDVB = p66 | x0F3A | 0x4c | noEVEX | needsAVX2
	PBLENDW  = p66 | x0F3A | 0x0e | noEVEX
	PBLENDD  = p66 | x0F3A | 0x02 | noEVEX | needsAVX2
	PBLENDMD = p66 | x0F38 | 0x64 | evexOnly
	PBLENDMQ = p66 | x0F38 | 0x64 | w1 | evexOnly

	// Widening, where the size is the result's, and narrowing, where it is the source's. The packs work within lanes, and saturate.
	PMOVSXBW = p66 | x0F38 | 0x20
	PMOVSXBD = p66 | x0F38 | 0x21
	PMOVSXBQ = p66 | x0F38 | 0x22
	PMOVSXWD = p66 | x0F38 | 0x23
	PMOVSXWQ = p66 | x0F38 | 0x24
	PMOVSXDQ = p66 | x0F38 | 0x25
	PMOVZXBW = p66 | x0F38 | 0x30
	PMOVZXBD = p66 | x0F38 | 0x31
	PMOVZXBQ = p66 | x0F38 | 0x32
	PMOVZXWD = p66 | x0F38 | 0x33
	PMOVZXWQ = p66 | x0F38 | 0x34
	PMOVZXDQ = p66 | x0F38 | 0x35
	PMOVWB   = pF3 | x0F38 | 0x30 | toRM | evexOnly
	PMOVDB   = pF3 | x0F38 | 0x31 | toRM | evexOnly
	PMOVDW   = pF3 | x0F38 | 0x33 | toRM | evexOnly
	PMOVQD   = pF3 | x0F38 | 0x35 | toRM | evexOnly
	PACKSSWB = p66 | x0F | 0x63
	PACKUSWB = p66 | x0F | 0x67
	PACKSSDW = p66 | x0F | 0x6b
	PACKUSDW = p66 | x0F38 | 0x2b

	// Shuffles within lanes.
	PSHUFB     = p66 | x0F38 // its opcode is 0
	PSHUFD     = p66 | x0F | 0x70
	PSHUFLW    = pF2 | x0F | 0x70
	SHUFPS     = x0F | 0xc6
	PALIGNR    = p66 | x0F3A | 0x0f
	PUNPCKLBW  = p66 | x0F | 0x60
	PUNPCKHBW  = p66 | x0F | 0x68
	PUNPCKLWD  = p66 | x0F | 0x61
	PUNPCKHWD  = p66 | x0F | 0x69
	PUNPCKLDQ  = p66 | x0F | 0x62
	PUNPCKHDQ  = p66 | x0F | 0x6a
	PUNPCKLQDQ = p66 | x0F | 0x6c | evexW1
	PUNPCKHQDQ = p66 | x0F | 0x6d | evexW1

	// Shuffles across lanes. The size is the wider operand's.
	EXTRACTI128   = p66 | x0F3A | 0x39 | toRM | needsAVX2 | not16
	INSERTI128    = p66 | x0F3A | 0x38 | needsAVX2 | not16
	EXTRACTI64X4  = p66 | x0F3A | 0x3b | toRM | w1 | evexOnly | only64
	INSERTI64X4   = p66 | x0F3A | 0x3a | w1 | evexOnly | only64
	PERM2I128     = p66 | x0F3A | 0x46 | noEVEX | needsAVX2 | not16
	PERMD         = p66 | x0F38 | 0x36 | needsAVX2 | not16
	PERMQ         = p66 | x0F3A | w1 | needsAVX2 | not16 // its opcode is 0
	PERMB         = p66 | x0F38 | 0x8d | evexOnly
	PERMI2B       = p66 | x0F38 | 0x75 | evexOnly
	PMULTISHIFTQB = p66 | x0F38 | 0x83 | w1 | evexOnly
	PCOMPRESSD    = p66 | x0F38 | 0x8b | evexOnly | toRM
	PCOMPRESSQ    = p66 | x0F38 | 0x8b | w1 | evexOnly | toRM
	ALIGNQ        = p66 | x0F3A | 0x03 | w1 | evexOnly

	// Floating point. The minima and maxima return their right operand for NaN and for two zeros, unlike Java's.
	ADDPS      = x0F | 0x58
	ADDPD      = p66 | x0F | 0x58 | evexW1
	SUBPS      = x0F | 0x5c
	SUBPD      = p66 | x0F | 0x5c | evexW1
	MULPS      = x0F | 0x59
	MULPD      = p66 | x0F | 0x59 | evexW1
	DIVPS      = x0F | 0x5e
	DIVPD      = p66 | x0F | 0x5e | evexW1
	SQRTPS     = x0F | 0x51
	SQRTPD     = p66 | x0F | 0x51 | evexW1
	MINPS      = x0F | 0x5d
	MINPD      = p66 | x0F | 0x5d | evexW1
	MAXPS      = x0F | 0x5f
	MAXPD      = p66 | x0F | 0x5f | evexW1
	ANDPS      = x0F | 0x54
	ORPS       = x0F | 0x56
	XORPS      = x0F | 0x57
	ROUNDPS    = p66 | x0F3A | 0x08
	ROUNDPD    = p66 | x0F3A | 0x09 | evexW1
	FMADD213PS = p66 | x0F38 | 0xa8 | needsFMA
	FMADD213PD = p66 | x0F38 | 0xa8 | w1 | needsFMA
	FMADD231PS = p66 | x0F38 | 0xb8 | needsFMA
	FMADD231PD = p66 | x0F38 | 0xb8 | w1 | needsFMA

	// Floating point, on the first element only.
	ADDSS      = pF3 | x0F | 0x58 | only16
	ADDSD      = pF2 | x0F | 0x58 | only16
	SUBSS      = pF3 | x0F | 0x5c | only16
	SUBSD      = pF2 | x0F | 0x5c | only16
	MULSS      = pF3 | x0F | 0x59 | only16
	MULSD      = pF2 | x0F | 0x59 | only16
	DIVSS      = pF3 | x0F | 0x5e | only16
	DIVSD      = pF2 | x0F | 0x5e | only16
	ROUNDSS    = p66 | x0F3A | 0x0a | only16
	ROUNDSD    = p66 | x0F3A | 0x0b | only16
	FMADD213SS = p66 | x0F38 | 0xa9 | needsFMA | only16
	FMADD213SD = p66 | x0F38 | 0xa9 | w1 | needsFMA | only16
	FMADD231SS = p66 | x0F38 | 0xb9 | needsFMA | only16
	FMADD231SD = p66 | x0F38 | 0xb9 | w1 | needsFMA | only16

	// Conversions. The size is the wider operand's. Those to integers give the least integer for NaN and on overflow, unlike Java's.
	CVTDQ2PS  = x0F | 0x5b
	CVTDQ2PD  = pF3 | x0F | 0xe6
	CVTPS2PD  = x0F | 0x5a
	CVTPD2PS  = p66 | x0F | 0x5a | evexW1
	CVTTPS2DQ = pF3 | x0F | 0x5b
	CVTTPD2DQ = p66 | x0F | 0xe6 | evexW1
	CVTQQ2PD  = pF3 | x0F | 0xe6 | w1 | evexOnly
	CVTTPD2QQ = p66 | x0F | 0x7a | w1 | evexOnly

	// Cryptography. The SHA instructions have only two operands.
	AESENC      = p66 | x0F38 | 0xdc
	AESENCLAST  = p66 | x0F38 | 0xdd
	AESDEC      = p66 | x0F38 | 0xde
	AESDECLAST  = p66 | x0F38 | 0xdf
	PCLMULQDQ   = p66 | x0F3A | 0x44
	SHA1RNDS4   = x0F3A | 0xcc | noVEX | only16
	SHA1NEXTE   = x0F38 | 0xc8 | noVEX | only16
	SHA1MSG1    = x0F38 | 0xc9 | noVEX | only16
	SHA1MSG2    = x0F38 | 0xca | noVEX | only16
	SHA256RNDS2 = x0F38 | 0xcb | noVEX | only16
	SHA256MSG1  = x0F38 | 0xcc | noVEX | only16
	SHA256MSG2  = x0F38 | 0xcd | noVEX | only16

	// Mask registers, to and from general ones. The size is 16.
	KMOVQ    = pF2 | x0F | 0x92 | w1 | onMask | only16
	KMOVQOut = pF2 | x0F | 0x93 | w1 | onMask | only16
	KORTESTQ = x0F | 0x98 | w1 | onMask | only16

	// General registers, for Scalar. These take a destination and a source.
	POPCNT    = pF3 | x0F | 0xb8 | general | noVEX
	TZCNT     = pF3 | x0F | 0xbc | general | noVEX
	LZCNT     = pF3 | x0F | 0xbd | general | noVEX
	BSF       = x0F | 0xbc | general | noVEX
	BSR       = x0F | 0xbd | general | noVEX
	ADCX      = p66 | x0F38 | 0xf6 | general | noVEX
	ADOX      = pF3 | x0F38 | 0xf6 | general | noVEX
	MOVBE     = x0F38 | 0xf0 | general | noVEX
	MOVBEOut  = x0F38 | 0xf1 | general | noVEX | toRM
	CRC32     = pF2 | x0F38 | 0xf1 | general | noVEX
	CRC32Byte = pF2 | x0F38 | 0xf0 | general | noVEX

	// These need BMI1 or BMI2, and take two sources. MULX takes the high and the low result, and what to multiply RDX by.
	ANDN = x0F38 | 0xf2 | general
	MULX = pF2 | x0F38 | 0xf6 | general
	PEXT = pF3 | x0F38 | 0xf5 | general
	PDEP = pF2 | x0F38 | 0xf5 | general
	RORX = pF2 | x0F3A | 0xf0 | general
	BZHI = x0F38 | 0xf5 | general | countLast
	SHLX = p66 | x0F38 | 0xf7 | general | countLast
	SHRX = pF2 | x0F38 | 0xf7 | general | countLast
	SARX = pF3 | x0F38 | 0xf7 | general | countLast
)
