/* The data of a listing: constants, variables' initial values, and the kernels' attributes. */
#include "input/sass/listing/reader.h"

#include "support/scan.h"

#define SECTION_ALIGNMENT (UINT64_C(2) << 20)
#define MAX_SECTION_BYTES (ADM_LISTING_SPAN_BYTES / 4)
/* An attribute starts with its format, its number and its length. */
#define ATTRIBUTE_HEADER_BYTES 4

static enum adamem_status append(struct adm_listing_reader *reader, uint64_t value, uint32_t bytes)
{
    struct adm_section *section = reader->section;
    uint64_t total = section->bytes + bytes;
    reader->data_bytes += total - section->data.count;
    if (reader->data_bytes > ADM_LISTING_MAX_DATA_BYTES) {
        return adm_listing_fail(reader, "more than %d MiB of data",
                                ADM_LISTING_MAX_DATA_BYTES >> 20);
    }
    if (!adm_array_reserve(&section->data, (size_t)total)) {
        return adm_no_memory(reader->error);
    }
    memset(section->data.items + section->data.count, 0, (size_t)total - section->data.count);
    adm_put_little_endian(section->data.items + section->bytes, bytes, value);
    section->bytes = section->data.count = (size_t)total;
    return ADAMEM_OK;
}

/* A label with an optional addend, inside any wrapper: "x", "index@(x)", "f@G64((x + 0x8))". */
static enum adamem_status read_reference(struct adm_listing_reader *reader, const char *at,
                                         uint32_t bytes)
{
    for (const char *bracket; (bracket = strchr(at, '('));) {
        at = bracket + 1;
    }
    struct adm_label *label;
    ADM_TRY(adm_listing_intern(reader, at, adm_label_length(at), &label));
    uint64_t addend = 0;
    (void)adm_scan_integer(adm_scan_text(at + strlen(label->name), "+"), &addend);
    struct adm_relocation relocation = {reader->section, reader->section->bytes, bytes, label};
    if (reader->section->kind == ADM_SECTION_INFO) {
        /* The header's length is a difference of labels too. */
        reader->subject = relocation.offset == ATTRIBUTE_HEADER_BYTES ? label : reader->subject;
    } else if (!adm_array_add(&reader->relocations, relocation)) {
        return adm_no_memory(reader->error);
    }
    return append(reader, addend, bytes);
}

static enum adamem_status read_values(struct adm_listing_reader *reader, const char *at,
                                      uint32_t bytes)
{
    at = adm_skip_blanks(at);
    if (!adm_is_digit(*at)) {
        return read_reference(reader, at, bytes);
    }
    for (; at; at = adm_scan_text(at, ",")) {
        uint64_t value;
        at = adm_scan_integer(at, &value);
        if (!at) {
            return adm_listing_fail(reader, "expected a number: the listing may be cut off");
        }
        ADM_TRY(append(reader, value, bytes));
    }
    return ADAMEM_OK;
}

enum adamem_status adm_listing_read_data(struct adm_listing_reader *reader, const char *at)
{
    static const char *const directives[] = {".byte", ".short", ".word", ".dword"};
    struct adm_section *section = reader->section;
    if (section->kind == ADM_SECTION_OTHER || section->kind == ADM_SECTION_CODE) {
        return ADAMEM_OK;
    }
    for (uint32_t i = 0; i < ADM_COUNT(directives); i++) {
        const char *values = adm_whole_word(adm_scan_text(at, directives[i]));
        if (values) {
            return read_values(reader, values, 1U << i);
        }
    }
    uint64_t count = 0;
    if (adm_scan_integer(adm_scan_text(at, ".align"), &count) && count != 0 &&
        section->kind != ADM_SECTION_INFO) {
        count = (count - section->bytes % count) % count;
    } else if (!adm_scan_integer(adm_scan_text(at, ".zero"), &count)) {
        return ADAMEM_OK;
    }
    if (count > MAX_SECTION_BYTES || section->bytes + count > MAX_SECTION_BYTES) {
        return adm_listing_fail(reader, "a section of more than %u GiB",
                                (unsigned)(MAX_SECTION_BYTES >> 30));
    }
    section->bytes += count;
    return ADAMEM_OK;
}

/* A field of the attribute that has just been read, by its offset after the header. */
static uint32_t field(const struct adm_listing_reader *reader, size_t offset, size_t bytes)
{
    const struct adm_section *section = reader->section;
    offset += ATTRIBUTE_HEADER_BYTES;
    return offset + bytes > section->data.count
               ? 0
               : (uint32_t)adm_little_endian(section->data.items + offset, bytes);
}

static enum adamem_status add_parameter(struct adm_listing_reader *reader, uint32_t bytes)
{
    struct adm_attributes *attributes = reader->owner->attributes;
    uint32_t ordinal = field(reader, 4, 2);
    if (ordinal >= ADM_LISTING_MAX_PARAMETERS) {
        return adm_listing_fail(reader, "more than %d parameters", ADM_LISTING_MAX_PARAMETERS);
    }
    while (attributes->parameters.count <= ordinal) {
        if (!adm_array_add(&attributes->parameters, (struct adm_parameter_place){0})) {
            return adm_no_memory(reader->error);
        }
    }
    attributes->parameters.items[ordinal] =
        (struct adm_parameter_place){field(reader, 6, 2), bytes};
    return ADAMEM_OK;
}

static enum adamem_status note_own_attribute(struct adm_listing_reader *reader, const char *name)
{
    struct adm_attributes *attributes = reader->owner->attributes;
    uint64_t threads = (uint64_t)field(reader, 0, 2) * field(reader, 4, 2) * field(reader, 8, 2);
    if (strcmp(name, "KPARAM_INFO") == 0) {
        return add_parameter(reader, field(reader, 8, 4) >> 18);
    }
    if (strcmp(name, "KPARAM_INFO_V2") == 0) {
        return add_parameter(reader, field(reader, 8, 2));
    }
    if (strcmp(name, "PARAM_CBANK") == 0) {
        attributes->parameter_base = field(reader, 4, 2);
    } else if (strcmp(name, "MAX_THREADS") == 0) {
        attributes->max_threads = threads;
    } else if (strcmp(name, "REQNTID") == 0) {
        attributes->required_threads = threads;
    } else if (strcmp(name, "RESERVED_SMEM_USED") == 0) {
        attributes->uses_reserved_shared = true;
    }
    return ADAMEM_OK;
}

static enum adamem_status note_subject_attribute(struct adm_listing_reader *reader,
                                                 const char *name)
{
    ADM_TRY(adm_listing_describe(reader, reader->subject));
    struct adm_attributes *attributes = reader->subject->attributes;
    uint32_t value = field(reader, 4, 4);
    if (strcmp(name, "REGCOUNT") == 0) {
        attributes->registers = value;
    } else if (strcmp(name, "FRAME_SIZE") == 0 || strcmp(name, "MIN_STACK_SIZE") == 0) {
        /* All ones says that recursion leaves the size open. */
        value = value == UINT32_MAX ? 0 : value;
        attributes->stack_bytes = (uint32_t)adm_max(attributes->stack_bytes, value);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_listing_end_attribute(struct adm_listing_reader *reader)
{
    struct adm_section *section = reader->section;
    if (!section || section->kind != ADM_SECTION_INFO) {
        return ADAMEM_OK;
    }
    if (reader->owner) {
        ADM_TRY(note_own_attribute(reader, reader->attribute));
    } else if (reader->subject) {
        ADM_TRY(note_subject_attribute(reader, reader->attribute));
    }
    reader->attribute[0] = '\0';
    reader->subject = NULL;
    section->bytes = section->data.count = 0;
    return ADAMEM_OK;
}

enum adamem_status adm_listing_link(struct adm_listing_reader *reader)
{
    struct adm_listing *listing = reader->listing;
    uint64_t next = listing->address;
    for (struct adm_section *section = listing->sections; section; section = section->next) {
        if (section->kind == ADM_SECTION_GLOBAL) {
            section->address = next;
            next += (section->bytes / SECTION_ALIGNMENT + 1) * SECTION_ALIGNMENT;
        }
    }
    for (struct adm_label *label = listing->labels; label; label = label->next) {
        if (!label->section) {
            label->external_address = next++;
        }
    }
    if (next - listing->address > ADM_LISTING_SPAN_BYTES) {
        return adm_listing_fail(reader, "more than %u GiB of variables",
                                (unsigned)(ADM_LISTING_SPAN_BYTES >> 30));
    }
    for (size_t i = 0; i < reader->relocations.count; i++) {
        const struct adm_relocation *relocation = &reader->relocations.items[i];
        uint8_t *data = relocation->section->data.items + relocation->offset;
        uint64_t addend = adm_little_endian(data, relocation->bytes);
        adm_put_little_endian(data, relocation->bytes, adm_label_value(relocation->label) + addend);
    }
    return ADAMEM_OK;
}
