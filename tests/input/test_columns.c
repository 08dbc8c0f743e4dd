/* The columns of address lists: from a header, from the option, and as streams for each SM. */
#include "harness.h"
#include "support/bits.h"
#include "support/text.h"
#include "transcript.h"

#include <stdlib.h>
#include <string.h>

static struct transcript read_text(const char *text, const char *columns)
{
    struct transcript out;
    transcribe("t", text, strlen(text), (struct adamem_input_options){.columns = columns}, &out);
    return out;
}

#define BOTH "R1000/4 W2000/4 "

static const struct {
    const char *text, *columns, *accesses;
} readable[] = {
    /* Whatever tells loads from stores. */
    {"warp,opcode,address\n0,LDG.E,0x1000\n0,STG.E,0x2000\n", NULL, BOTH},
    {"x,address\nLDG.E.128,0x1000\nLDS,0x10\nRED.E.ADD,0x2000\n", NULL, "R1000/16 D2000/4 "},
    {"cmd,addr\nReadReq,0x1000\nWriteReq,0x2000\n", NULL, BOTH},
    {"opcode,addr\nld.global.f32,0x1000\nst.global.f32,0x2000\n", NULL, BOTH},
    {"isLoad,addr\n1,0x1000\n0,0x2000\n", NULL, BOTH},
    {"loadTime,colour,addr,write\n0,RED,0x1000,0\n3,RED,0x2000,1\n", NULL, BOTH},
    {"addr,we\n0x1000,0\n0x2000,1\n", NULL, BOTH},
    {"addr,op\n0x1000,prefetch\n0x2000,writeback\n", NULL, BOTH},

    /* Sizes, and names that only resemble one. */
    {"grid_size,bandwidth,address\n256,9,0x1000\n", NULL, "R1000/4 "},
    {"blockSize,accessSize,address\n256,8,0x1000\n", NULL, "R1000/8 "},
    {"address,nbytes\n0x0,16777216\n", NULL, "R0/16777216 "},

    /* SMs, times and PCs. */
    {"sm,time_ns,address\n7,0.5,0x1000\n0,1e3,0x2000\n7,2,0x3000\n", NULL,
     "R2000/4@1000000ps | R1000/4#7@500ps R3000/4#7@2000ps "},
    {"Time (ns);address\n1,25;0x1000\n", NULL, "R1000/4@1250ps "},
    {"cycle,address\n30,0x1000\n", NULL, "R1000/4@30 "},
    {"SM_id,cycle,address\n1,30,0x1000\n", NULL, "R1000/4#1@30 "},
    {"sm,time_ns,address\n0,1700000000000000009,0x1000\n1,1700000000000000001,0x2000\n", NULL,
     "R1000/4@8000ps | R2000/4#1 "},
    {"pc,address\n16,0x1000\n", NULL, "R1000/4!10 "},
    {"pc,address\n10,0x1000\n1a,0x2000\n", NULL, "R1000/4!10 R2000/4!1a "},
    {"sm,pc,address\nsm_89,main+4,0x1000\n", NULL, "R1000/4 "},
    {"time_ns,sm,pc,op,address,size,latency_ns,level\n1.5,2,0x10,load,0x1000,32,9.25,l2\n"
     "2.000,,,store,0x2000,32,,\n",
     NULL, "W2000/32@2000ps | R1000/32#2!10@1500ps "},

    /* The option, with and without a header. */
    {"l 0x1000 0\ns 0x2000 1 # a, b\n", "op,address,-", BOTH},
    {"I 40a0\nD 7fb0\n", "op,address,-", "R7fb0/4 "},
    {"0x40: R 0x1000\n", "pc, op, address", "R1000/4!40 "},
    {" M 1a,8\n", "op,address,size", "R1a/8 W1a/8 "},
    {"0\t\t0x1000\n1\t\t0x2000\n", "is_write,address", BOTH},
    {"Run 3 of May\nwhere;note;what\n0x1000;;r\n0x2000;a b;w\n", "address,-,op", BOTH},
    {"address,op,size\n0x1000,R,64\n0x2000,W,64\n", "address,op", BOTH},
    {"0x1000 R\n0x2000 W\n", "address,op", BOTH},
};

START_TEST(columns_give_their_accesses)
{
    struct transcript out = read_text(readable[_i].text, readable[_i].columns);
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
    ck_assert_str_eq(out.text, readable[_i].accesses);
}
END_TEST

static const char *const unclear[][2] = {
    {"s 0x1000 1\nl 0x2000 0\nl 0x3000 7\n", "op,address,-"},
    {"I 40a0\nD 7fb0\n", "op,address"},
    {"0x400123 0x7fff0000\n", "-,address"},
    {"address,op\n0x1000,0\n0x2000,1\n", "address,is_write"},
    {"address,type\n0x1000,float\n", "address,-"},
    {"address,note\n0x1000,my_load\n0x2000,my_store\n", "address,op"},
    {"va,pa,op\n0x1000,0x10,R\n", "address,-,op"},
    {"sm,address\n0,0x1000\n5000,0x2000\n", "-,address"},
    {"time_ns,address\nNaN,0x1000\n5,0x2000\n", "-,address"},
    {"sm,address\nn/a,0x1000\n5,0x2000\n", "-,address"},
    {"id,value\n1,4096\n", "-,address"},
};

START_TEST(unclear_list_shows_the_columns_that_settle_it)
{
    struct transcript out = read_text(unclear[_i][0], NULL);
    ck_assert_msg(out.status == ADAMEM_INVALID, "read as %s", out.text);
    const char *advice = strstr(out.error.message, "--columns ");
    ck_assert_msg(advice != NULL, "%s", out.error.message);
    ck_assert_str_eq(advice + strlen("--columns "), unclear[_i][1]);
    out = read_text(unclear[_i][0], unclear[_i][1]);
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
}
END_TEST

START_TEST(wrong_columns_are_refused)
{
    static const char *const wrong[][2] = {
        {"", "'' is not"},
        {"address,adress", "'adress' is not"},
        {"op,size", "must be 'address'"},
        {"address,cycle,time_ns", "an earlier column"},
        {"address,", "'' is not"},
        {"-,-,-,address", "t:1: a field is missing"},
        {"address,size", "t:1: '16777217'"},
    };
    for (size_t i = 0; i < ADM_COUNT(wrong); i++) {
        struct transcript out = read_text("0x10 16777217\n", wrong[i][0]);
        ck_assert_int_eq(out.status, ADAMEM_INVALID);
        ck_assert_msg(strstr(out.error.message, wrong[i][1]), "%s", out.error.message);
    }
}
END_TEST

START_TEST(taken_and_left_columns_are_named)
{
    struct transcript out = read_text("kernel,Addr,grid_size\nk,0x10,4\n", NULL);
    ck_assert_str_eq(out.columns, "kernel=- Addr=address grid_size=- ");
    ck_assert_ptr_nonnull(
        strstr(out.assumptions, "address from 'Addr'. Not used: 'kernel', 'grid_size'."));
    out = read_text("0x10 4\n", "address");
    ck_assert_ptr_nonnull(strstr(out.assumptions, "address from column 1. Not used: column 2."));
}
END_TEST

/* Long enough to go beyond what the streams keep in memory. */
START_TEST(interleaving_of_sms_does_not_matter)
{
    enum { SMS = 5, EACH = 50000 };
    uint64_t digests[2];
    for (int by_sm = 0; by_sm < 2; by_sm++) {
        struct adm_text text = {0};
        for (int row = 0; row < SMS * EACH; row++) {
            int sm = by_sm ? SMS - 1 - row / EACH : row % SMS;
            int step = by_sm ? row % EACH : row / SMS;
            adm_text_add(&text, "%d,%d,0x%x\n", sm, step, 4096 + 32 * (step * SMS + sm));
        }
        struct transcript out = read_text(text.data, "sm,cycle,address");
        free(text.data);
        ck_assert_uint_eq(out.ops[ADAMEM_OP_LOAD], (uint64_t)SMS * EACH);
        digests[by_sm] = out.digest;
    }
    ck_assert_uint_eq(digests[0], digests[1]);
}
END_TEST

START_TEST(caller_of_the_first_release_gets_every_access)
{
    static const char text[] = "sm,time_ns,address\n1,5,0x10\n0,6,0x20\n";
    struct adamem_input *input = NULL;
    struct adamem_error error;
    ck_assert_int_eq(adamem_input_open_memory("t", text, strlen(text), NULL, &input, NULL),
                     ADAMEM_OK);
    const struct adamem_source *source = adamem_input_source(input);
    struct adamem_work work = {.size = offsetof(struct adamem_work, stream_count),
                               .stream_count = 77};
    ck_assert_int_eq(source->next_work(source->context, &work, &error), ADAMEM_OK);
    ck_assert_uint_eq(work.stream_count, 77);
    struct adamem_access access = {.size = sizeof access};
    uint64_t cycle = 0;
    uint64_t sum = 0;
    while (source->next_access(source->context, &access, &cycle, &error) == ADAMEM_OK) {
        sum += access.address + cycle;
    }
    ck_assert_uint_eq(sum, 0x30);
    adamem_input_close(input);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, columns_give_their_accesses, 0, ADM_COUNT(readable));
    tcase_add_loop_test(tests, unclear_list_shows_the_columns_that_settle_it, 0,
                        ADM_COUNT(unclear));
    tcase_add_test(tests, caller_of_the_first_release_gets_every_access);
    tcase_add_test(tests, wrong_columns_are_refused);
    tcase_add_test(tests, taken_and_left_columns_are_named);
    tcase_add_test(tests, interleaving_of_sms_does_not_matter);
}
