/* The mnemonics are those of NVIDIA's CUDA Binary Utilities manual, from Maxwell on. */
#include "input/sass/opcodes.h"

#include "support/bits.h"
#include "support/scan.h"

#include <string.h>

struct word {
    const char *text;
    size_t length;
};

/* Each list has a space on both sides of every root. */
static const struct {
    enum adamem_unit unit;
    const char *roots;
} classes[] = {
    {ADAMEM_UNIT_FMA,
     " FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSWZADD FADD2 FMUL2 FFMA2 HADD2 HADD2_32I HMUL2"
     " HMUL2_32I HFMA2 HFMA2_32I XMAD MOV MOV32I RRO "},
    {ADAMEM_UNIT_IMAD, " IMAD IMAD32I IMADSP IMUL IMUL32I IDP IDP4A VIADD "},
    {ADAMEM_UNIT_ALU,
     " IADD IADD3 IADD32I IABS ISCADD ISCADD32I ISET ISETP ICMP IMNMX LEA LOP LOP3 LOP32I SHF SHL"
     " SHR BFE BFI BMSK SGXT PRMT SEL FSEL FSET FSETP FCMP FMNMX FMNMX3 HSET2 HSETP2 HMNMX2 PLOP3"
     " PSET PSETP CSET CSETP P2R R2P VOTE CS2R I2FP I2IP F2FP F2IP VABSDIFF VABSDIFF4 VADD VMAD"
     " VMNMX VSET VSETP VSHL VSHR VIADDMNMX VIMNMX VIMNMX3 VHMNMX LEPC "},
    {ADAMEM_UNIT_FP64, " DADD DMUL DFMA DMNMX DSET DSETP "},
    {ADAMEM_UNIT_MUFU, " MUFU F2F F2I I2F I2I FRND FCHK POPC FLO BREV "},
    {ADAMEM_UNIT_TENSOR, " HMMA IMMA BMMA DMMA QMMA OMMA HGMMA IGMMA BGMMA QGMMA "},
    {ADAMEM_UNIT_SPECIAL,
     " S2R S2UR B2R R2B LDC MATCH REDUX CREDUX MOVM QSPC GETLMEMBASE TEX TEXS TLD TLDS TLD4"
     " TLD4S TMML TXD TXQ SULD SUST SUATOM SURED SUQUERY SYNCS "},
    {ADAMEM_UNIT_SHUFFLE, " SHFL "},
    {ADAMEM_UNIT_CONTROL,
     " BRA BRX BRXU JMP JMX JMXU CAL JCAL CALL PRET RET BRK PBK CONT PCNT SSY SYNC BSSY BSYNC BREAK"
     " BMOV BPT EXIT PEXIT KILL KIL RTT NOP YIELD NANOSLEEP WARPSYNC WARPGROUP WARPGROUPSET RPCMOV"
     " PMTRIG SETCTAID SETLMEMBASE ERRBAR CGAERRBAR FENCE ARRIVES ELECT ACQBULK"
     " ENDCOLLECTIVE PREEXIT VOTE_VTG VOTEU R2UR LDCU ULDC UBMSK UBREV UCLEA UF2FP UFLO UIADD3 "
     "UIMAD"
     " UISETP ULEA ULEPC ULOP ULOP3 ULOP32I UMOV UP2UR UPLOP3 UPOPC UPRMT UPSETP UR2UP USEL USGXT"
     " USHF USHL USHR USETMAXREG USETSHMSZ UCGABAR_ARV UCGABAR_WAIT UFADD UFFMA UFMUL UFSEL UFSETP"
     " UF2F UF2I UI2F UI2FP UIABS UIMNMX UVIADD UVIMNMX CS2UR "},
    {ADAMEM_UNIT_BARRIER, " BAR "},
    {ADAMEM_UNIT_ASYNC_COMMIT, " LDGDEPBAR "},
    {ADAMEM_UNIT_ASYNC_WAIT, " DEPBAR "},
};

static const struct {
    const char *roots;
    enum adamem_op op;
    enum adamem_space space;
} accesses[] = {
    {" LDG LD LDGSTS ", ADAMEM_OP_LOAD, ADAMEM_SPACE_GLOBAL},
    {" STG ST ", ADAMEM_OP_STORE, ADAMEM_SPACE_GLOBAL},
    {" ATOMG ATOM ", ADAMEM_OP_ATOMIC, ADAMEM_SPACE_GLOBAL},
    {" REDG RED ", ADAMEM_OP_REDUCTION, ADAMEM_SPACE_GLOBAL},
    {" LDS LDSM ", ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED},
    {" STS STSM STAS ", ADAMEM_OP_STORE, ADAMEM_SPACE_SHARED},
    {" ATOMS ", ADAMEM_OP_ATOMIC, ADAMEM_SPACE_SHARED},
    {" REDAS ", ADAMEM_OP_REDUCTION, ADAMEM_SPACE_SHARED},
    {" LDL ", ADAMEM_OP_LOAD, ADAMEM_SPACE_LOCAL},
    {" STL ", ADAMEM_OP_STORE, ADAMEM_SPACE_LOCAL},
};

static const struct {
    const char *modifiers;
    uint8_t bytes;
} widths[] = {
    {" 8 U8 S8 ", 1},
    {" 16 U16 S16 ", 2},
    {" 64 U64 S64 F64 F32x2 F16x4 BF16x4 ", 8},
    {" 128 F32x4 F16x8 BF16x8 ", 16},
    {" 256 ", 32},
};

static const struct {
    const char *modifiers;
    enum adamem_cache_flag flag;
} cache_operators[] = {
    {" BYPASS MMIO CG CV ", ADAMEM_CACHE_SKIP_L1},
    {" EF CS LU ", ADAMEM_CACHE_EVICT_FIRST},
    {" EL ", ADAMEM_CACHE_EVICT_LAST},
    {" NA ", ADAMEM_CACHE_NO_ALLOCATE},
    {" LTC64B ", ADAMEM_CACHE_FETCH_HALF},
    {" LTC128B LTC256B ", ADAMEM_CACHE_FETCH_LINE},
    {" LTC256B ", ADAMEM_CACHE_FETCH_PAIR},
};

static bool is_in(struct word word, const char *list)
{
    char spaced[24] = " ";
    if (word.length + 3 > sizeof spaced) {
        return false;
    }
    memcpy(spaced + 1, word.text, word.length);
    spaced[word.length + 1] = ' ';
    return strstr(list, spaced) != NULL;
}

/* Takes what stands before the next dot. */
static struct word take_part(struct word *rest)
{
    const char *dot = memchr(rest->text, '.', rest->length);
    struct word part = {rest->text, dot ? (size_t)(dot - rest->text) : rest->length};
    size_t taken = part.length + (dot != NULL);
    *rest = (struct word){rest->text + taken, rest->length - taken};
    return part;
}

static bool has_any(struct word modifiers, const char *list)
{
    while (modifiers.length > 0) {
        if (is_in(take_part(&modifiers), list)) {
            return true;
        }
    }
    return false;
}

/* Each of 8 lanes a matrix gives the address of a row of 16 bytes. */
static void decode_matrix_access(struct word modifiers, struct adm_sass *sass)
{
    uint8_t matrices = has_any(modifiers, " 4 ") ? 4 : 1 + has_any(modifiers, " 2 ");
    sass->operation.bytes = sass->lane_bytes = 16;
    sass->lanes = (uint32_t)adm_low_bits(8U * matrices);
    sass->result_registers = sass->operand_registers = matrices;
}

static void decode_access(struct word root, struct word modifiers, struct adm_sass *sass)
{
    struct adamem_operation *operation = &sass->operation;
    sass->addressed = true;
    sass->generic = is_in(root, " LD ST ATOM RED ");
    sass->address_registers = 1 + has_any(modifiers, " E ");
    operation->flags = is_in(root, " LDGSTS ") ? ADAMEM_OPERATION_ASYNC : 0;
    if (is_in(root, " LDSM STSM ")) {
        decode_matrix_access(modifiers, sass);
        return;
    }
    uint8_t bytes = 4;
    for (size_t i = 0; i < ADM_COUNT(widths); i++) {
        bytes = has_any(modifiers, widths[i].modifiers) ? widths[i].bytes : bytes;
    }
    sass->lane_bytes = bytes;
    operation->bytes = (uint8_t)adm_min(bytes, 16);
    sass->result_registers = sass->operand_registers = (uint8_t)adm_divide_up(operation->bytes, 4);
    for (size_t i = 0; i < ADM_COUNT(cache_operators); i++) {
        if (has_any(modifiers, cache_operators[i].modifiers)) {
            operation->cache |= cache_operators[i].flag;
        }
    }
    if (is_in(root, " ATOM ATOMG RED REDG ") && has_any(modifiers, " F16x2 BF16x2 F32 F64 ")) {
        operation->cache |= ADAMEM_CACHE_FLOAT;
    }
    /* A bare .SYS, as Turing prints on every load, is a weak access that L1 may serve. */
    if (has_any(modifiers, " STRONG ") && has_any(modifiers, " GPU SYS ")) {
        operation->cache |= ADAMEM_CACHE_SKIP_L1;
    }
}

static void decode_fence(struct word modifiers, struct adamem_operation *operation)
{
    operation->op = ADAMEM_OP_FENCE;
    if (has_any(modifiers, " CTA SM ")) {
        operation->scope = ADAMEM_SCOPE_BLOCK;
    } else if (has_any(modifiers, " SYS ")) {
        operation->scope = ADAMEM_SCOPE_SYSTEM;
    }
}

/* A prefetch is a load without a result. CCTL.C, .I and .U are for caches that are not modelled. */
static void decode_cache_control(struct word root, struct word modifiers, struct adm_sass *sass)
{
    bool data_cache = is_in(root, " CCTL ") && !has_any(modifiers, " C I U ");
    sass->cache_control = true;
    if (data_cache && has_any(modifiers, " PF1 PF2 ")) {
        decode_access(root, modifiers, sass);
        sass->operation.cache = has_any(modifiers, " PF2 ") ? ADAMEM_CACHE_SKIP_L1 : 0;
    } else {
        bool invalidates = data_cache && has_any(modifiers, " IVALL ");
        sass->operation.unit = invalidates ? ADAMEM_UNIT_INVALIDATE_L1 : ADAMEM_UNIT_CONTROL;
    }
}

/* D = A B + C, where A is m by k and B is k by n. */
struct shape {
    uint64_t m, n, k;
};

/* It is written as 64x128x16, or run together as 16816 or 884, where n is always 8. */
static struct shape find_shape(struct word modifiers)
{
    while (modifiers.length > 0) {
        struct word part = take_part(&modifiers);
        char text[16] = "";
        memcpy(text, part.text, adm_min(part.length, sizeof text - 1));
        struct shape shape = {0};
        const char *at = adm_scan_text(adm_scan_digits(text, &shape.m), "x");
        at = adm_scan_text(adm_scan_digits(at, &shape.n), "x");
        if (!at) {
            shape = (struct shape){.m = text[0] == '8' ? 8 : 16, .n = 8};
            at = adm_scan_text(text, shape.m == 8 ? "88" : "168");
        }
        if (adm_scan_digits(at, &shape.k)) {
            return shape;
        }
    }
    return (struct shape){16, 8, 8};
}

static uint8_t fragment_registers(uint64_t elements, uint64_t element_bits, uint64_t threads)
{
    return (uint8_t)adm_min(adm_max(elements * element_bits / threads / 32, 1), 128);
}

/* Each matrix is spread evenly over the registers of a warp, or for a GMMA over those of four. */
static void decode_tensor(struct word root, struct word modifiers, struct adm_sass *sass)
{
    struct shape shape = find_shape(modifiers);
    uint64_t threads = root.text[1] == 'G' ? 4 * ADAMEM_LANES : ADAMEM_LANES;
    uint64_t factor_bits = 8;
    uint64_t sum_bits = 32;
    if (root.text[0] == 'H') {
        factor_bits = has_any(modifiers, " TF32 ") ? 32 : 16;
    } else if (root.text[0] == 'D') {
        factor_bits = sum_bits = 64;
    } else if (root.text[0] == 'B') {
        factor_bits = 1;
    } else if (root.text[0] == 'O' || has_any(modifiers, " S4 U4 ")) {
        factor_bits = 4;
    }
    if (has_any(modifiers, " F16 ") && !has_any(modifiers, " F32 ")) {
        sum_bits = 16;
    }
    uint64_t sparsity = has_any(modifiers, " SP ") ? 2 : 1;
    uint8_t *sources = sass->source_registers;
    sources[0] = fragment_registers(shape.m * shape.k / sparsity, factor_bits, threads);
    sources[1] = fragment_registers(shape.k * shape.n, factor_bits, threads);
    sources[2] = fragment_registers(shape.m * shape.n, sum_bits, threads);
    if (root.text[0] == 'H' && shape.m == 8) {
        memset(sources, 2, 3); /* Volta's HMMA.884 runs in steps, each on pairs of registers */
    }
    sass->result_registers = sources[2];
}

/* How many registers the result and each source of an arithmetic instruction take. */
static void decode_register_widths(struct word root, struct word modifiers, struct adm_sass *sass)
{
    bool wide_result = false;
    bool wide_sources = false;
    if (sass->operation.unit == ADAMEM_UNIT_FP64) {
        wide_sources = true;
        wide_result = !is_in(root, " DSET ");
    } else if (is_in(root, " F2F ")) {
        /* The result's type comes first, then the source's. */
        struct word rest = modifiers;
        while (rest.length > 0 && !is_in(take_part(&rest), " F16 BF16 F32 F64 ")) {
            modifiers = rest;
        }
        wide_result = is_in(take_part(&modifiers), " F64 ");
        wide_sources = has_any(rest, " F64 ");
    } else if (is_in(root, " I2F F2I ")) {
        bool to_float = root.text[0] == 'I';
        wide_result = has_any(modifiers, to_float ? " F64 " : " S64 U64 ");
        wide_sources = has_any(modifiers, to_float ? " S64 U64 " : " F64 ");
    } else if (is_in(root, " CS2R ")) {
        wide_result = !has_any(modifiers, " 32 ");
    } else if (sass->operation.unit == ADAMEM_UNIT_TENSOR) {
        decode_tensor(root, modifiers, sass);
        return;
    } else {
        wide_sources = is_in(root, " FRND ") && has_any(modifiers, " F64 ");
        wide_result = wide_sources || has_any(modifiers, " WIDE 64 ");
    }
    sass->result_registers = 1 + wide_result;
    sass->operand_registers = 1 + wide_sources;
    memset(sass->source_registers, sass->operand_registers, sizeof sass->source_registers);
    if (has_any(modifiers, " WIDE ") || (is_in(root, " IMAD ") && has_any(modifiers, " HI "))) {
        sass->source_registers[2] = 2; /* the addend of a 64-bit product */
        sass->operation.passes = 2;
    }
}

void adm_sass_decode(const char *mnemonic, size_t length, struct adm_sass *sass)
{
    *sass = (struct adm_sass){
        .operation = {.size = sizeof sass->operation, .unit = ADAMEM_UNIT_MEMORY},
        .known = true,
        .result_registers = 1,
        .operand_registers = 1,
        .address_registers = 1,
        .source_registers = {1, 1, 1, 1},
        .lanes = UINT32_MAX,
    };
    struct word modifiers = {mnemonic, length};
    struct word root = take_part(&modifiers);
    sass->predicate_first = is_in(root, " SHFL ATOM ATOMG LOP LOP3 MATCH ");
    for (size_t i = 0; i < ADM_COUNT(accesses); i++) {
        if (is_in(root, accesses[i].roots)) {
            sass->operation.op = (uint8_t)accesses[i].op;
            sass->operation.space = (uint8_t)accesses[i].space;
            decode_access(root, modifiers, sass);
            return;
        }
    }
    if (is_in(root, " MEMBAR ")) {
        decode_fence(modifiers, &sass->operation);
        return;
    }
    if (is_in(root, " CCTL CCTLL CCTLT UCCTL UTMACCTL ")) {
        decode_cache_control(root, modifiers, sass);
        return;
    }
    if (is_in(root, " BAR ") && has_any(modifiers, " ARV ")) {
        sass->operation.flags = ADAMEM_OPERATION_ARRIVE;
    }
    if (root.length > 4 && is_in((struct word){root.text, 4}, " UTMA UBLK ")) {
        sass->operation.unit = ADAMEM_UNIT_CONTROL;
        sass->bulk = true;
        return;
    }
    size_t found = 0;
    while (found < ADM_COUNT(classes) && !is_in(root, classes[found].roots)) {
        found++;
    }
    sass->known = found < ADM_COUNT(classes);
    sass->operation.unit = (uint8_t)(sass->known ? classes[found].unit : ADAMEM_UNIT_FMA);
    decode_register_widths(root, modifiers, sass);
}
