#include "workflow/offers.h"

#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "collect/steps.h"
#include "recipe/source.h"
#include "system/sysroot.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" TEXT_DIGITS "_-+.,/"

enum {
	LONGEST_DESCRIPTION = 200
};

/* Anyone can name a process, and the shell puts a word on the line unquoted. */
void offers_add(struct offers *offers, const char *word, const char *description)
{
	cleanup_free char *shown = text_one_line(description ?: "", LONGEST_DESCRIPTION);

	if (text_after(word, offers->typed) && text_only(word, PLAIN_CHARACTERS))
		strbuf_addf(&offers->text, "%s%s%s\n", word, *shown ? "\t" : "", shown);
}

void offers_leave_to_shell(struct offers *offers, const char *kind)
{
	strbuf_addf(&offers->text, ":%s\n", kind);
}

static void add_to_list(struct offers *offers, const char *item, const char *description)
{
	const char *comma = strrchr(offers->typed, ',');
	cleanup_free char *word = xasprintf("%.*s%s", comma ? (int)(comma + 1 - offers->typed) : 0,
					    offers->typed, item);

	offers_add(offers, word, description);
}

void offers_add_recipes(struct offers *offers)
{
	cleanup_strv struct strv names = {};

	source_builtin_names(&names);
	strv_foreach(name, &names)
		offers_add(offers, name, NULL);
}

void offers_add_shown(struct offers *offers)
{
	offers_add_recipes(offers);
	for (const char *const *name = WORDS(RECIPE_TOOLS, "rules", "redact", "lang/zh"); *name;
	     name++)
		offers_add(offers, *name, NULL);
}

void offers_add_steps(struct offers *offers, const char *name)
{
	cleanup_recipe struct recipe *recipe = recipe_load(
		&(struct recipe_request){ .name = name ?: "default", .builtins = builtin_steps },
		NULL);

	for (size_t i = 0; recipe && i < recipe->count; i++)
		add_to_list(offers, recipe->steps[i].id,
			    yaml_get_text(recipe->steps[i].node, "description"));
}

void offers_add_processes(struct offers *offers, bool by_name)
{
	cleanup_strv struct strv entries = {}, names = {};
	uint64_t pid;

	folder_names("/proc", &entries);
	strv_foreach(entry, &entries) {
		if (!text_to_u64(entry, &pid) || (pid_t)pid == getpid())
			continue;

		cleanup_free char *name = sysroot_text("", "/proc/%s/comm", entry);

		if (name && by_name)
			strv_add_unique(&names, text_trim(name));
		else if (name)
			add_to_list(offers, entry, text_trim(name));
	}
	strv_foreach(name, &names)
		offers_add(offers, name, NULL);
}

void offers_free(struct offers *offers)
{
	strbuf_free(&offers->text);
}
