#ifndef TESTS_GENERATOR_GENERATE_H
#define TESTS_GENERATOR_GENERATE_H

#include "tests/generator/interpret.h"

/* The seed's program, which has one right result, and that result. A portable one assumes only a subgroup
 * size of 8 beyond what Vulkan defines. */
program *generate(uint64_t seed, bool portable, outcome *expected);

#endif
