/* An input's bytes after decompression. The first bytes of the file choose gzip, xz, zstd or none.
 */
#ifndef ADM_CODEC_H
#define ADM_CODEC_H

#include "input/io/file.h"

struct adm_codec;

/* `file` must outlive the codec. */
enum adamem_status adm_codec_open(struct adm_file *file, struct adm_codec **codec,
                                  struct adamem_error *error);
void adm_codec_close(struct adm_codec *codec);
bool adm_codec_is_compressed(const struct adm_codec *codec);
/* How many bytes of the file it has used. */
uint64_t adm_codec_offset(const struct adm_codec *codec);

/*
 * Gives fewer than `wanted` only at the end or with a failure. With a failure, `got` counts the
 * bytes that can still be trusted.
 */
enum adamem_status adm_codec_read(struct adm_codec *codec, void *buffer, size_t wanted, size_t *got,
                                  struct adamem_error *error);

#endif
