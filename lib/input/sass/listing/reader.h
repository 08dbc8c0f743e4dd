/* What the files that read a listing share. */
#ifndef ADM_SASS_LISTING_READER_H
#define ADM_SASS_LISTING_READER_H

#include "input/sass/listing/listing.h"

/* A place in a section that holds a label's value, which may only be defined further down. */
struct adm_relocation {
    struct adm_section *section;
    uint64_t offset;
    uint32_t bytes;
    const struct adm_label *label;
};

struct adm_listing_reader {
    struct adm_listing *listing;
    struct adm_stream *stream;
    struct adamem_error *error;
    struct adm_section *section;
    struct adm_label **label_tail;
    uint64_t data_bytes;
    ADM_ARRAY(struct adm_relocation) relocations;

    /* In code. */
    const struct adm_label *source_file;
    uint32_t source_line;
    bool source_is_final; /* the rest of this chain of inlined calls does not replace it */
    bool awaits_encoding; /* the last instruction's second word has yet to come */

    /* In a .nv.info section, whose data is the attribute that is being read. */
    struct adm_label *owner;   /* the function that the section is about, or NULL */
    struct adm_label *subject; /* the one that the attribute names, or NULL */
    char attribute[32];
};

#define adm_listing_fail(reader, ...)                                                              \
    adm_stream_fail((reader)->stream, (reader)->error, __VA_ARGS__)

/* Finds a name, or adds it. */
enum adamem_status adm_listing_intern(struct adm_listing_reader *reader, const char *name,
                                      size_t length, struct adm_label **label);
/* Gives a function its attributes, if it has none yet. */
enum adamem_status adm_listing_describe(struct adm_listing_reader *reader, struct adm_label *label);

/* data.c. Reads a directive such as .word; other directives are left alone. */
enum adamem_status adm_listing_read_data(struct adm_listing_reader *reader, const char *at);
/* Takes note of the attribute that has just ended, if there is one. */
enum adamem_status adm_listing_end_attribute(struct adm_listing_reader *reader);
/* Places the variables, and fills in the values of labels. */
enum adamem_status adm_listing_link(struct adm_listing_reader *reader);

#endif
