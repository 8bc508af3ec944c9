/* What a shell may complete a word with: a line for each, with a tab before any description. */
#pragma once

#include "base/strbuf.h"

struct offers {
	const char *typed; /* only what starts with this is added */
	struct strbuf text;
};

void offers_add(struct offers *offers, const char *word, const char *description);
/* `kind` is files, folders or commands. */
void offers_leave_to_shell(struct offers *offers, const char *kind);
void offers_add_recipes(struct offers *offers);
/* Those, and what else `recipe show` prints. */
void offers_add_shown(struct offers *offers);
/* Of that recipe, or for NULL of the default one. They continue a list with commas. */
void offers_add_steps(struct offers *offers, const char *recipe);
/* Their PIDs, or their names. */
void offers_add_processes(struct offers *offers, bool by_name);
void offers_free(struct offers *offers);
