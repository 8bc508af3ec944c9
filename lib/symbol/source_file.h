/*
 * The text of source files. Their paths come from a bundle or from a program's DWARF, and either
 * may be a stranger's. So only what is named like source code is ever read, links resolved.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "base/strv.h"

struct source_search {
	const struct strv *folders; /* in which any tail of the path is tried; or NULL */
	bool tries_path_itself;     /* only for a path out of a file on this machine */
};

/* Starts as `{}`. */
struct source_file {
	char *path; /* where it was found */
	time_t modified;
	struct strv lines; /* with blanks for tabs */
};

int source_file_read(struct source_file *source, const char *path,
		     const struct source_search *search, struct error *err);
void source_file_free(struct source_file *source);
