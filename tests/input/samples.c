#include "samples.h"

#include "support/array.h"
#include "support/text.h"

#include <check.h>
#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char folder[256];

void put_bytes(struct bytes *bytes, const void *data, size_t count)
{
    if (bytes->count + count >= bytes->capacity) {
        bytes->data = adm_array_grow(bytes->data, &bytes->capacity, bytes->count + count + 1, 1);
    }
    if (!bytes->data) {
        abort();
    }
    memcpy(bytes->data + bytes->count, data, count);
    bytes->count += count;
    bytes->data[bytes->count] = '\0';
}

void put_text(struct bytes *bytes, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_bytes(bytes, text, strlen(text));
}

void put_sample_line(struct bytes *bytes, unsigned block, unsigned warp, unsigned i,
                     unsigned length)
{
    unsigned address = 0x10000000 + ((block * 2 + warp) * 7919 + i) % 65536 * 128;
    if (i + 1 == length) {
        put_text(bytes, "00f0 ffffffff 0 EXIT 0 0 0 ");
    } else if (i % 4 == 0) {
        put_text(bytes, "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x%x 4 0 ", address);
    } else if (i % 4 == 1) {
        put_text(bytes, "0010 %08x 1 R3 FADD 2 R2 R3 0 0 ", i * 2654435761U);
    } else if (i % 4 == 2) {
        put_text(bytes, "0020 00000015 0 STG.E 2 R6 R3 4 2 0x%x %u -8 0 ", address, i % 999 * 4);
    } else {
        put_text(bytes, "0030 00000003 1 R8 LDG.E.U8 1 R4 1 0 0x%x 0x%x 0 ", address, address + i);
    }
}

static struct bytes sample_header(unsigned blocks)
{
    struct bytes bytes = {0};
    put_text(&bytes, SAMPLE_HEADER("k", "1", "%u", "64"), blocks);
    return bytes;
}

struct bytes sample_grouped(unsigned blocks, unsigned length)
{
    struct bytes bytes = sample_header(blocks);
    for (unsigned block = 0; block < blocks; block++) {
        put_text(&bytes, "\n#BEGIN_TB\n\nthread block = %u,0,0\n", block);
        for (unsigned warp = 0; warp < 2; warp++) {
            put_text(&bytes, "\nwarp = %u\ninsts = %u\n", warp, length);
            for (unsigned i = 0; i < length; i++) {
                put_sample_line(&bytes, block, warp, i, length);
                put_text(&bytes, "\n");
            }
        }
        put_text(&bytes, "\n#END_TB\n");
    }
    return bytes;
}

struct bytes sample_raw(unsigned blocks, unsigned length)
{
    struct bytes bytes = sample_header(blocks);
    for (unsigned i = 0; i < length; i++) {
        for (unsigned turn = 2 * blocks; turn-- > 0;) {
            put_text(&bytes, "%u 0 0 %u ", turn % blocks, turn / blocks);
            put_sample_line(&bytes, turn % blocks, turn / blocks, i, length);
            put_text(&bytes, "\n");
        }
    }
    return bytes;
}

const struct listing *accepted(const void *data, size_t bytes)
{
    static struct listing listing;
    list_memory(data, bytes, (struct adamem_input_options){0}, &listing);
    ck_assert_msg(listing.status == ADAMEM_END, "%s", listing.error.message);
    return &listing;
}

const struct listing *accepted_text(const char *text)
{
    return accepted(text, strlen(text));
}

void check_failure(const struct listing *listing, enum adamem_status status, const char *cause)
{
    ck_assert_msg(listing->status == status && strstr(listing->error.message, cause),
                  "wanted \"%s\", got status %d: %.300s", cause, listing->status,
                  listing->error.message);
}

void check_refused(const void *data, size_t bytes, const char *start, const char *cause)
{
    struct listing listing;
    list_memory(data, bytes, (struct adamem_input_options){0}, &listing);
    check_failure(&listing, ADAMEM_INVALID, cause);
    ck_assert_msg(strncmp(listing.error.message, start, strlen(start)) == 0,
                  "wanted \"%s\" first: %.300s", start, listing.error.message);
}

const char *make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/adamem-test-XXXXXX", parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    return folder;
}

static const char *path_of(const char *name)
{
    static char path[600];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *write_file(const char *name, const void *data, size_t bytes)
{
    FILE *file = fopen(path_of(name), "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(data, 1, bytes, file), bytes);
    ck_assert_int_eq(fclose(file), 0);
    return path_of(name);
}

void remove_folder(void)
{
    DIR *files = opendir(folder);
    ck_assert_ptr_nonnull(files);
    for (const struct dirent *file; (file = readdir(files));) {
        (void)unlink(path_of(file->d_name));
    }
    ck_assert_int_eq(closedir(files), 0);
    ck_assert_int_eq(rmdir(folder), 0);
}

const char *count_with_skips(const void *data, size_t bytes, unsigned most_blocks)
{
    static char counts[256];
    struct adm_text text = adm_text_over(counts, sizeof counts);
    struct adamem_input *input = NULL;
    struct adamem_error error;
    ck_assert_int_eq(adamem_input_open_memory("t", data, bytes, NULL, &input, &error), ADAMEM_OK);
    const struct adamem_source *source = adamem_input_source(input);
    struct adamem_work work = {.size = sizeof work};
    enum adamem_status status;
    while ((status = source->next_work(source->context, &work, &error)) == ADAMEM_OK) {
        adm_text_add(&text, "%s ", work.name);
        for (unsigned i = 0; i < most_blocks; i++) {
            struct adamem_block block = {.size = sizeof block, .skip = i % 2 == 0};
            if ((status = source->open_block(source->context, &block, &error)) != ADAMEM_OK) {
                ck_assert_int_eq(status, ADAMEM_END);
                break;
            }
            adm_text_add(&text, "%u ", (unsigned)block.instructions);
            source->close_block(source->context, block.handle);
        }
    }
    ck_assert_int_eq(status, ADAMEM_END);
    adamem_input_close(input);
    return counts;
}
