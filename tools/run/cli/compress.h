/* Compresses a file if its name ends in .gz, .xz or .zst. */
#ifndef RUN_COMPRESS_H
#define RUN_COMPRESS_H

#include "tool.h"

/*
 * Each block becomes a whole gzip member, xz stream or zstd frame. Their readers all take one after
 * another as a single file. Write errors stay in the stream.
 */
typedef void block_writer(FILE *stream, const char *text, size_t bytes);

/* NULL after a message, if the name asks for a compression that this build lacks. */
block_writer *writer_for(const char *path);

#endif
