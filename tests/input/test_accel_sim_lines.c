/* What each kind of Accel-Sim instruction line becomes. */
#include "harness.h"
#include "samples.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

#define ALL "0010 ffffffff "

static const struct {
    const char *lines;
    const char *code;
    const char *warnings;
} cases[] = {
    /* Address modes. */
    {ALL "1 R2 LDG.E 1 R4 4 1 0x1000 4 0 \n", "load.global.4 r2x1 <4,5 @1000+4\n", ""},
    {ALL "1 R2 LDG.E 1 R4 4 1 0x1000 -8\n", "load.global.4 r2x1 <4,5 @1000-8\n", ""},
    {"0010 000000f0 0 STG 0 4 1 0x1010 4 0\n", "store.global.4 /f0 @1000+4\n", ""},
    {"0010 00000005 0 STG 0 4 1 0x1000 4 0\n", "store.global.4 /5 @1000,1004\n", ""},
    {"0010 0000000d 0 STG 0 4 2 0x1000 8 -16 7\n", "store.global.4 /d @1000,1008,ff8\n", ""},
    {"0010 00000003 0 STG 0 4 2 0x10 8589934592\n", "store.global.4 /3 @10,200000010\n", ""},
    {"0010 00000003 0 STG 0 4 1 0x80000010 -2147483648\n", "store.global.4 /3 @80000010,10\n", ""},
    {"0010 00000100 0 STG 0 4 2 0x1000 5\n", "store.global.4 /100 @1000+0\n", ""},
    {"0010 80000001 0 STG 0 4 0 0x0000000000000020 0x0 9\n", "store.global.4 /80000001 @20,0\n",
     "null-address "},
    {"0010 00000003 0 STG 0 4 2 0x10 -16\n", "store.global.4 /3 @10,0\n", "null-address "},
    {ALL "0 STG 0 4 1 0x0 4\n", "store.global.4 @0+4\n", "null-address "},
    {ALL "0 STG 0 4 1 0x10 -8\n", "store.global.4 @10-8\n", "wrapped-address "},
    {"0010 00000003 0 STG 0 4 1 0x10 -8\n", "store.global.4 /3 @10-8\n", ""},
    {"0010 00000003 0 STS 0 4 2 0x0 -4\n", "store.shared.4 /3 @0,fffffc\n", "wrapped-address "},
    {"0010 00000000 0 STG 0 4 1 0x0 0 0\n0010 00000000 0 ST 0 4 0 0\n",
     "store.global.4 /0\nstore.global.4 /0\n", ""},
    {ALL "1 R2 LDG 0 4 1 0x0 0\n" ALL "1 R2 LDG 0 4 1 0x0 0\n",
     "load.global.4 r2x1 @0+0\nload.global.4 r2x1 @0+0\n", "null-address "},

    /* Widths come from the opcode, and wide operands take several registers. */
    {ALL "1 R2 LDG.S8 0 4 1 0x10 1\n", "load.global.1 r2x1 @10+1\n", ""},
    {ALL "1 R2 LDG.S16 0 4 1 0x10 2\n", "load.global.2 r2x1 @10+2\n", ""},
    {ALL "1 R8 LDG.E.LTC128B.128 1 R2 16 1 0x10 16\n", "load.global.16 =32 r8x4 <2,3 @10+16\n", ""},
    {ALL "0 STG.E.64 2 R2 R6 8 1 0x10 8\n", "store.global.8 <2,3,6,7 @10+8\n", ""},
    {ALL "0 RED.E.ADD.F64.RN 2 R2 R6 4 1 0x10 8\n", "reduce.global.8 =8 <2,3,6,7 @10+8\n", ""},
    {ALL "1 R253 LDS.128 1 R254 16 1 0x0 16\n", "load.shared.16 r253x2 <254 @0+16\n", ""},
    {ALL "1 R4 LDSM.16.M88.2 1 R2 2 1 0x40 16\n", "load.shared.16 r4x2 <2 /ffff @40+16\n", ""},
    {ALL "1 R4 LDSM.16.MT88.4 1 R2 2 1 0x40 16\n", "load.shared.16 r4x4 <2 @40+16\n", ""},
    {ALL "0 STL.64 2 R1 R4 8 1 0xfffbd0 0\n", "store.local.8 <1,4,5 @fffbd0+0\n", ""},
    {ALL "1 R4 IMAD.WIDE 3 R6 R7 R8 0\n", "imad r4x2 <6,7,8,9\n", ""},
    {ALL "1 R4 DFMA 3 R6 R6 R255 0\n", "fp64 r4x2 <6,7\n", ""},
    {ALL "1 R4 F2F.F64.F32 1 R6 0\n" ALL "1 R4 F2F.F32.F64 1 R6 0\n" ALL "1 R4 I2F.S64 1 R6 0\n",
     "mufu r4x2 <6\nmufu r4x1 <6,7\nmufu r4x1 <6,7\n", ""},
    {ALL "1 R255 IADD3 3 R255 UR4 R1 0\n" ALL "1 UR4 ULDC.64 0 0\n", "alu <1\ncontrol\n", ""},

    /* Where a predicate is operand 0, the result is listed as the first source. */
    {ALL "0 SHFL.BFLY 2 R5 R4 0\n", "shuffle r5x1 <4\n", ""},
    {ALL "0 ATOMG.E.ADD.STRONG.GPU 3 R5 R2 R7 4 1 0x10 0\n",
     "atomic.global.4 =1 r5x1 <2,3,7 @10+0\n", ""},
    {ALL "1 R5 ATOMS.ADD 2 R2 R7 4 1 0x10 0\n", "atomic.shared.4 r5x1 <2,7 @10+0\n", ""},

    /* Cache operators, fences and the other units. */
    {ALL "0 LDG.SYS 0 4 1 0x10 4\n" ALL "0 LDG.STRONG.SM 0 4 1 0x10 4\n",
     "load.global.4 @10+4\nload.global.4 @10+4\n", ""},
    {ALL "0 LDG.STRONG.SYS 0 4 1 0x10 4\n" ALL "0 LDG.EF.NA.LTC64B 0 4 1 0x10 4\n",
     "load.global.4 =1 @10+4\nload.global.4 =26 @10+4\n", ""},
    {ALL "0 MEMBAR.SC.GPU 0 0\n" ALL "0 MEMBAR.CTA 0 0\n" ALL "0 MEMBAR.SC.SYS 0 0\n",
     "fence.device\nfence.block\nfence.system\n", ""},
    {ALL "0 BAR.SYNC 0 0\n" ALL "1 R4 HMMA.16816.F32 1 R8 0\n" ALL "1 R2 LDC.64 0 0\n",
     "barrier\ntensor r4x4 <8,9,10,11\nspecial r2x2\n", ""},
    {ALL "1 R2 NOVEL.X 1 R3 4 1 0x10 4\n" ALL "0 OTHER 0 0\n", "fma r2x1 <3\nfma\n",
     "unknown-opcode "},
    {ALL "1 R2 LDG.E 1 R4 0 0\n", "special r2x1 <4,5\n", ""},

    {ALL "0 BAR.ARV 0 0 1 64\n0020 ffffffff 0 BAR.SYNC 0 0 64\n", "barrier arrive #1/64\nbarrier\n",
     ""},
    {ALL "0 CCTL.IVALL 0 0\n" ALL "0 CCTL.E.PF2 1 R2 4 1 0x10 4\n",
     "invalidate\nload.global.4 =1 <2,3 @10+4\n", ""},
    {ALL "0 CCTL.E.RML2 1 R2 4 1 0x10 4\n" ALL "0 CCTL.C.IVALL 0 0\n", "control <2\ncontrol\n",
     "cache-control "},
    {ALL "0 LDG.LTC256B 0 4 1 0x10 4\n", "load.global.4 =96 @10+4\n", ""},
    {ALL "0 STAS 2 R2 R4 4 1 0x1000400 4\n", "store.shared.4 <2,4 @400+4\n", ""},

    /* Lanes of 32 bytes go in two halves. A load's second result is listed as a source. */
    {"0010 00010001 1 R4 LDG.E.ENL2.256 2 R8 R2 32 2 0x1000 512\n",
     "load.global.16 r4x4 <2,3 /3 @1000,1010\nload.global.16 uncounted r8x4 <2,3 /3 @1200,1210\n",
     ""},

    /* Generic addresses, lane by lane. */
    {ALL "1 R2 LD.E 1 R4 4 1 0x7f0003000010 4\n", "load.shared.4 r2x1 <4,5 @10+4\n", ""},
    {ALL "0 ST 0 4 1 0x7f0001fffc00 0\n", "store.local.4 @fffc00+0\n", ""},
    {"0010 00000007 0 ST 0 4 0 0x7f0001000008 0x7f0002000000 0x7f0003000004\n",
     "store.global.4 /2 @7f0002000000\nstore.shared.4 uncounted /4 @4\n"
     "store.local.4 uncounted /1 @8\n",
     ""},
    {ALL "0 STS 0 4 1 0x1000400 4\n", "store.shared.4 @400+4\n", ""},

    /* Asynchronous copies, as two lines or one. */
    {ALL "0 LDGSTS.E.BYPASS.128 2 R1 R2 16 1 0x100 16 0\n" ALL
         "0 LDGSTS.E.BYPASS.128 2 R1 R2 16 1 0x7f1000000000 16 0\n",
     "load.global.16 async =1 <1,2,3 @7f1000000000+16\n", ""},
    {ALL "0 LDGSTS 0 4 1 0x1000400 4\n" ALL "0 LDGSTS 0 4 1 0x10000000 4\n",
     "load.global.4 async @10000000+4\n", ""},
    {ALL "0 LDGSTS 0 4 1 0x7f1000000000 4\n" ALL "0 LDGSTS 0 4 1 0x7f1000000080 4\n",
     "load.global.4 async @7f1000000000+4\nload.global.4 async @7f1000000080+4\n", ""},
    {"0010 00000000 0 LDGSTS 0 4 1 0x0 0\n0010 00000000 0 LDGSTS 0 4 1 0x0 0\n",
     "load.global.4 async /0\n", ""},
    {ALL "0 LDGDEPBAR 0 0 0\n" ALL "0 DEPBAR.LE 0 0 2\n" ALL "0 DEPBAR.LE 0 0 21\n" ALL
         "0 ARRIVES.LDGSTSBAR.64 0 8 1 0x10 0\n",
     "commit\nwait =2\nwait =21\ncontrol\n", ""},

    /* The newest tracer's additions, and a fork's. */
    {ALL "0 REPLAY_START 0 0 0 0\n" ALL "1 R8 HGMMA.64x8x16.F32 1 UR4 1 0 0 0\n" ALL
         "0 REPLAY_END 0 0 0 0\n",
     "tensor r8x4\n", ""},
    {ALL "0 STG 1 R2 4 1 0x10 4 0 0 Val 1 0000abcd\n" ALL
         "0 STG 1 R2 4 1 0x90 4 0 STORE_DATA F64\n",
     "store.global.4 <2 @10+4\nstore.global.4 <2 @90+4\n", ""},
    {"0010 00000001 0 UTMALDG.2D 0 2 0x400 1 0x00ff 6 2 4 0x1000 4 2 126 0 0 NoVal\n",
     "load.global.2 =1 /7 @1000,1002,1080\n", "tma "},
    {"0010 00000001 0 UTMASTG.2D 0 16 0x0 0 32 0 3 2 0x1000 0x2000 0 0\n",
     "store.global.16 =1 /3 @1000,2000\n", "tma "},
    {"0010 00000000 0 UBLKCP.S.G 0 0 0x0 0 0 0 4 0x0 0 0 0\n", "control /0\n", ""},

    /* A kept form must not be taken for a line that only starts like it. */
    {ALL "0 STG 0 0\n" ALL "0 STG 0 04 1 0x10 4\n0010 0000000f 0 STG 0 0\n" ALL "0 STG 0 0\n",
     "special\nstore.global.4 @10+4\nspecial /f\nspecial\n", ""},
    {"\t0010\tFFFFFFFF  1\tR2 LDG 0  4\t1 0X1A0 4\n", "load.global.4 r2x1 @1a0+4\n", ""},
};

static struct bytes grouped(const char *keys, const char *prefix, const char *lines, int repeats)
{
    struct bytes body = {0};
    unsigned count = 0;
    for (int i = 0; i < repeats; i++) {
        for (const char *at = lines; *at; at = strchr(at, '\n') + 1, count++) {
            put_text(&body, "%s%.*s\n", prefix, (int)strcspn(at, "\n"), at);
        }
    }
    struct bytes text = {0};
    put_text(&text, "%s#\n#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = %u\n", keys, count);
    put_bytes(&text, body.data, body.count);
    put_text(&text, "#END_TB\n");
    free(body.data);
    return text;
}

#define KEYS SAMPLE_KEYS("k", "1", "1", "32")

START_TEST(line_gives_its_instruction)
{
    struct bytes text = grouped(KEYS, "", cases[_i].lines, 1);
    const struct listing *listing = accepted_text(text.data);
    ck_assert_str_eq(listing->code, cases[_i].code);
    ck_assert_str_eq(listing->warnings, cases[_i].warnings);
    free(text.data);
}
END_TEST

START_TEST(raw_line_gives_the_same)
{
    struct bytes text = {0};
    put_text(&text, KEYS "#\n");
    for (const char *at = cases[_i].lines; *at; at = strchr(at, '\n') + 1) {
        put_text(&text, "0 0 0 0 0 0 0 0 0 0 0 %.*s\n", (int)strcspn(at, "\n"), at);
    }
    ck_assert_str_eq(accepted_text(text.data)->code, cases[_i].code);
    free(text.data);
}
END_TEST

/* The registers of A, B and C, from the fragments in the PTX manual's tables for mma. */
static const struct {
    const char *opcode;
    uint8_t counts[3];
} products[] = {
    {"HMMA.16816.F32", {4, 2, 4}},
    {"HMMA.16816.F16", {4, 2, 2}},
    {"HMMA.1688.F32.BF16", {2, 1, 4}},
    {"HMMA.1688.F32.TF32", {4, 2, 4}},
    {"HMMA.1684.F32.TF32", {2, 1, 4}},
    {"HMMA.SP.16832.F32", {4, 4, 4}},
    {"HMMA.884.F32.F32.STEP0", {2, 2, 2}},
    {"IMMA.8816.S8.S8", {1, 1, 2}},
    {"IMMA.16832.U8.S8.SAT", {4, 2, 4}},
    {"IMMA.16864.S4.S4", {4, 2, 4}},
    {"BMMA.168256.AND.POPC", {4, 2, 4}},
    {"BMMA.88128.XOR.POPC", {1, 1, 2}},
    {"DMMA.884", {2, 2, 4}},
    {"DMMA.16x8x16", {16, 8, 8}},
    {"QMMA.16832.F16.E4M3.E4M3", {4, 2, 2}},
    {"IMAD.WIDE.U32", {1, 1, 2}},
};

START_TEST(product_reads_and_writes_whole_operands)
{
    struct bytes line = {0};
    put_text(&line, ALL "1 R64 %s 3 R0 R16 R32 0\n", products[_i].opcode);
    struct bytes text = grouped(KEYS, "", line.data, 1);
    const struct adamem_operation *operation = &accepted_text(text.data)->operation;
    for (size_t place = 0; place < 3; place++) {
        ck_assert_uint_eq(operation->operands[place].first, 16 * place);
        ck_assert_uint_eq(operation->operands[place].count, products[_i].counts[place]);
    }
    ck_assert_uint_eq(operation->destination_count, products[_i].counts[2]);
    free(text.data);
    free(line.data);
}
END_TEST

START_TEST(uniform_and_zero_registers_keep_their_places)
{
    struct bytes text = grouped(KEYS, "", ALL "1 R1 FFMA 3 R255 UR4 R7 0\n", 1);
    const struct adamem_operand *operands = accepted_text(text.data)->operation.operands;
    ck_assert_uint_eq(operands[0].count + operands[1].count, 0);
    ck_assert_uint_eq(operands[2].first, 7);
    free(text.data);
}
END_TEST

START_TEST(each_unknown_opcode_is_counted)
{
    struct bytes text = grouped(KEYS, "", ALL "0 FROB 0 0\n" ALL "0 LDGMC.E 0 4 1 0x10 4\n", 3);
    const char *warning = accepted_text(text.data)->last_warning;
    ck_assert_ptr_nonnull(strstr(warning, "t:14: "));
    ck_assert_ptr_nonnull(strstr(warning, "FROB (3), LDGMC.E (3, with addresses)"));
    free(text.data);
}
END_TEST

START_TEST(columns_before_the_pc_are_found)
{
    static const struct {
        const char *keys;
        const char *prefix;
        uint32_t line;
    } layouts[] = {
        {KEYS, "0 0 0 0 ", 0},
        {KEYS, "17 40 ", 0},
        {KEYS "-enable lineinfo = 1\n", "12345678 ", 12345678},
        {KEYS "-enable lineinfo = 1\n", "17 40 33 ", 33},
        {KEYS "-enable lineinfo = 1\n", "", 0},
    };
    for (size_t i = 0; i < ADM_COUNT(layouts); i++) {
        struct bytes text = grouped(layouts[i].keys, layouts[i].prefix,
                                    "00001000 00000001 1 R2 LDG 0 4 2 0x10 0\n", 3);
        const struct listing *listing = accepted_text(text.data);
        ck_assert_str_eq(listing->code, "load.global.4 r2x1 /1 @10+0\nload.global.4 r2x1 /1 @10+0\n"
                                        "load.global.4 r2x1 /1 @10+0\n");
        ck_assert_uint_eq(listing->operation.pc, 0x1000);
        ck_assert_uint_eq(listing->operation.line, layouts[i].line);
        free(text.data);
    }
}
END_TEST

START_TEST(forms_that_cannot_be_kept_are_decoded_again)
{
    struct bytes lines = {0};
    struct bytes code = {0};
    for (int i = 0; i < 40; i++) {
        put_text(&lines, ALL "1 R%d MOV%s 0 0\n", i,
                 i % 9 ? ""
                       : ".A.VERY.LONG.LIST.OF.MODIFIERS"
                         ".THAT.GOES.ON.AND.ON.PAST.WHAT.AN.ENTRY.HAS.ROOM.FOR.AND.THEN.SOME.MORE");
    }
    for (int i = 0; i < 120; i++) {
        put_text(&code, "fma r%dx1\n", i % 40);
    }
    struct bytes text = grouped(KEYS, "", lines.data, 3);
    ck_assert_str_eq(accepted_text(text.data)->code, code.data);
    free(text.data);
    free(code.data);
    free(lines.data);
}
END_TEST

START_TEST(long_tma_copy_counts_once)
{
    struct bytes line = {0};
    put_text(&line, ALL "0 UBLKCP.S.G 0 16 0x400 0 528 0 4 0x1000 33");
    for (int i = 0; i < 32; i++) {
        put_text(&line, " 16");
    }
    put_text(&line, " 0 0\n");
    struct bytes text = grouped(KEYS, "", line.data, 1);
    ck_assert_ptr_nonnull(
        strstr(accepted_text(text.data)->code, ",11f0\nload.global.16 uncounted =1 /1 @1200\n"));
    free(text.data);
    free(line.data);
}
END_TEST

START_TEST(generic_access_without_windows_is_global)
{
    struct bytes text = grouped("-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n",
                                "", ALL "0 ST 0 4 1 0x10 4\n", 1);
    const struct listing *listing = accepted_text(text.data);
    ck_assert_str_eq(listing->code, "store.global.4 @10+4\n");
    ck_assert_str_eq(listing->warnings, "generic-address ");
    free(text.data);
}
END_TEST

START_TEST(bad_line_is_refused_with_its_number)
{
    static const char *const bad[][2] = {
        {"hello\n", "a PC, a mask"},
        {"0010 fffffff 0 EXIT 0 0\n", "a PC, a mask"},
        {ALL "1 X1 MOV 0 0\n", "destination registers"},
        {ALL "1 R1\n", "an opcode"},
        {ALL "0 MOV 2 R1 0\n", "source registers"},
        {ALL "0 MOV 0\n", "the width"},
        {ALL "0 STG 0 4 3 0x10 4\n", "address mode"},
        {ALL "0 STG 0 4 1 0x10\n", "address mode"},
        {ALL "0 STG 0 4 1 0x1g 4\n", "address mode"},
        {ALL "0 STG 0 4 1 0x10000000000000000 4\n", "address mode"},
        {ALL "0 STG 0 4 2 0x10 4 4 0\n", "each active lane"},
        {ALL "0 UTMALDG 0 4 0x0 0 0 0 7\n", "TMA"},
    };
    for (size_t i = 0; i < ADM_COUNT(bad); i++) {
        struct bytes text = grouped(KEYS, "", bad[i][0], 1);
        check_refused(text.data, text.count, "t:14: ", bad[i][1]);
        free(text.data);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, line_gives_its_instruction, 0, ADM_COUNT(cases));
    tcase_add_loop_test(tests, raw_line_gives_the_same, 0, ADM_COUNT(cases));
    tcase_add_loop_test(tests, product_reads_and_writes_whole_operands, 0, ADM_COUNT(products));
    tcase_add_test(tests, uniform_and_zero_registers_keep_their_places);
    tcase_add_test(tests, each_unknown_opcode_is_counted);
    tcase_add_test(tests, columns_before_the_pc_are_found);
    tcase_add_test(tests, forms_that_cannot_be_kept_are_decoded_again);
    tcase_add_test(tests, long_tma_copy_counts_once);
    tcase_add_test(tests, generic_access_without_windows_is_global);
    tcase_add_test(tests, bad_line_is_refused_with_its_number);
}
