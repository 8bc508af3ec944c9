/* The scripts of runtime/shell/ ask here what may come next, so they are never out of date. */
#include "base/embedded.h"
#include "base/text.h"
#include "command.h"
#include "workflow/offers.h"

static const char *const shells[] = { "bash", "zsh", NULL };

static const struct option_spec completion_options[] = {
	{ "offer", 0, NULL, "for the scripts: what may complete the last word after --", false },
	{},
};

/* A command line as far as the word that is being typed. */
struct line {
	const struct subcommand *subcommand; /* NULL before the first word */
	const struct option_spec *awaits;    /* the option whose value comes next */
	const char *recipe, *action;
	char *const *command; /* the words after `--`, or NULL */
};

static const struct option_spec *option_typed(const struct option_list *options, const char *word)
{
	array_foreach(spec, options->specs, options->count)
		if (streq(text_after(word, "--"), spec->name) ||
		    (spec->letter && streq(word, (char[]){ '-', spec->letter, '\0' })))
			return spec;
	return NULL;
}

static void read_words(struct line *line, const struct option_list *options, char *const *words)
{
	for (; words[1] && !line->command; words++) {
		const struct option_spec *spec =
			line->awaits ? NULL : option_typed(options, *words);

		if (line->awaits && streq(line->awaits->name, "recipe"))
			line->recipe = *words;
		else if (!line->awaits && streq(*words, "--"))
			line->command = words + 1;
		else if (!line->awaits && **words != '-')
			line->action = line->action ?: *words;
		line->awaits = spec && spec->value ? spec : NULL;
	}
}

/* The help of such an option is the list of its values: "auto (default), always or never". */
static void offer_choices(struct offers *offers, const char *help)
{
	for (const char *at = help; *at; at += strspn(at, ", ")) {
		cleanup_free char *word = xstrndup(at, strcspn(at, ", "));

		if (*at == '(')
			at += strcspn(at, ")");
		else if (!streq(word, "or"))
			offers_add(offers, word, NULL);
		at += strcspn(at, ", ");
	}
}

static void offer_value(struct offers *offers, const struct line *line)
{
	const char *value = line->awaits->value;
	cleanup_strv struct strv choices = {}, paths = {};

	strv_add_all(&choices, "FORMAT", "LANG", "MODE", "ROUTE");
	strv_add_all(&paths, "FILE", "PATH", "BUNDLE", "RECIPE", "INVENTORY", "DEV", "NAME=VALUE");
	if (strv_contains(&choices, value))
		offer_choices(offers, line->awaits->help);
	else if (streq(value, "RECIPE"))
		offers_add_recipes(offers);
	else if (streq(value, "IDS"))
		offers_add_steps(offers, line->recipe);
	else if (streq(line->awaits->name, "pid") || streq(line->awaits->name, "name"))
		offers_add_processes(offers, streq(line->awaits->name, "name"));
	else if (streq(value, "DIR") || streq(value, "FOLDER"))
		offers_leave_to_shell(offers, "folders");
	if (strv_contains(&paths, value))
		offers_leave_to_shell(offers, "files");
}

static void offer_commands(struct offers *offers, const struct subcommand *const *table)
{
	for (; *table; table++)
		offers_add(offers, subcommand_word(*table), (*table)->summary);
}

static void offer_arguments(struct offers *offers, struct line *line, char *const *words)
{
	CLEANUP(option_list_free) struct option_list options = subcommand_options(line->subcommand);
	const char *const *actions = line->subcommand->actions;
	bool takes_files = strstr(line->subcommand->synopsis, "TARBALL") ||
			   line->subcommand == &compare_subcommand ||
			   line->subcommand == &recipe_subcommand;

	read_words(line, &options, words);
	if (line->subcommand == &manual_subcommand && !line->awaits && !line->action &&
	    *offers->typed != '-') {
		offer_commands(offers, subcommands);
	} else if (line->command) {
		offers_leave_to_shell(offers, line->command[1] || strchr(offers->typed, '/')
						      ? "files"
						      : "commands");
	} else if (line->awaits) {
		offer_value(offers, line);
	} else if (*offers->typed != '-' && actions && !line->action) {
		for (; *actions; actions++)
			offers_add(offers, *actions, NULL);
	} else if (*offers->typed != '-' && takes_files) {
		if (streq(line->action, "show"))
			offers_add_shown(offers);
		offers_leave_to_shell(offers, "files");
	} else {
		array_foreach(spec, options.specs, options.count) {
			cleanup_free char *word = xasprintf("--%s", spec->name);

			offers_add(offers, word, spec->help);
		}
	}
}

static void offer(struct offers *offers, char *const *words)
{
	const struct subcommand *const *table = subcommands;
	struct line line = {};

	for (; table && words[1]; words++) {
		if (!(line.subcommand = subcommand_named(table, *words)))
			return;
		table = line.subcommand->parts;
	}
	if (!table)
		offer_arguments(offers, &line, words);
	else
		offer_commands(offers, table);
}

static int completion(const struct arguments *arguments, struct error *err)
{
	const struct strv *words = &arguments->operands;
	CLEANUP(offers_free) struct offers offers = {};

	if (arguments_have(arguments, "offer") && words->count) {
		offers.typed = words->items[words->count - 1];
		offer(&offers, words->items);
	} else if (words->count == 1 &&
		   (streq(*words->items, "bash") || streq(*words->items, "zsh"))) {
		cleanup_free char *script = xasprintf("kcollect.%s", *words->items);

		embedded_unpack(embedded_runtimes, script, &offers.text);
	} else {
		error_set(err, "completion takes the name of a shell: bash or zsh");
		return EXIT_USAGE;
	}
	return print_result(strbuf_text(&offers.text), err);
}

const struct subcommand completion_subcommand = {
	.name = "completion",
	.synopsis = "bash|zsh",
	.summary = "Print the completion script for a shell",
	.epilogue = "The packages install both. Where there is only the binary:\n\n"
		    "  source <(./kcollect completion bash)\n",
	.options = (const struct option_spec *const[]){ completion_options, NULL },
	.actions = shells,
	.run = completion,
};
