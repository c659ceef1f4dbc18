/* A buffer's cells as the bytes that the shader sees, by the std430 and the scalar layout rules. */
#ifndef TESTS_GENERATOR_BUFFERS_H
#define TESTS_GENERATOR_BUFFERS_H

#include "tests/generator/program.h"

/* What lies between fields, and around a buffer. No shader may change it. */
enum { PADDING_BYTE = 0xa5 };

size_t buffer_size(const memory *m);
size_t buffer_alignment(const memory *m);
/* Where the second part starts. */
size_t part_size(const memory *m);
void pack_buffer(const memory *m, const number *cells, uint8_t *bytes);
/* Whether the bytes hold these cells; if not, says where. Zeros of either sign are equal. */
bool buffer_holds(const memory *m, const number *cells, const uint8_t *bytes, char *why, size_t why_size);

#endif
