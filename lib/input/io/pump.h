/*
 * Decompression on a second thread, a few chunks ahead of the parser. The reader gets the same
 * chunks and the same failure as it would from the codec, so threads change no result.
 */
#ifndef ADM_PUMP_H
#define ADM_PUMP_H

#include "input/io/codec.h"

#define ADM_CHUNK_BYTES 65536

struct adm_pump;

/* The codec and its file are the pump's until it stops. NULL if no thread can be had. */
struct adm_pump *adm_pump_start(struct adm_codec *codec, struct adm_file *file);
void adm_pump_stop(struct adm_pump *pump);

/*
 * As adm_codec_read() of ADM_CHUNK_BYTES; not to be called after a short chunk or a failure.
 * `offset` gets what adm_codec_offset() was after the chunk.
 */
enum adamem_status adm_pump_read(struct adm_pump *pump, void *buffer, size_t *got, uint64_t *offset,
                                 struct adamem_error *error);

#endif
