/* Reads a listing line by line: its sections, labels, instructions and source lines. */
#include "input/sass/listing/reader.h"

#include "support/scan.h"

#define FIRST_ARCHITECTURE 80
#define LAST_ARCHITECTURE 90
#define MAX_LINES INT32_MAX

size_t adm_label_length(const char *at)
{
    const char *end = at;
    while (adm_is_letter(*end) || adm_is_digit(*end) || *end == '_' || *end == '.' || *end == '$') {
        end++;
    }
    return (size_t)(end - at);
}

/* Also gives the key under which the name is, or belongs. */
static struct adm_label *find(const struct adm_listing *listing, const char *name, size_t length,
                              uint64_t *key)
{
    struct adm_label *label;
    *key = adm_hash_bytes(0, name, length);
    while ((label = adm_hash_map_get(&listing->names, *key).pointer) &&
           (strncmp(label->name, name, length) != 0 || label->name[length] != '\0')) {
        ++*key;
    }
    return label;
}

struct adm_label *adm_listing_label(const struct adm_listing *listing, const char *name,
                                    size_t length)
{
    uint64_t key;
    return find(listing, name, length, &key);
}

const struct adm_section *adm_listing_section(const struct adm_listing *listing, const char *prefix,
                                              const char *owner)
{
    size_t length = strlen(prefix);
    const struct adm_label *label = listing->labels;
    while (label && (!label->section || strncmp(label->name, prefix, length) != 0 ||
                     strcmp(label->name + length, owner) != 0)) {
        label = label->next;
    }
    return label ? label->section : NULL;
}

enum adamem_status adm_listing_intern(struct adm_listing_reader *reader, const char *name,
                                      size_t length, struct adm_label **label)
{
    struct adm_listing *listing = reader->listing;
    uint64_t key;
    *label = find(listing, name, length, &key);
    if (*label) {
        return ADAMEM_OK;
    }
    if (listing->names.count == ADM_LISTING_MAX_LABELS) {
        return adm_listing_fail(reader, "more than %d labels", ADM_LISTING_MAX_LABELS);
    }
    *label = adm_arena_take(&listing->memory, 1, sizeof **label + length + 1);
    if (!*label || !adm_hash_map_set_pointer(&listing->names, key, *label)) {
        return adm_no_memory(reader->error);
    }
    (*label)->name = memcpy(*label + 1, name, length);
    *reader->label_tail = *label;
    reader->label_tail = &(*label)->next;
    return ADAMEM_OK;
}

enum adamem_status adm_listing_describe(struct adm_listing_reader *reader, struct adm_label *label)
{
    if (!label->attributes) {
        label->attributes = adm_arena_take(&reader->listing->memory, 1, sizeof *label->attributes);
    }
    return label->attributes ? ADAMEM_OK : adm_no_memory(reader->error);
}

static enum adamem_status read_name(struct adm_listing_reader *reader, const char *at,
                                    struct adm_label **label)
{
    at = adm_skip_blanks(at);
    return adm_listing_intern(reader, at, adm_label_length(at), label);
}

static enum adamem_status define_label(struct adm_listing_reader *reader, const char *at)
{
    struct adm_label *label;
    ADM_TRY(read_name(reader, at, &label));
    if (!label->section) {
        label->section = reader->section;
        label->offset = reader->section->bytes;
    }
    return ADAMEM_OK;
}

static enum adamem_status start_section(struct adm_listing_reader *reader, const char *at)
{
    static const char *const prefixes[] = {
        [ADM_SECTION_OTHER] = "",
        [ADM_SECTION_CODE] = ".text.",
        [ADM_SECTION_INFO] = ".nv.info",
        [ADM_SECTION_CONSTANT] = ".nv.constant",
        [ADM_SECTION_GLOBAL] = ".nv.global",
        [ADM_SECTION_SHARED] = ".nv.shared",
    };
    struct adm_listing *listing = reader->listing;
    ADM_TRY(adm_listing_end_attribute(reader));
    struct adm_section *section = adm_arena_take(&listing->memory, 1, sizeof *section);
    if (!section) {
        return adm_no_memory(reader->error);
    }
    *section = (struct adm_section){.kind = ADM_SECTION_SHARED,
                                    .first_statement = listing->statements.count,
                                    .next = listing->sections};
    while (!adm_scan_text(at, prefixes[section->kind])) {
        section->kind--;
    }
    listing->sections = reader->section = section;
    reader->source_file = reader->owner = NULL;
    const char *owner = adm_scan_text(at, ".nv.info.");
    if (owner) {
        ADM_TRY(read_name(reader, owner, &reader->owner));
        ADM_TRY(adm_listing_describe(reader, reader->owner));
        reader->owner->attributes->is_described = true;
    }
    return define_label(reader, at);
}

/* From ".target sm_89", or from the EF_CUDA_SM89 of an older header. */
static enum adamem_status read_architecture(struct adm_listing_reader *reader, const char *number)
{
    uint32_t *architecture = &reader->listing->architecture;
    if (!adm_scan_count(number, architecture)) {
        return adm_listing_fail(reader, "expected an architecture such as sm_89");
    }
    if (*architecture < FIRST_ARCHITECTURE || *architecture > LAST_ARCHITECTURE) {
        return adm_listing_fail(reader,
                                "the code is for sm_%u, and only sm_%d to sm_%d can be read; "
                                "compile it with -arch=sm_89",
                                *architecture, FIRST_ARCHITECTURE, LAST_ARCHITECTURE);
    }
    return ADAMEM_OK;
}

/* ".type NAME,@function", ".size NAME,(END - NAME)" and ".other NAME,@"STO_CUDA_ENTRY ..."". */
static enum adamem_status read_property(struct adm_listing_reader *reader, const char *at)
{
    struct adm_label *label;
    ADM_TRY(read_name(reader, at, &label));
    at = adm_scan_text(adm_skip_blanks(at) + strlen(label->name), ",");
    label->is_function |= adm_scan_text(at, "@function") != NULL;
    label->is_variable |= adm_scan_text(at, "@object") != NULL;
    if (at && strstr(at, "STO_CUDA_ENTRY")) {
        label->is_kernel = true;
        return adm_listing_describe(reader, label);
    }
    at = adm_scan_text(at, "(");
    if (at) {
        struct adm_label *end;
        ADM_TRY(read_name(reader, at, &end));
        label->end = end;
    }
    return ADAMEM_OK;
}

static const char *scan_directive(const char *at, const char *name)
{
    return adm_whole_word(adm_scan_text(at, name));
}

static enum adamem_status read_directive(struct adm_listing_reader *reader, const char *at)
{
    const char *rest;
    if ((rest = scan_directive(at, ".target"))) {
        return read_architecture(reader, adm_scan_text(rest, "sm_"));
    }
    if (scan_directive(at, ".headerflags")) {
        return read_architecture(reader, adm_scan_text(strstr(at, "EF_CUDA_SM"), "EF_CUDA_SM"));
    }
    if (reader->listing->architecture == 0) {
        return ADAMEM_OK;
    }
    if ((rest = scan_directive(at, ".section"))) {
        return start_section(reader, rest);
    }
    if ((rest = scan_directive(at, ".type")) || (rest = scan_directive(at, ".size")) ||
        (rest = scan_directive(at, ".other"))) {
        return read_property(reader, rest);
    }
    return reader->section ? adm_listing_read_data(reader, at) : ADAMEM_OK;
}

/* Whether a file is the compiler's own, whose lines mean little to the kernel's author. */
static bool is_toolkit_file(const char *path)
{
    static const char *const marks[] = {"/targets/", "/include/cccl/", "/include/crt/",
                                        "/triton/language/"};
    for (size_t i = 0; i < ADM_COUNT(marks); i++) {
        if (strstr(path, marks[i])) {
            return true;
        }
    }
    const char *toolkit = strstr(path, "/cuda");
    return toolkit && strstr(toolkit, "/include/") == strchr(toolkit + 1, '/') &&
           strchr(toolkit + 1, '/');
}

/* "File "a.cu", line 7", which goes on with "inlined at" if its caller's line is next. */
static enum adamem_status read_source_place(struct adm_listing_reader *reader, const char *path)
{
    const char *end = strchr(path, '"');
    uint32_t line = 0;
    const char *rest = adm_scan_count(adm_scan_text(end, "\", line"), &line);
    if (!rest) {
        return ADAMEM_OK;
    }
    if (!reader->source_is_final) {
        struct adm_label *file;
        ADM_TRY(adm_listing_intern(reader, path, (size_t)(end - path), &file));
        reader->source_file = file;
        reader->source_line = line;
        reader->source_is_final = !is_toolkit_file(file->name);
    }
    reader->source_is_final &= adm_scan_text(rest, "inlined at") != NULL;
    return ADAMEM_OK;
}

static enum adamem_status read_comment(struct adm_listing_reader *reader, const char *at)
{
    const char *rest = adm_scan_text(at, "//## File \"");
    if (rest) {
        return read_source_place(reader, rest);
    }
    rest = adm_scan_text(at, "//----- nvinfo : EIATTR_");
    if (rest && reader->section && reader->section->kind == ADM_SECTION_INFO) {
        ADM_TRY(adm_listing_end_attribute(reader));
        struct adm_text name = adm_text_over(reader->attribute, sizeof reader->attribute);
        adm_text_add_bytes(&name, rest, adm_label_length(rest));
    }
    return ADAMEM_OK;
}

/* A number in a C comment: an offset, or a word of an instruction's encoding. */
static const char *scan_commented(const char *at, uint64_t *value)
{
    return adm_scan_text(adm_scan_hex(adm_scan_text(at, "/*"), value), "*/");
}

static enum adamem_status read_instruction(struct adm_listing_reader *reader, const char *at,
                                           uint64_t offset)
{
    struct adm_listing *listing = reader->listing;
    const char *end = strchr(at, ';');
    if (!end) {
        return adm_listing_fail(reader, "the instruction has no ';': the listing is cut off");
    }
    if (offset != reader->section->bytes) {
        return adm_listing_fail(reader, "expected the instruction at 0x%04x: lines are missing",
                                (unsigned)reader->section->bytes);
    }
    if (listing->statements.count == ADM_LISTING_MAX_INSTRUCTIONS) {
        return adm_listing_fail(reader, "more than %d instructions", ADM_LISTING_MAX_INSTRUCTIONS);
    }
    struct adm_statement statement = {.text = listing->text.length,
                                      .source_file = reader->source_file,
                                      .source_line = reader->source_line,
                                      .line = (uint32_t)reader->stream->line};
    statement.has_encoding = scan_commented(end + 1, &statement.encoding[0]) != NULL;
    reader->awaits_encoding = statement.has_encoding;
    reader->source_is_final = false;
    reader->section->bytes += ADM_INSTRUCTION_BYTES;
    adm_text_add_bytes(&listing->text, at, adm_trimmed_length(at, (size_t)(end - at)));
    adm_text_add_bytes(&listing->text, "", 1);
    bool has_memory = !listing->text.failed && adm_array_add(&listing->statements, statement);
    return has_memory ? ADAMEM_OK : adm_no_memory(reader->error);
}

static enum adamem_status read_line(struct adm_listing_reader *reader, const char *at)
{
    struct adm_listing *listing = reader->listing;
    uint64_t number = 0;
    const char *rest = adm_skip_blanks(scan_commented(at, &number));
    if (reader->awaits_encoding) {
        reader->awaits_encoding = false;
        listing->statements.items[listing->statements.count - 1].encoding[1] = number;
        return rest ? ADAMEM_OK
                    : adm_listing_fail(reader, "expected the second word of the instruction above: "
                                               "the listing is cut off");
    }
    if (adm_scan_text(at, "//")) {
        return read_comment(reader, at);
    }
    if (adm_scan_text(at, "code for sm_")) {
        return adm_listing_fail(reader, "this is cuobjdump's output, which lacks the parameters; "
                                        "list the cubin with 'nvdisasm -hex -gi'");
    }
    at = rest ? rest : at;
    if (reader->section && at[adm_label_length(at)] == ':') {
        return define_label(reader, at);
    }
    if (*at == '.') {
        return read_directive(reader, at);
    }
    bool is_code = reader->section && reader->section->kind == ADM_SECTION_CODE;
    return is_code && rest ? read_instruction(reader, at, number) : ADAMEM_OK;
}

/* Attributes come first and name every function, and each function says where it ends. */
static enum adamem_status check_whole(struct adm_listing_reader *reader)
{
    const struct adm_listing *listing = reader->listing;
    if (listing->architecture == 0) {
        return adm_fail(reader->error, ADAMEM_INVALID,
                        "%s: no line names an architecture, so this is not what nvdisasm prints",
                        listing->name);
    }
    for (const struct adm_label *label = listing->labels; label; label = label->next) {
        bool is_due = label->is_kernel || (label->attributes && label->attributes->is_described);
        if (is_due && (adm_label_bytes(label) == 0 || label->section == NULL ||
                       label->section->kind != ADM_SECTION_CODE)) {
            return adm_listing_fail(reader, "the listing is cut off before the end of '%.200s'",
                                    label->name);
        }
    }
    if (reader->awaits_encoding || listing->statements.count == 0) {
        return adm_listing_fail(reader, "the listing is cut off, or holds no kernel");
    }
    return ADAMEM_OK;
}

static enum adamem_status read_lines(struct adm_listing_reader *reader)
{
    struct adm_text_line line;
    enum adamem_status status;
    while ((status = adm_stream_line(reader->stream, &line, reader->error)) == ADAMEM_OK) {
        if (reader->stream->line > MAX_LINES) {
            return adm_listing_fail(reader, "more than %d lines", MAX_LINES);
        }
        const char *at = adm_skip_blanks(line.text);
        ADM_TRY(*at ? read_line(reader, at) : ADAMEM_OK);
    }
    ADM_TRY(status == ADAMEM_END ? adm_listing_end_attribute(reader) : status);
    ADM_TRY(check_whole(reader));
    return adm_listing_link(reader);
}

enum adamem_status adm_listing_read(struct adm_listing *listing, struct adm_stream *stream,
                                    struct adamem_error *error)
{
    struct adm_listing_reader reader = {
        .listing = listing, .stream = stream, .error = error, .label_tail = &listing->labels};
    enum adamem_status status = read_lines(&reader);
    free(reader.relocations.items);
    return status;
}

void adm_listing_free(struct adm_listing *listing)
{
    for (struct adm_section *section = listing->sections; section; section = section->next) {
        free(section->data.items);
    }
    for (struct adm_label *label = listing->labels; label; label = label->next) {
        free(label->attributes ? label->attributes->parameters.items : NULL);
    }
    free(listing->statements.items);
    free(listing->text.data);
    adm_hash_map_free(&listing->names);
    adm_arena_free(&listing->memory);
}
