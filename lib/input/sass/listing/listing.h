/*
 * What nvdisasm prints for a cubin: sections of code and data, their labels, and what the driver
 * needs to know about each kernel. Instructions stay text until their kernel is launched, as a
 * library's listing may hold thousands of kernels.
 */
#ifndef ADM_SASS_LISTING_H
#define ADM_SASS_LISTING_H

#include "input/io/stream.h"
#include "input/sass/compute/numbers.h"
#include "support/arena.h"
#include "support/array.h"
#include "support/hash_map.h"
#include "support/text.h"

#define ADM_INSTRUCTION_BYTES 16
#define ADM_CONSTANT_BANK_BYTES (1 << 16)
#define ADM_LISTING_MAX_INSTRUCTIONS (1 << 23)
#define ADM_LISTING_MAX_LABELS (1 << 22)
#define ADM_LISTING_MAX_DATA_BYTES (1 << 28) /* of initial values */
#define ADM_LISTING_MAX_PARAMETERS 4096
/* The addresses that each listing gets for its __device__ variables. */
#define ADM_LISTING_SPAN_BYTES (UINT64_C(1) << 36)

enum adm_section_kind {
    ADM_SECTION_OTHER,
    ADM_SECTION_CODE,
    ADM_SECTION_INFO,
    ADM_SECTION_CONSTANT,
    ADM_SECTION_GLOBAL,
    ADM_SECTION_SHARED
};

struct adm_section {
    enum adm_section_kind kind;
    uint64_t bytes;
    ADM_ARRAY(uint8_t) data; /* zeros follow it, up to `bytes` */
    uint64_t address;        /* of a global section; 0 for the others */
    size_t first_statement;  /* of code */
    struct adm_section *next;
};

struct adm_parameter_place {
    uint32_t offset; /* from the first parameter */
    uint32_t bytes;
};

/* A function's attributes, from the .nv.info sections. */
struct adm_attributes {
    uint32_t registers;
    uint32_t stack_bytes;
    uint32_t parameter_base; /* in constant bank 0 */
    ADM_ARRAY(struct adm_parameter_place) parameters;
    uint64_t max_threads;      /* __launch_bounds__, or 0 */
    uint64_t required_threads; /* Triton's num_warps, or 0 */
    bool uses_reserved_shared; /* as cooperative groups do */
    bool is_described;         /* it has a section of attributes of its own */
};

/* Any name in the listing: a label, a function, a variable, a section or a source file. */
struct adm_label {
    const char *name;
    struct adm_section *section; /* NULL if the listing does not define it */
    uint64_t offset;
    const struct adm_label *end; /* where `.size` says that it ends */
    bool is_kernel;
    bool is_function;
    bool is_variable;
    uint64_t external_address; /* of a function that the driver supplies, such as vprintf */
    struct adm_attributes *attributes;
    struct adm_label *next;
};

/* One instruction. */
struct adm_statement {
    size_t text; /* where it is in the listing's `text`, without its semicolon */
    const struct adm_label *source_file; /* NULL without -lineinfo */
    uint32_t source_line;
    uint32_t line; /* in the listing */
    bool has_encoding;
    uint64_t encoding[2];
};

struct adm_listing {
    const char *name;
    uint32_t architecture; /* 89 for sm_89 */
    uint64_t address;      /* of its span */
    struct adm_section *sections;
    struct adm_label *labels; /* in order of their first mention */
    ADM_ARRAY(struct adm_statement) statements;
    struct adm_text text;
    struct adm_hash_map names;
    struct adm_arena memory;
};

/* Fills a listing that is zero but for `name` and `address`. Free it also after a failure. */
enum adamem_status adm_listing_read(struct adm_listing *listing, struct adm_stream *stream,
                                    struct adamem_error *error);
void adm_listing_free(struct adm_listing *listing);

/* These give NULL for a name that the listing never mentions. */
struct adm_label *adm_listing_label(const struct adm_listing *listing, const char *name,
                                    size_t length);
/* The section whose name is `prefix` and `owner` joined. */
const struct adm_section *adm_listing_section(const struct adm_listing *listing, const char *prefix,
                                              const char *owner);

/* The length of the name that starts here. */
size_t adm_label_length(const char *at);

/* What a label stands for: a variable's address, or an offset in its section. */
static inline uint64_t adm_label_value(const struct adm_label *label)
{
    return label->section ? label->section->address + label->offset : label->external_address;
}

static inline uint64_t adm_label_bytes(const struct adm_label *label)
{
    const struct adm_label *end = label->end;
    bool is_known = end && end->section == label->section && end->offset > label->offset;
    return is_known ? end->offset - label->offset : 0;
}

#endif
