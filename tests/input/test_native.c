/* The native format. */
#include "harness.h"
#include "samples.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

/* Four lines. */
#define START                                                                                      \
    "adamem-trace 1\narray x at=0x1000 bytes=4096\narray tile at=64 bytes=256 space=shared\n"      \
    "kernel k threads=64\n"

static const char *const instructions[][2] = {
    {"r1 = load x", "load.global.4 r1x1 @1000+4\n"},
    {"R4=load x + 0x10, r2,r3 bytes = 16 # why", "load.global.16 r4x4 <2,3 @1010+16\n"},
    {"store 4096 r1 stride=-8 mask=0xf0 bytes=2", "store.global.2 <1 /f0 @1000-8\n"},
    {"load [x, -, 0x20 x+4] cache=cg,fetch128", "load.global.4 =33 /d @1000,20,1004\n"},
    {"load [1 2 3] mask=6", "load.global.4 /6 @2,3\n"},
    {"load []", "load.global.4 /0\n"},
    {"r1 = atomic tile+4 stride=0", "atomic.shared.4 r1x1 @44+0\n"},
    {"reduce 0 space=shared", "reduce.shared.4 @0+4\n"},
    {"store 16 space=local bytes=8", "store.local.8 @10+0\n"},
    {"load_async x\ncommit\nwait 1\nwait", "load.global.4 async @1000+4\ncommit\nwait =1\nwait\n"},
    {"fence\nfence block\nbarrier\ncontrol r1", "fence.device\nfence.block\nbarrier\ncontrol <1\n"},
    {"arrive\ninvalidate\nload x cache=fetch256",
     "barrier arrive\ninvalidate\nload.global.4 =96 @1000+4\n"},
    {"r1 = fma r1 r1 r2\nalu\nfp64\nmufu\ntensor\nspecial mask=1",
     "fma r1x1 <1,2\nalu\nfp64\nmufu\ntensor\nspecial /1\n"},
};

START_TEST(statement_gives_its_instruction)
{
    struct bytes text = {0};
    put_text(&text, START "%s", instructions[_i][0]);
    ck_assert_str_eq(accepted_text(text.data)->code, instructions[_i][1]);
    free(text.data);
}
END_TEST

static const char *const mistakes[][2] = {
    {"lod x", "not \"lod\""},
    {"load", "at the end of the line"},
    {"load y", "an array that was declared"},
    {"load 1f00", "an address"},
    {"load x+4096", "within the array"},
    {"load x bytes=3", "1, 2, 4, 8 or 16"},
    {"load x mask=0x100000000", "0 to 4294967295"},
    {"load x cache=cgx", "ca, cg"},
    {"load x size=4", "bytes=, stride="},
    {"load [x] stride=4", "bytes=, mask="},
    {"load [x", "]"},
    {"load [x tile]", "same space"},
    {"load x space=shared", "another space"},
    {"load 0 space=shared stride=-4", "offsets"},
    {"load_async tile", "global address"},
    {"r1 = store x", "no result"},
    {"r255 = fma", "r254"},
    {"r252 = load x bytes=16", "does not fit"},
    {"fma r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12", "at most 12"},
    {"warp 2", "threads=64"},
    {"block 1", "grid=1,1,1"},
    {"array x at=0 bytes=1", "no other array"},
    {"array r1 at=0 bytes=1", "no register"},
    {"array y bytes=1", "at="},
    {"array y at=2 bytes=0xffffffffffffffff", "last address"},
    {"copy tile", "global array"},
    {"kernel threads=32", "a name"},
    {"kernel k threads=64,64", "limit of 2048"},
    {"kernel k grid=0", "from 1"},
};

START_TEST(mistake_is_refused_with_its_line)
{
    struct bytes text = {0};
    put_text(&text, START "%s\n", mistakes[_i][0]);
    check_refused(text.data, text.count, "t:5: ", mistakes[_i][1]);
    free(text.data);
}
END_TEST

START_TEST(misplaced_statements_are_refused)
{
    static const char *const bad[][3] = {
        {"adamem-trace 2\n", "t:1: ", "version 2"},
        {"# note\nadamem-trace\n", "t:2: ", "adamem-trace 1"},
        {"adamem-trace 1\n", "t:1: ", "without a kernel"},
        {"adamem-trace 1\nfma\n", "t:2: ", "kernel NAME"},
        {START "fma\ncopy x\nfma\n", "t:7: ", "kernel NAME"},
        {START "fma\nwarp 0\n", "t:6: ", "twice"},
    };
    for (size_t i = 0; i < ADM_COUNT(bad); i++) {
        check_refused(bad[i][0], strlen(bad[i][0]), bad[i][1], bad[i][2]);
    }
}
END_TEST

START_TEST(blocks_and_warps_number_themselves)
{
    static const char text[] =
        "adamem-trace 1\ncopy at=0x20 bytes=8\nkernel empty\n"
        "kernel k grid=2,2,2 threads=8,5 registers=20 shared=512\narray x at=0 bytes=4\n"
        "alu\nwarp\nalu\nblock\nblock\nwarp 1\nwarp 0\nalu\nblock 1,1\nblock\ncopy x\n";
    const struct listing *listing = accepted_text(text);
    ck_assert_str_eq(listing->outline,
                     "copy:20+8 empty k[0.0.0 w0:1 w1:1][1.0.0 w0:0 w1:0]"
                     "[0.1.0 w0:1 w1:0][1.1.0 w0:0 w1:0][0.0.1 w0:0 w1:0] copy:0+4 ");
    ck_assert_str_eq(listing->code, "alu\nalu /ff\nalu\n");
    ck_assert_str_eq(listing->warnings, "missing-blocks ");
    ck_assert_uint_eq(listing->kernel.registers, 20);
    ck_assert_uint_eq(listing->kernel.shared_bytes, 512);
    ck_assert_uint_eq(listing->kernel.range_count, 1);
    ck_assert_uint_eq(listing->operation.line, 13);

    struct listing selected;
    list_memory(text, strlen(text), (struct adamem_input_options){.kernels = "1"}, &selected);
    ck_assert_str_eq(selected.outline, "copy:20+8 empty copy:0+4 ");
}
END_TEST

START_TEST(late_lines_of_a_long_kernel_share_their_operations)
{
    struct bytes text = {0};
    put_text(&text, START);
    for (int i = 0; i < 5000; i++) {
        put_text(&text, "r1 = load %d\n", 128 * i);
    }
    const struct listing *listing = accepted_text(text.data);
    ck_assert_uint_eq(listing->instructions, 5000);
    ck_assert_uint_eq(listing->operation.line, 0);
    free(text.data);
}
END_TEST

START_TEST(pc_stands_in_for_the_line)
{
    const struct listing *listing = accepted_text(START "load x pc=0x40\n");
    ck_assert_uint_eq(listing->operation.pc, 0x40);
    ck_assert_uint_eq(listing->operation.line, 0);
}
END_TEST

START_TEST(lane_that_wraps_is_warned_of)
{
    ck_assert_str_eq(accepted_text(START "load 0 stride=-4\n")->warnings, "wrapped-address ");
    ck_assert_str_eq(accepted_text(START "load 0 stride=-4 mask=1\n")->warnings, "");
}
END_TEST

START_TEST(blocks_and_kernels_can_be_skipped)
{
    static const char text[] = "adamem-trace 1\nkernel a grid=3 threads=64\nfma\nwarp\nalu # x\n\n"
                               "block\nfma\nblock\nalu\nalu\nalu\narray x at=0 bytes=4\n"
                               "kernel b\nload x\n";
    ck_assert_str_eq(count_with_skips(text, strlen(text), 9), "a 2 1 3 b 1 ");
    ck_assert_str_eq(count_with_skips(text, strlen(text), 1), "a 2 b 1 ");
    ck_assert_str_eq(count_with_skips(text, strlen(text), 0), "a b ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, blocks_and_kernels_can_be_skipped);
    tcase_add_loop_test(tests, statement_gives_its_instruction, 0, ADM_COUNT(instructions));
    tcase_add_loop_test(tests, mistake_is_refused_with_its_line, 0, ADM_COUNT(mistakes));
    tcase_add_test(tests, pc_stands_in_for_the_line);
    tcase_add_test(tests, lane_that_wraps_is_warned_of);
    tcase_add_test(tests, misplaced_statements_are_refused);
    tcase_add_test(tests, blocks_and_warps_number_themselves);
    tcase_add_test(tests, late_lines_of_a_long_kernel_share_their_operations);
}
