/* How the fuzz targets are run without libFuzzer, by tests/unit/fuzz_seeds.c. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int fuzz_target(const uint8_t *data, size_t size);

/* Each target calls this before main(), with the name of its file. */
void replay_enrol(const char *source, fuzz_target *target);
