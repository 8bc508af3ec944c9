/*
 * A mutator for long, structured texts. Changing bytes at random nearly always breaks their syntax,
 * and so tests only the first check. This mostly puts an awkward value in a number's or string's
 * place.
 */
#pragma once

#include <ctype.h>

#include "fuzz.h"

#ifndef FUZZ_REPLAY
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static bool starts_value(const uint8_t *data, size_t at)
{
	if (!at || !strchr(":,[ \t\n", data[at - 1]))
		return false;
	return data[at] == '"' || isdigit(data[at]);
}

static size_t replace_value(uint8_t *data, size_t size, size_t most, unsigned *seed)
{
	/* clang-format off */
	static const char *const numbers[] = {
		"0", "1", "-1", "0.5", "8192", "2147483647", "4294967295", "999999999999999999",
		"9223372036854775807", "-9223372036854775808", "18446744073709551615", "1e308",
		"-1e308", "1e-320", "1e999", "null", "\"\"", "[]", "{}",
	};
	/* clang-format on */
	static const char *const texts[] = { "\"\"", "\"a\"", "\"\\u001b[2J\"", "\"%s%n\"",
					     "\"0-9\"" };
	size_t start = (size_t)rand_r(seed) % size;

	while (start < size && !starts_value(data, start))
		start++;
	if (start == size)
		return size;

	bool is_text = data[start] == '"';
	size_t end = start + 1;

	while (end < size && (is_text ? data[end] != '"' : isdigit(data[end]) || data[end] == '.'))
		end++;
	end += is_text && end < size;

	bool is_key = end < size && data[end] == ':';
	const char *value = is_text && (is_key || rand_r(seed) % 2)
				    ? texts[(size_t)rand_r(seed) % ARRAY_SIZE(texts)]
				    : numbers[(size_t)rand_r(seed) % ARRAY_SIZE(numbers)];
	size_t length = strlen(value);

	if (size - (end - start) + length > most)
		return size;
	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, value, length); // NOLINT(bugprone-not-null-terminated-result): bytes
	return size - (end - start) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
	if (!size || rand_r(&seed) % 4 == 0)
		return LLVMFuzzerMutate(data, size, most);
	for (int count = 1 << rand_r(&seed) % 5; count; count--)
		size = replace_value(data, size, most, &seed);
	return size;
}
#endif
