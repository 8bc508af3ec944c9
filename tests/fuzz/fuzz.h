/* What every fuzz target shares. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

#ifdef FUZZ_REPLAY
/* All targets are then linked into tests/unit/fuzz_seeds.c, so each keeps this name to itself. */
#include "replay.h"

static fuzz_target LLVMFuzzerTestOneInput;

static void __attribute__((constructor)) enrol(void)
{
	replay_enrol(__BASE_FILE__, LLVMFuzzerTestOneInput);
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
#endif

/* assert() that NDEBUG cannot turn off. */
#define require(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))

static inline void __attribute__((noreturn)) broken(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
	abort();
}

/* The input up to its first NUL, in a block so tight that reading past it is caught. */
static inline char *tight_text(const uint8_t *data, size_t size)
{
	return xstrndup((const char *)data, size);
}
