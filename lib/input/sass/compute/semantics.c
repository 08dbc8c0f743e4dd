/*
 * To teach the executor an opcode, add a row to `opcodes`, with a function from compute.h. An
 * opcode of the uniform datapath, such as UIADD3, shares the row of its name without the U.
 * Opcodes that neither compute nor branch, such as NOP and MEMBAR, need no row.
 */
#include "input/sass/compute/semantics.h"

#include "support/bits.h"

#define INTEGER(function) ADM_DOES_COMPUTE, ADM_S32, ADM_NO_TYPE, adm_compute_##function
#define REAL(type, function) ADM_DOES_COMPUTE, ADM_S32, ADM_##type, adm_compute_##function
#define ACROSS(function) ADM_DOES_ACROSS_LANES, ADM_U32, ADM_NO_TYPE, adm_compute_##function
#define DOES(behaviour) ADM_DOES_##behaviour, ADM_U32, ADM_NO_TYPE, NULL

static const struct adm_semantics opcodes[] = {
    {" MOV MOV32I BMOV R2UR LEPC ", "pr", INTEGER(move)},
    {" SEL ", "r", INTEGER(select)},
    {" IADD3 IADD ", "rpp", INTEGER(add)},
    {" VIADD ", "r", INTEGER(packed_add)},
    {" IMAD ", "rp", INTEGER(multiply_add)},
    {" LEA ", "rp", INTEGER(lea)},
    {" ISETP ", "pp", INTEGER(compare)},
    {" IMNMX VIMNMX VIMNMX3 ", "r", INTEGER(extreme)},
    {" VIADDMNMX ", "r", INTEGER(add_extreme)},
    {" IABS ", "r", INTEGER(absolute)},
    {" IDP ", "r", INTEGER(dot_product)},
    {" VABSDIFF ", "r", INTEGER(distance)},
    {" VABSDIFF4 ", "r", INTEGER(byte_distance)},
    {" LOP3 ", "pr", INTEGER(logic)},
    {" PLOP3 ", "pp", INTEGER(predicate_logic)},
    {" SHF ", "r", INTEGER(shift)},
    {" PRMT ", "r", INTEGER(permute)},
    {" POPC ", "r", INTEGER(count_bits)},
    {" FLO ", "r", INTEGER(find_bit)},
    {" BREV ", "r", INTEGER(reverse_bits)},
    {" BMSK ", "r", INTEGER(bit_mask)},
    {" SGXT ", "r", INTEGER(extend)},
    {" I2I ", "r", INTEGER(narrow)},
    {" I2IP ", "r", INTEGER(pack_integers)},

    {" FSEL ", "r", REAL(F32, select)},
    {" FADD ", "r", REAL(F32, real_add)},
    {" FMUL ", "r", REAL(F32, real_multiply)},
    {" FFMA ", "r", REAL(F32, real_fused)},
    {" FMNMX ", "r", REAL(F32, real_extreme)},
    {" FSET FSETP ", "rpp", REAL(F32, real_compare)},
    {" FCHK ", "p", REAL(F32, check_division)},
    {" MUFU ", "r", REAL(F32, function)},
    {" DADD ", "r", REAL(F64, real_add)},
    {" DMUL ", "r", REAL(F64, real_multiply)},
    {" DFMA ", "r", REAL(F64, real_fused)},
    {" DSETP ", "pp", REAL(F64, real_compare)},
    {" HADD2 ", "r", REAL(F16, real_add)},
    {" HMUL2 ", "r", REAL(F16, real_multiply)},
    {" HFMA2 ", "r", REAL(F16, real_fused)},
    {" HMNMX2 ", "r", REAL(F16, real_extreme)},
    {" HSET2 HSETP2 ", "rpp", REAL(F16, real_compare)},
    {" I2F I2FP ", "r", REAL(F32, to_real)},
    {" F2I F2IP ", "r", REAL(F32, to_integer)},
    {" F2F ", "r", REAL(F32, real_to_real)},
    {" FRND ", "r", REAL(F32, round)},
    {" F2FP ", "r", REAL(F16, pack_reals)},

    {" SHFL ", "pr", ACROSS(shuffle)},
    {" VOTE VOTEU ", "rp", ACROSS(vote)},
    {" MATCH ", "pr", ACROSS(match)},
    {" REDUX ", "r", ACROSS(reduce)},
    {" ELECT ", "pr", ACROSS(elect)},
    {" MOVM ", "r", ACROSS(transpose)},
    {" P2R UP2UR ", "r", ACROSS(gather_predicates)},
    {" R2P UR2UP ", "", ACROSS(scatter_predicates)},
    {" BSSY ", "r", ACROSS(active_lanes)},

    {" HMMA IMMA BMMA DMMA QMMA HGMMA IGMMA BGMMA QGMMA ", "r", DOES(TENSOR)},
    {" S2R S2UR CS2R ", "r", DOES(READ_SPECIAL)},
    {" LDC ", "r", DOES(READ_CONSTANT)},
    {" B2R ", "rp", DOES(READ_VOTE)},
    {" QSPC ", "pr", DOES(QUERY_SPACE)},

    {" LD LDG LDS LDL ", "pr", DOES(LOAD)},
    {" LDSM ", "r", DOES(LOAD_MATRIX)},
    {" ST STG STS STL ", "", DOES(STORE)},
    {" STSM ", "", DOES(STORE_MATRIX)},
    {" ATOM ATOMG ATOMS RED REDG ", "pr", DOES(ATOMIC)},
    {" LDGSTS ", "", DOES(COPY)},
    {" SYNCS ARRIVES ", "pr", DOES(MBARRIER)},

    {" BRA JMP ", "", DOES(BRANCH)},
    {" BRX BRXU ", "", DOES(BRANCH_INDIRECT)},
    {" CALL ", "", DOES(CALL)},
    {" RET ", "", DOES(RETURN)},
    {" EXIT ", "", DOES(EXIT)},
    {" BPT KILL JMX JMXU RTT ", "", DOES(TRAP)},
    {" BSYNC ", "", DOES(RECONVERGE)},
    {" BREAK ", "", DOES(BREAK)},
    {" WARPSYNC ", "", DOES(WARP_SYNC)},
    {" BAR ", "", DOES(BARRIER)},
    {" YIELD NANOSLEEP ", "", DOES(YIELD)},
};

static const struct adm_semantics unknown = {"", "prpp", DOES(UNKNOWN)};

enum field { NO_EFFECT, FLAG, COMPARISON, ROUNDING, VARIANT, EXTREME, TYPE, BYTE, EXPONENT };

static const struct {
    const char *names;
    enum field field;
    int value;
} modifier_table[] = {
    /* These only spell out what the operands say, or choose a pipe. */
    {" MOV IADD SHL LUT R LO 4A MMA NTZ RN 16 32 64 CLEAR PACK_AB PACK_B ", NO_EFFECT, 0},
    {" HI ", FLAG, ADM_MOD_HIGH},
    {" WIDE ", FLAG, ADM_MOD_WIDE},
    {" X EX ", FLAG, ADM_MOD_EXTENDED},
    {" SX32 ", FLAG, ADM_MOD_SIGN_EXTEND},
    {" L ", FLAG, ADM_MOD_LEFT},
    {" W ", FLAG, ADM_MOD_WRAP},
    {" SH ", FLAG, ADM_MOD_SHIFT},
    {" FTZ ", FLAG, ADM_MOD_FLUSH},
    {" SAT ", FLAG, ADM_MOD_SATURATE},
    {" SATFINITE ", FLAG, ADM_MOD_FINITE},
    {" RELU ", FLAG, ADM_MOD_RELU},
    {" BF ", FLAG, ADM_MOD_AS_REAL},
    {" ACC ", FLAG, ADM_MOD_ACCUMULATE},
    {" 2A ", FLAG, ADM_MOD_TWO_WAY},
    {" SPIN ", FLAG, ADM_MOD_SPIN},
    {" ZFILL ", FLAG, ADM_MOD_ZERO_FILL},
    {" ABS ", FLAG, ADM_MOD_ABSOLUTE},
    {" RED ", FLAG, ADM_MOD_REDUCE},
    {" POPC ", FLAG, ADM_MOD_COUNT},
    {" MT88 ", FLAG, ADM_MOD_TRANSPOSE},
    {" A0T1 A0TR A0TX TRANSCNT ", FLAG, ADM_MOD_NO_ARRIVAL},
    {" TRYWAIT ", FLAG, ADM_MOD_SUSPENDS},
    {" ART0 ", FLAG, ADM_MOD_COUNTED_ARRIVAL},

    {" F ", COMPARISON, 0},
    {" LT ", COMPARISON, ADM_LESS},
    {" LE ", COMPARISON, ADM_LESS | ADM_EQUAL},
    {" EQ ", COMPARISON, ADM_EQUAL},
    {" NE ", COMPARISON, ADM_LESS | ADM_GREATER},
    {" GE ", COMPARISON, ADM_GREATER | ADM_EQUAL},
    {" GT ", COMPARISON, ADM_GREATER},
    {" NUM ", COMPARISON, ADM_LESS | ADM_EQUAL | ADM_GREATER},
    {" NAN ", COMPARISON, ADM_UNORDERED},
    {" LTU ", COMPARISON, ADM_UNORDERED | ADM_LESS},
    {" LEU ", COMPARISON, ADM_UNORDERED | ADM_LESS | ADM_EQUAL},
    {" EQU ", COMPARISON, ADM_UNORDERED | ADM_EQUAL},
    {" NEU ", COMPARISON, ADM_UNORDERED | ADM_LESS | ADM_GREATER},
    {" GEU ", COMPARISON, ADM_UNORDERED | ADM_GREATER | ADM_EQUAL},
    {" GTU ", COMPARISON, ADM_UNORDERED | ADM_GREATER},
    {" T ", COMPARISON, ADM_UNORDERED | ADM_LESS | ADM_EQUAL | ADM_GREATER},

    {" RM FLOOR ", ROUNDING, ADM_ROUND_DOWN},
    {" RP CEIL ", ROUNDING, ADM_ROUND_UP},
    {" RZ TRUNC ", ROUNDING, ADM_ROUND_TO_ZERO},

    {" MIN ", EXTREME, ADM_MINIMUM},
    {" MAX ", EXTREME, ADM_MAXIMUM},
    {" AND PAND ", VARIANT, ADM_AND},
    {" OR ", VARIANT, ADM_OR},
    {" XOR ", VARIANT, ADM_XOR},
    {" ADD SUM ", VARIANT, ADM_ADD},
    {" INC ", VARIANT, ADM_INCREMENT},
    {" DEC ", VARIANT, ADM_DECREMENT},
    {" EXCH ", VARIANT, ADM_EXCHANGE},
    {" CAS ", VARIANT, ADM_COMPARE_AND_SWAP},
    {" CAST ", VARIANT, ADM_COMPARE_AND_STORE},
    {" ARRIVE LDGSTSBAR ", VARIANT, ADM_ARRIVE},
    {" PHASECHK ", VARIANT, ADM_CHECK_PHASE},
    {" IDX ", VARIANT, ADM_INDEX},
    {" UP ", VARIANT, ADM_UP},
    {" DOWN ", VARIANT, ADM_DOWN},
    {" BFLY ", VARIANT, ADM_BUTTERFLY},
    {" ALL ", VARIANT, ADM_ALL},
    {" ANY ", VARIANT, ADM_ANY},
    {" F4E ", VARIANT, ADM_FORWARD_4},
    {" B4E ", VARIANT, ADM_BACKWARD_4},
    {" RC8 ", VARIANT, ADM_REPLICATE_8},
    {" ECL ", VARIANT, ADM_CLAMP_LEFT},
    {" ECR ", VARIANT, ADM_CLAMP_RIGHT},
    {" RC16 ", VARIANT, ADM_REPLICATE_16},
    {" RCP ", VARIANT, ADM_RECIPROCAL},
    {" RSQ ", VARIANT, ADM_RECIPROCAL_ROOT},
    {" SQRT ", VARIANT, ADM_ROOT},
    {" EX2 ", VARIANT, ADM_EXP2},
    {" LG2 ", VARIANT, ADM_LOG2},
    {" SIN ", VARIANT, ADM_SINE},
    {" COS ", VARIANT, ADM_COSINE},
    {" TANH ", VARIANT, ADM_TANH},
    {" RCP64H ", VARIANT, ADM_RECIPROCAL_64},
    {" RSQ64H ", VARIANT, ADM_RECIPROCAL_ROOT_64},
    {" PACK_AB_MERGE_C ", VARIANT, ADM_PACK_AND_MERGE},
    {" UNPACK_B ", VARIANT, ADM_UNPACK},
    {" DIV ", VARIANT, ADM_DIVERGED},
    {" CONV ", VARIANT, ADM_CONVERGED},
    {" G ", VARIANT, ADM_IN_GLOBAL},
    {" S ", VARIANT, ADM_IN_SHARED},

    {" U8 ", TYPE, ADM_U8},
    {" S8 ", TYPE, ADM_S8},
    {" U16 ", TYPE, ADM_U16},
    {" S16 ", TYPE, ADM_S16},
    {" U32 ", TYPE, ADM_U32},
    {" S32 ", TYPE, ADM_S32},
    {" U64 ", TYPE, ADM_U64},
    {" S64 ", TYPE, ADM_S64},
    {" 16x2 U16x2 ", TYPE, ADM_U16X2},
    {" S16x2 ", TYPE, ADM_S16X2},
    {" E4M3 ", TYPE, ADM_E4M3},
    {" E5M2 ", TYPE, ADM_E5M2},
    {" F16 F16_V2 F16x2 F16x4 F16x8 ", TYPE, ADM_F16},
    {" BF16 BF16_V2 BF16x2 BF16x4 BF16x8 ", TYPE, ADM_BF16},
    {" TF32 ", TYPE, ADM_TF32},
    {" F32 F32x2 F32x4 ", TYPE, ADM_F32},
    {" F64 ", TYPE, ADM_F64},

    {" B1 ", BYTE, 1},
    {" B2 ", BYTE, 2},
    {" B3 ", BYTE, 3},
    {" D8 ", EXPONENT, -3},
    {" D4 ", EXPONENT, -2},
    {" D2 ", EXPONENT, -1},
    {" M2 ", EXPONENT, 1},
    {" M4 ", EXPONENT, 2},
    {" M8 ", EXPONENT, 3},
};

static bool is_among(const char *names, const char *word, size_t length)
{
    for (const char *at = names; length > 0 && (at = strchr(at + 1, *word));) {
        if (at[-1] == ' ' && strncmp(at, word, length) == 0 && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

static const struct adm_semantics *row_of(const char *root, size_t length)
{
    for (size_t skipped = 0; skipped <= (*root == 'U'); skipped++) {
        for (size_t i = 0; i < ADM_COUNT(opcodes); i++) {
            if (is_among(opcodes[i].names, root + skipped, length - skipped)) {
                return &opcodes[i];
            }
        }
    }
    return &unknown;
}

/* False for a word that is not in the table. */
static bool add_modifier(struct adm_suffixes *modifiers, const char *word, size_t length)
{
    size_t row = 0;
    while (!is_among(modifier_table[row].names, word, length)) {
        if (++row == ADM_COUNT(modifier_table)) {
            return false;
        }
    }
    int value = modifier_table[row].value;
    uint8_t *first_type = adm_is_real(value) ? &modifiers->real : &modifiers->integer;
    uint8_t *const fields[] = {[COMPARISON] = &modifiers->comparison,
                               [ROUNDING] = &modifiers->rounding,
                               [VARIANT] = &modifiers->variant,
                               [EXTREME] = &modifiers->extreme,
                               [TYPE] = *first_type ? &modifiers->second : first_type};
    switch (modifier_table[row].field) {
    case NO_EFFECT:
        break;
    case FLAG:
        modifiers->flags |= (uint32_t)value;
        break;
    case BYTE:
        modifiers->byte_shift = (uint8_t)(8 * value);
        break;
    case EXPONENT:
        modifiers->exponent = (int8_t)value;
        break;
    default:
        *fields[modifier_table[row].field] = (uint8_t)value;
    }
    return true;
}

/* Fills in the types that the mnemonic leaves unsaid. False if those that it has make no sense. */
static bool settle_types(const struct adm_semantics *row, struct adm_suffixes *modifiers)
{
    if (row->compute == adm_compute_real_add && row->real == ADM_F16 &&
        modifiers->real == ADM_F32) {
        modifiers->second = ADM_F32; /* HADD2.F32 names its result, and reads halves */
        modifiers->real = ADM_F16;
    }
    if (row->compute == adm_compute_function) {
        modifiers->flags |= modifiers->variant == ADM_TANH ? 0 : ADM_MOD_FLUSH;
        modifiers->real = modifiers->variant >= ADM_RECIPROCAL_64 ? ADM_F64 : modifiers->real;
    }
    modifiers->integer = modifiers->integer ? modifiers->integer : (uint8_t)row->integer;
    modifiers->real = modifiers->real ? modifiers->real : (uint8_t)row->real;
    bool needs_second =
        row->compute == adm_compute_real_to_real || modifiers->variant == ADM_UNPACK;
    return row->real == ADM_NO_TYPE || adm_is_real(modifiers->second) ||
           (!needs_second && !modifiers->second);
}

const struct adm_semantics *adm_semantics_of(const char *mnemonic, size_t length,
                                             struct adm_instruction *instruction)
{
    const char *end = mnemonic + length;
    size_t part = adm_min(strcspn(mnemonic, "."), length);
    const struct adm_semantics *row = row_of(mnemonic, part);
    bool is_understood = true;
    for (const char *at = mnemonic + part; at < end; at += part) {
        at++;
        part = adm_min(strcspn(at, "."), (size_t)(end - at));
        is_understood &= add_modifier(&instruction->modifiers, at, part);
    }
    is_understood &= settle_types(row, &instruction->modifiers);
    instruction->compute = row->compute;
    instruction->behaviour = is_understood || !row->compute ? row->behaviour : ADM_DOES_UNKNOWN;
    return row;
}

enum adm_number_type adm_source_type(const struct adm_instruction *instruction)
{
    const struct adm_suffixes *modifiers = &instruction->modifiers;
    if (instruction->compute == adm_compute_real_to_real) {
        return modifiers->second;
    }
    if (instruction->compute == adm_compute_pack_reals) {
        return ADM_F32;
    }
    bool reads_reals = instruction->compute && modifiers->real != ADM_NO_TYPE &&
                       instruction->compute != adm_compute_to_real;
    return reads_reals ? modifiers->real : modifiers->integer;
}
