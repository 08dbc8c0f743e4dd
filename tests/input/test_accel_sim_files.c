/* Accel-Sim's headers, blocks, lists and folders, sound and damaged. */
#include "harness.h"
#include "samples.h"

#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ONE SAMPLE_HEADER("k", "1", "1", "64")
#define BEGIN "#BEGIN_TB\nthread block = 0,0,0\n"
#define FIRST SAMPLE_HEADER("_Z4fillPf", "1", "1", "32") SAMPLE_BODY
#define SECOND SAMPLE_HEADER("_Z5sgemmPf", "2", "1", "32") SAMPLE_BODY
#define THIRD SAMPLE_HEADER("_Z5sgemmPf", "7", "1", "32") "0 0 0 0 " SAMPLE_EXIT
#define ONE_EXIT "[0.0.0 w0:1] "

static const struct listing *listed(const char *path, const char *kernels)
{
    static struct listing listing;
    list_path(path, (struct adamem_input_options){.kernels = kernels}, &listing);
    return &listing;
}

static const char *write_text(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}

START_TEST(header_describes_the_kernel)
{
    const struct listing *listing = accepted_text(
        "-kernel name = void f<int, 2>(a = b) \n-grid dim = (1,1,1)\n-block dim = (8,3,2)\n"
        "-shmem = 200000\n-nregs = 40\n-binary version = 120\n-cuda stream id = -5\n-new = x\n#\n"
        "#BEGIN_TB\nthread block = 4,5,6\ncluster id = 0,0,0\ncluster cta = 0,0,0\n"
        "cluster rank = 0\nwarp = 1\ninsts = 2\n\n" SAMPLE_EXIT "\n" SAMPLE_EXIT
        "warp = 0\ninsts = 0\n#END_TB");
    ck_assert_str_eq(listing->outline, "void f<int, 2>(a = b)[4.5.6 w0:0 w1:2] ");
    ck_assert_uint_eq(listing->kernel.block[1], 3);
    ck_assert_uint_eq(listing->kernel.shared_bytes, 200000);
    ck_assert_uint_eq(listing->kernel.registers, 40);
    ck_assert_str_eq(listing->warnings, "");
    ck_assert_double_eq(listing->progress, 1);
}
END_TEST

START_TEST(odd_kernels_give_a_warning)
{
    const struct listing *listing = accepted_text(
        SAMPLE_KEYS("k", "1", "1", "32") "-nregs = 21955\n-binary version = 0\n#\n" SAMPLE_BODY);
    ck_assert_uint_eq(listing->kernel.registers, 0);
    ck_assert_str_eq(listing->warnings, "registers ");
    ck_assert_str_eq(accepted_text(ONE)->outline, "k ");
    ck_assert_str_eq(accepted_text(ONE)->warnings, "missing-blocks ");
    listing = accepted_text(ONE "0 0 0 0 0010 ffffffff 0 NOP 0 0\n0 0 0 1 " SAMPLE_EXIT);
    ck_assert_str_eq(listing->warnings, "unfinished-warps ");
    listing = accepted_text(ONE "0 0 0 0 0010 00000001 0 STG 0 4 2 0x7f10");
    ck_assert_str_eq(listing->warnings, "unfinished-warps ");
}
END_TEST

START_TEST(damage_is_refused_with_its_line)
{
    static const char *const bad[][3] = {
        {"-kernel name = k\n-grid dim = (1,1,1)\n", "t:2: ", "cut off"},
        {"-kernel name = k\n-grid dim = (1,1,1)\n#\n", "t:3: ", "-block dim"},
        {"-kernel name = k\n-grid dim = (0,1,1)\n", "t:2: ", "grid dim"},
        {SAMPLE_HEADER("k", "1", "1", "4294967295"), "t:4: ", "limit of 2048"},
        {ONE "garbage\n", "t:11: ", "#BEGIN_TB"},
        {ONE SAMPLE_EXIT, "t:11: ", "a block and a warp"},
        {ONE "#BEGIN_TB\nwarp = 0\n", "t:12: ", "thread block"},
        {ONE BEGIN "\nwarp = 2\ninsts = 0\n", "t:15: ", "beyond"},
        {ONE BEGIN "warp = 0\ninsts = 0\nwarp = 0\ninsts = 0\n", "t:16: ", "twice"},
        {ONE BEGIN "warp = 0\ninsts = -1\n", "t:14: ", "insts = n"},
        {ONE BEGIN "warp = 0\ninsts = 99999999999\n" SAMPLE_EXIT "#END_TB\n", "t:16: ", "fewer"},
        {ONE BEGIN "warp = 0\ninsts = 0\n" SAMPLE_EXIT "#END_TB\n", "t:15: ", "#END_TB"},
        {ONE BEGIN "warp = 0\ninsts = 2\n" SAMPLE_EXIT "3 " SAMPLE_EXIT, "t:16: ", "columns"},
        {ONE "0 0 0 2 " SAMPLE_EXIT, "t:11: ", "within the header's block"},
        {ONE "0 0 0 0 " SAMPLE_EXIT "0 0 0 1 0010 ffffffff 0 NOP 0 0\n", "t:12: ", "cut off"},
        {SAMPLE_HEADER("k", "1", "2", "64") "0 0 0 1 0010 ffffffff 0 NOP 0 0\n0 0 0 0 " SAMPLE_EXIT,
         "t:12: ", "cut off"},
        {ONE "0 0 0 0 0010 00000001 0 STG 0 4 2 0x7f10 0 \n0 0 0 0 0010 00000001 0 STG 0 4 2 0x7f",
         "t:12: ", "cut off"},
        {"MemcpyHtoD,0x10,\nkernel-1.traceg\n", "t:1: ", "<decimal bytes>"},
        {"MemcpyHtoD,0x10,4\n", "t:1: ", "names a kernel"},
        {"MemcpyHtoD,0x10,4\nMemc", "t:2: ", "cut off"},
    };
    for (size_t i = 0; i < ADM_COUNT(bad); i++) {
        check_refused(bad[i][0], strlen(bad[i][0]), bad[i][1], bad[i][2]);
    }
}
END_TEST

START_TEST(no_cut_of_a_grouped_file_passes_in_silence)
{
    struct bytes text = sample_grouped(2, 5);
    for (size_t bytes = 0; bytes + 1 < text.count; bytes++) {
        struct listing listing;
        list_memory(text.data, bytes, (struct adamem_input_options){0}, &listing);
        if (listing.status == ADAMEM_END) {
            ck_assert_str_eq(listing.warnings, "missing-blocks ");
            ck_assert_uint_eq(listing.instructions % 10, 0);
        } else {
            check_failure(&listing, ADAMEM_INVALID, "t:");
        }
    }
    free(text.data);
}
END_TEST

START_TEST(raw_and_grouped_give_the_same)
{
    /* The long warps go beyond what a warp keeps in memory. */
    static const unsigned shapes[][2] = {{300, 6}, {5, 3000}};
    struct bytes grouped = sample_grouped(shapes[_i][0], shapes[_i][1]);
    struct bytes raw = sample_raw(shapes[_i][0], shapes[_i][1]);
    uint64_t digest = accepted_text(grouped.data)->digest;
    const struct listing *listing = accepted_text(raw.data);
    ck_assert_uint_eq(listing->instructions, 2ULL * shapes[_i][0] * shapes[_i][1]);
    ck_assert_uint_eq(listing->digest, digest);
    ck_assert_str_eq(listing->warnings, "");
    free(grouped.data);
    free(raw.data);
}
END_TEST

START_TEST(footprint_beyond_the_card_names_the_line)
{
    struct bytes text = {0};
    put_text(&text, ONE BEGIN "warp = 0\ninsts = 17\n");
    for (int i = 0; i < 17; i++) {
        put_text(&text, "0010 ffffffff 0 STG 0 4 1 0x%x00000000 2097152\n", i + 1);
    }
    check_refused(text.data, text.count, "t:31: ", "memory");
    free(text.data);
}
END_TEST

START_TEST(kernels_are_selected_in_joined_files)
{
    static const char text[] = FIRST THIRD SECOND;
    static const char *const choices[][2] = {
        {"1", "_Z4fillPf" ONE_EXIT},
        {"3-", "_Z5sgemmPf" ONE_EXIT},
        {"1-2", "_Z4fillPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT},
        {"gemm", "_Z5sgemmPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT},
        {"9, *f?ll*", "_Z4fillPf" ONE_EXIT},
        {"fill*", ""},
    };
    struct listing listing;
    for (size_t i = 0; i < ADM_COUNT(choices); i++) {
        list_memory(text, strlen(text), (struct adamem_input_options){.kernels = choices[i][0]},
                    &listing);
        ck_assert_int_eq(listing.status, ADAMEM_END);
        ck_assert_str_eq(listing.outline, choices[i][1]);
        ck_assert_str_eq(listing.warnings, *choices[i][1] ? "" : "selection ");
    }
    static const char *const wrong[] = {"", "1,,2", "5-3"};
    for (size_t i = 0; i < ADM_COUNT(wrong); i++) {
        list_memory(text, strlen(text), (struct adamem_input_options){.kernels = wrong[i]},
                    &listing);
        check_failure(&listing, ADAMEM_INVALID, "cannot select");
    }
}
END_TEST

START_TEST(list_gives_copies_and_kernels_in_order)
{
    make_folder();
    write_text("kernel-1.traceg", FIRST);
    write_text("kernel-2.traceg.gz", SECOND);
    const char *list =
        write_text("any name", "cudaMalloc,0x10,4\r\nMemcpyHtoD,0x00007f00,64\r\n\r\n"
                               "kernel-2.traceg \r\nMemcpyHtoD,0x20,8,extra\r\n"
                               "kernel-1.traceg.xz");
    const struct listing *listing = listed(list, NULL);
    ck_assert_str_eq(listing->outline,
                     "copy:7f00+64 _Z5sgemmPf" ONE_EXIT "copy:20+8 _Z4fillPf" ONE_EXIT);
    ck_assert_double_eq(listing->progress, 1);
    ck_assert_str_eq(listed(list, "fill")->outline, "copy:7f00+64 copy:20+8 _Z4fillPf" ONE_EXIT);
    remove_folder();
}
END_TEST

START_TEST(missing_file_is_found_before_any_kernel_runs)
{
    make_folder();
    write_text("kernel-1.traceg", FIRST);
    write_text("kernel-3.traceg", "");
    const char *list =
        write_text("kernelslist.g", "kernel-1.traceg\nkernel-2.traceg\nkernel-3.traceg");
    const struct listing *listing = listed(list, NULL);
    check_failure(listing, ADAMEM_IO_ERROR, "kernelslist.g:2: cannot open the kernel file");
    ck_assert_str_eq(listing->outline, "");
    check_failure(listed(list, "1,3"), ADAMEM_INVALID, "kernel-3.traceg is empty");
    ck_assert_str_eq(listed(list, "1")->outline, "_Z4fillPf" ONE_EXIT);
    remove_folder();
}
END_TEST

START_TEST(folder_means_each_context_s_list_or_else_its_files)
{
    const char *folder = make_folder();
    check_failure(listed(folder, NULL), ADAMEM_INVALID, "no Accel-Sim kernelslist");
    write_text("kernel-1.traceg", FIRST);
    write_text("kernel-2.traceg", SECOND);
    write_text("kernel-7.trace", THIRD);
    write_text("kernel-10.traceg", FIRST);
    ck_assert_str_eq(listed(folder, NULL)->outline, "_Z4fillPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT
                                                    "_Z5sgemmPf" ONE_EXIT "_Z4fillPf" ONE_EXIT);
    write_text("kernelslist_ctx_0x1", "kernel-7.trace\n");
    write_text("kernelslist_ctx_0x2", "");
    write_text("kernelslist.bak", "kernel-9.trace\n");
    ck_assert_str_eq(listed(folder, NULL)->outline, "_Z5sgemmPf" ONE_EXIT);
    write_text("kernelslist_ctx_0x2.g", "kernel-2.traceg\n");
    write_text("kernelslist.g", "kernel-1.traceg\n");
    ck_assert_str_eq(listed(folder, NULL)->outline,
                     "_Z4fillPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT);
    ck_assert_str_eq(listed(folder, NULL)->warnings, "unlisted-kernel ");
    struct listing listing;
    list_path(folder, (struct adamem_input_options){.format = "native"}, &listing);
    check_failure(&listing, ADAMEM_INVALID, "is a folder");
    remove_folder();
}
END_TEST

START_TEST(each_kernel_runs_once_in_any_mix_of_forms)
{
    static const char *const folders[][8] = {
        {"kernel-1.traceg", FIRST, "kernel-1.traceg.xz", FIRST, "kernel-2.traceg", SECOND},
        {"kernel-1.traceg", FIRST, "kernel-1.trace", THIRD, "kernel-2.trace", THIRD},
        {"kernel-1.traceg", FIRST SECOND},
        {"kernel-1.traceg", FIRST SECOND, "kernel-2.traceg", SECOND},
        {"kernel-1-ctx_0x1.traceg", FIRST, "kernel-1-ctx_0x2.traceg", SECOND},
        {"kernel-1.traceg", FIRST, "kernel-2.traceg", SECOND, "kernelslist.g",
         "./kernel-1.traceg\nkernel-1.trace\n.//kernel-2.traceg\n"},
        {"kernel-1.traceg", FIRST, "kernel-2.tracez.gz", SECOND, "kernelslist",
         "kernel-1.trace\nkernel-2.trace\n"},
        {"kernel-1.traceg", FIRST SECOND, "kernelslist.g", "kernel-1.traceg\n",
         "kernelslist_ctx_0x1", "MemcpyHtoD,0x20,8\nkernel-1.trace\n"},
    };
    for (size_t i = 0; i < ADM_COUNT(folders); i++) {
        const char *folder = make_folder();
        for (const char *const *file = folders[i]; *file; file += 2) {
            write_text(file[0], file[1]);
        }
        ck_assert_str_eq(listed(folder, NULL)->outline, "_Z4fillPf" ONE_EXIT "_Z5sgemmPf" ONE_EXIT);
        remove_folder();
    }
}
END_TEST

START_TEST(input_names_its_files_and_is_used_up_by_a_failed_run)
{
    const char *folder = make_folder();
    write_text("kernel-1.traceg.xz", FIRST);
    write_text("kernelslist.g", "kernel-1.traceg\n");
    struct adamem_input *input = NULL;
    struct adamem_error error;
    ck_assert_int_eq(adamem_input_open(folder, NULL, &input, &error), ADAMEM_OK);
    ck_assert_str_eq(adamem_input_file_at(input, 0) + strlen(folder), "/kernelslist.g");
    ck_assert_str_eq(adamem_input_file_at(input, 1) + strlen(folder), "/kernel-1.traceg.xz");
    ck_assert_ptr_null(adamem_input_file_at(input, 2));

    const struct adamem_source *source = adamem_input_source(input);
    struct adamem_work work = {.size = sizeof work};
    source->abandon(source->context);
    ck_assert_int_eq(source->next_work(source->context, &work, &error), ADAMEM_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "open it again"));
    adamem_input_close(input);
    remove_folder();
}
END_TEST

START_TEST(archive_is_told_to_be_unpacked)
{
    char archive[1024] = "kernel-1.traceg";
    memcpy(archive + 257, "ustar  ", 8);
    check_refused(archive, sizeof archive, "t:1: ", "unpack");
}
END_TEST

START_TEST(blocks_and_kernels_can_be_skipped)
{
    struct bytes samples[] = {sample_grouped(3, 7), sample_raw(3, 7)};
    for (size_t i = 0; i < ADM_COUNT(samples); i++) {
        struct bytes *text = &samples[i];
        put_text(text, "%s", FIRST);
        ck_assert_str_eq(count_with_skips(text->data, text->count, 9), "k 14 14 14 _Z4fillPf 1 ");
        ck_assert_str_eq(count_with_skips(text->data, text->count, 1), "k 14 _Z4fillPf 1 ");
        ck_assert_str_eq(count_with_skips(text->data, text->count, 0), "k _Z4fillPf ");
        free(text->data);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, blocks_and_kernels_can_be_skipped);
    tcase_add_test(tests, each_kernel_runs_once_in_any_mix_of_forms);
    tcase_add_test(tests, input_names_its_files_and_is_used_up_by_a_failed_run);
    tcase_add_test(tests, archive_is_told_to_be_unpacked);
    tcase_add_test(tests, header_describes_the_kernel);
    tcase_add_test(tests, odd_kernels_give_a_warning);
    tcase_add_test(tests, damage_is_refused_with_its_line);
    tcase_add_test(tests, no_cut_of_a_grouped_file_passes_in_silence);
    tcase_add_loop_test(tests, raw_and_grouped_give_the_same, 0, 2);
    tcase_add_test(tests, footprint_beyond_the_card_names_the_line);
    tcase_add_test(tests, kernels_are_selected_in_joined_files);
    tcase_add_test(tests, list_gives_copies_and_kernels_in_order);
    tcase_add_test(tests, missing_file_is_found_before_any_kernel_runs);
    tcase_add_test(tests, folder_means_each_context_s_list_or_else_its_files);
}
