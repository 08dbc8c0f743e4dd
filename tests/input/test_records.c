/* Traces without warps: what each format's lines mean, and how the formats are told apart. */
#include "harness.h"
#include "support/bits.h"
#include "transcript.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct transcript read_text(const char *text, struct adamem_input_options options)
{
    struct transcript out;
    transcribe("t", text, strlen(text), options, &out);
    return out;
}

#define PLAIN ((struct adamem_input_options){0})
#define LIST "R1000/4 W2040/8 "

static const struct {
    const char *text, *format, *accesses;
} readable[] = {
    {"3 20734016\n8 640 1280\n", "ramulator", "R13c6040/64 R280/64 W500/64 "},
    {"7 8192 W\n0 0x4000 R\n9 020100\n", "ramulator", "W2000/64 R4000/64 R2040/64 "},
    {"LD 0x100000\nST 4100", "ramulator", "R100000/64 W1000/64 "},
    {"0x40 READ  30\n80\tWRITE 30\nc0 P_MEM_WR 7000\n", "dramsim3",
     "R40/64@30 W80/64@31 Wc0/64@7000 "},
    {"0x40 WRITE 0\n", "dramsim3", "W40/64 "},
    {"0x40 READ 100\n0x80 WRITE 200\n", "dramsim3", "R40/64@100 W80/64@200 "},
    {"2 400a\n0 7ff3 comment\n1 0x10\n3 20\n", "din", "R7ff0/4 W10/4 R20/4 "},
    {"0 00001000\n1 00002000\n", "din", "R1000/4 W2000/4 "},
    {"r 1001 10\nW 2000 20\n", "din", "R1001/16 W2000/32 "},
    {"i 400 4\nr 1000 4\nm 10 1\n", "din", "R1000/4 R10/1 "},
    {" L 10,1\n M 20,16 \nI  0400d7d4,8\n S 18,1\n", "lackey", "R10/1 R20/16 W20/16 W18/1 "},
    {"==7== Lackey\n L 10,4\nhello\nI am done\n==7== \n", "lackey", "R10/4 "},

    {"0x1000\n0X2040\n", "addresses", "R1000/4 R2040/4 "},
    {"0x1004 W\n", "addresses", "W1004/4 "},
    {"R 0x1000 4\nw 0x2040 8\n", "addresses", LIST},
    {"R 0x1000 16\nW 0x2040 32\n", "addresses", "R1000/16 W2040/32 "},
    {"0x1000 READ 4\n0x2040 WRITE 4\n", "addresses", "R1000/4 W2040/4 "},
    {"0x1000 read 4\n0x2040 write 8\n", "addresses", LIST},
    {"4096 4\n8256 8\n", "addresses", "R1000/4 R2040/8 "},
    {"Load, 0x1000\n\n# note\nSTORE;0x2040;8 // why\n", "addresses", LIST},
    {"My trace, take 2\n\n0x1000 r\n0x2040 w 8\n", "addresses", LIST},
    {"Address trace of run 2\n0x1000 r\n0x2040 w 8\n", "addresses", LIST},
    {"; add\n0x1000 r\n;; 0x30\n;0x2040;w;8\n", "addresses", LIST},
    {"op,address,size\nR,=\"0x1000\",4\nW,=\"8256\",8\n", "addresses", LIST},
    {"Load test\nA trace\n0x1000 r\n0x2040 w 8\n", "addresses", LIST},
    {"Dec\n1000\n2000\n", "addresses", "R3e8/4 R7d0/4 "},
    {"hex\n1000\n2000\n", "addresses", "R1000/4 R2000/4 "},
    {"offset,bytes,op\n0x1000,4,R\n0x2040,8,W\n", "addresses", LIST},
    {"Address list\n0x1000 r\n0x2040 w\n", "addresses", "R1000/4 W2040/4 "},
    {"```\n0x1000 r\n0x2040 w 8\n```\n", "addresses", LIST},
    {"\xef\xbb\xbf"
     "address,op,size\r\n0x1000,R,\r\n,,\r\n0x2040,W,8.0",
     "addresses", LIST},
    {"sep=;\nRows;2\n\nSize (bytes);Note;R/W;Address\n4;\"a;\"\"b\";r;0x1000\n8;it's;w;0x2040;\n",
     "addresses", LIST},
    {"#,pc,addr,type,op,len\n1,0x4,0x1000,float,ld,4\n2,0x8,0x2040,int,st,8E+00\n", "addresses",
     LIST},
    {"\"Address (hex)\"\t\"is_write\"\n\"1000\"\t0\n\"2040\"\tTrue\n", "addresses",
     "R1000/4 W2040/4 "},
    {"address   op  size\n0x1000    R   4  # first\n0x2040    W   8\n", "addresses", LIST},
    {"Decimal addresses\n1000\n2000\n", "addresses", "R3e8/4 R7d0/4 "},
    {"op,address\nfetch,0x0\natomic,0x10\n", "addresses", "A10/4 "},
    /* Evidence for a radix */
    {"1000\n7fc0\n", "addresses", "R1000/4 R7fc0/4 "},
    {"4096\n8192\n", "addresses", "R1000/4 R2000/4 "},
    {"0x10\n100\n", "addresses", "R10/4 R64/4 "},
    {"140733836203001\n", "addresses", "R7fff265093f9/4 "},
    {"1000.0\n", "addresses", "R3e8/4 "},
    {"0\n4\n8\n", "addresses", "R0/4 R4/4 R8/4 "},
    {"18446744073709551612\n", "addresses", "Rfffffffffffffffc/4 "},
};

START_TEST(reads_without_options)
{
    struct transcript out = read_text(readable[_i].text, PLAIN);
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
    ck_assert_str_eq(out.format, readable[_i].format);
    ck_assert_str_eq(out.text, readable[_i].accesses);
    bool dram = strstr("ramulator dramsim3", out.format) != NULL;
    ck_assert_int_eq(out.entry, dram ? ADAMEM_ENTRY_DRAM : ADAMEM_ENTRY_SM);
}
END_TEST

static const struct {
    const char *text, *start, *fix;
} refused[] = {
    {"0 11003072\n2 11003136\n", "t:1: ", "--format"},
    {"0x40 READ 4\n0x80 WRITE 8\n", "t:1: ", "--format"},
    {"\n0x1000 R\n0x2040 W\n", "t:2: '0x1000 R'", "--format ramulator"},
    {"8\n1000\n2000\n", "t:2: '1000' could be hex", "--radix"},
    {"0010\n4096\n", "t:1: '0010' could be hex", "--radix"},
    {"r 1000 4\n", "t:1: '1000' could be hex", "--radix"},
    {"1e10\n", "t:1: '1e10' could be hex", "--radix"},
    {"1.4E+14\n1.4E+14\n", "t:1: '1.4E+14'", "spreadsheet"},
    {"R,1.4E+14\n", "t:1: '1.4E+14'", "spreadsheet"},
    {"1,40737E+14;R\n", "t:1: '1,40737E+14'", "spreadsheet"},
    {"address;op\n4096;R\n1,4E+14;W\n", "t:3: '1,4E+14'", "spreadsheet"},
    {"address\n12,288\n16,384\n", "t:2: '12,288'", "thousands"},
    {"0,0x100,R\n1,0x200,W\n", "t:1: '0x100'", "row number"},
    {"id,value\n1,1024\n2,2048\n", "t:1: 'id'", "name one 'address'"},
    {"hex;dec\n0x1000;4096\n", "t:1: 'hex'", "name one 'address'"},
    {"address\n#REF!\n", "t:2: '#REF!'", "not an address"},
    {"address,op\n0x10,R\n#N/A,W\n", "t:3: '#N/A'", "not an address"},
    {"address,op\n0x10,R\n,W\n", "t:3: ", "missing"},
    {"address,op\n0x10,R\n0x20,X\n", "t:3: 'X'", "load or store"},
    {"address,op\n0x10,R,4\n", "t:2: '4'", "header"},
    {"address,op\n0x10,\"R\n", "t:2: '\"R'", "closing quote"},
    {"address,size\n0x10,0\n", "t:2: '0'", "1 to 4096"},
    {"address,size (bits)\n0x10,32\n", "t:1: 'size (bits)'", "bytes"},
    {"virtual address,physical address\n0x10,0x20\n", "t:1: 'physical address'", "second"},
    {"address,op\n", "t:1: ", "without a load or store"},
    {"0x1g R\n0x24 R\n0x34 w\n", "t:1: '0x1g'", "not an address"},
    {"0x14 R\n-4 R\n0x34 w\n", "t:2: '-4'", "not an address"},
    {"0x14\n0x10000000000000000\n", "t:2: '0x10000000000000000'", "64 bits"},
    {"0xffffffffffffffff\n", "t:1: ", "past the last"},
    {"0x400123 0x7fff0000\n0x400127 0x7fff0040\n", "t:1: '0x7fff0000'", "header"},
    {"R 0,1,2,3,4\nW 0,1,2,3,5\n", "t:1: '0,1,2,3,4'", "coordinates"},
    {"7 8192\n9 16384\n14", "t:3: ", "missing"},
    {"LD 0x40\nLD 0x80\nLD 0xc0 x\n", "t:3: 'x'", "too many"},
    {"0x40 READ 30\n0x80 READ 9000\n0xc0 READ 9001\n0xc0 WRI", "t:4: ", "cycle"},
    {"0 a0\n1 b0\n7 c0\n", "t:3: '7'", "label"},
    {" L 10,4\n S 18,4\n L 20", "t:3: '20'", "size"},
    {"I  10,4\n", "t:1: ", "without a load or store"},
};

START_TEST(refuses_with_line_value_and_fix)
{
    struct transcript out = read_text(refused[_i].text, PLAIN);
    const char *message = out.error.message;
    ck_assert_msg(out.status == ADAMEM_INVALID, "read as %s: %s", out.format, out.text);
    ck_assert_msg(strstr(message, refused[_i].start) == message, "%s", message);
    ck_assert_msg(strstr(message, refused[_i].fix) != NULL, "%s", message);
}
END_TEST

static const struct {
    const char *text;
    struct adamem_input_options options;
    const char *accesses, *warnings;
} directed[] = {
    {"0 11003072\n", {.format = "din"}, "R11003070/4 ", ""},
    {"0 11003072\n", {.format = "ramulator"}, "Ra7e4c0/64 ", ""},
    {"1040 W\n0x80\nc0 Read", {.format = "ramulator"}, "W1040/64 R80/64 Rc0/64 ", ""},
    {"0x1000 W\n", {.format = "addresses"}, "W1000/4 ", ""},
    {"0x1000 W\n", {.entry = "l2"}, "W1000/4 ", ""},
    {"1000\n0x10\n", {.radix = 16}, "R1000/4 R10/4 ", ""},
    {"1000\n", {.radix = 10, .access_bytes = 32}, "R3e8/32 ", ""},
    {"LD 0x1234\n", {.access_bytes = 32}, "R1220/32 ", ""},
    {"40 W 1\n80 W 5\n", {.format = "dramsim3"}, "R40/64@1 R80/64@5 ", "unknown-operation "},
    {"4 a0\n5 a0\n0 a0\n", {0}, "Ra0/4 ", "cache-control "},
    {"==1== x\na\nb\n S 8,4\n", {0}, "W8/4 ", "program-output "},
};

START_TEST(follows_options_and_warns_once)
{
    struct transcript out = read_text(directed[_i].text, directed[_i].options);
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
    ck_assert_str_eq(out.text, directed[_i].accesses);
    ck_assert_str_eq(out.warnings, directed[_i].warnings);
}
END_TEST

START_TEST(passes_on_and_states_the_entry_and_the_limit)
{
    struct adamem_input_options options = {.entry = "l2", .max_in_flight = 3};
    struct transcript out = read_text("4096\n", options);
    ck_assert_int_eq(out.entry, ADAMEM_ENTRY_CROSSBAR);
    ck_assert_uint_eq(out.max_in_flight, 3);
    ck_assert_ptr_nonnull(strstr(out.assumptions, "the crossbar (--entry), at most 3 in flight"));
    ck_assert_ptr_nonnull(strstr(out.assumptions, "are decimal"));
}
END_TEST

START_TEST(refuses_impossible_options)
{
    const struct adamem_input_options options[] = {
        {.entry = "l3"}, {.entry = "dram"}, {.radix = 8}, {.access_bytes = 4097}};
    for (size_t i = 0; i < ADM_COUNT(options); i++) {
        ck_assert_int_eq(read_text("atomic 0x10\n", options[i]).status, ADAMEM_INVALID);
    }
}
END_TEST

START_TEST(a_name_can_speak_for_an_address_list)
{
    struct transcript out;
    transcribe("a.b/list.TXT.gz", "0x40 W\n", 7, PLAIN, &out);
    ck_assert_str_eq(out.text, "W40/4 ");
    ck_assert_str_eq(out.warnings, "format ");
    transcribe("a.txt/list", "0x40 W\n", 7, PLAIN, &out);
    ck_assert_int_eq(out.status, ADAMEM_INVALID);
}
END_TEST

START_TEST(a_long_list_keeps_its_radix_and_its_line_numbers)
{
    enum { ROWS = 100000 };
    char *text = malloc((size_t)ROWS * 16);
    ck_assert_ptr_nonnull(text);
    char *at = text + sprintf(text, "address\n");
    for (int row = 0; row < ROWS; row++) {
        at += sprintf(at, "%d\n", 3 * row);
    }
    (void)sprintf(at, "12ab\n");
    struct transcript out = read_text(text, PLAIN);
    free(text);
    ck_assert_uint_eq(out.ops[ADAMEM_OP_LOAD], ROWS);
    ck_assert_ptr_nonnull(strstr(out.error.message, "t:100002: '12ab' is not decimal"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_without_options, 0, ADM_COUNT(readable));
    tcase_add_loop_test(tests, refuses_with_line_value_and_fix, 0, ADM_COUNT(refused));
    tcase_add_loop_test(tests, follows_options_and_warns_once, 0, ADM_COUNT(directed));
    tcase_add_test(tests, passes_on_and_states_the_entry_and_the_limit);
    tcase_add_test(tests, refuses_impossible_options);
    tcase_add_test(tests, a_name_can_speak_for_an_address_list);
    tcase_add_test(tests, a_long_list_keeps_its_radix_and_its_line_numbers);
}
