#include "base/units.h"
#include "language_options.h"
#include "pack_options.h"

static const struct option_spec own_options[] = {
	{ "list", 0, NULL, "show what would leave, and write nothing", false },
	{ "output", 'o', "FILE", "the archive, or its folder (default: by the bundle)", false },
	{ "reserve", 0, "SIZE", "disk space to leave free (default: 5%, at most 1G)", false },
	{ "yes", 'y', NULL, "the customer has agreed: do not ask", false },
	{ "json", 0, NULL, "print the result as JSON", false },
	{},
};

static int pack(const struct arguments *arguments, struct error *err)
{
	const char *output = arguments_value(arguments, "output");
	const char *reserve = arguments_value(arguments, "reserve");
	CLEANUP(pack_options_free) struct pack_options options = {};
	cleanup_language struct language *language = NULL;

	if (arguments->operands.count != 1) {
		error_set(err, "pack takes one bundle, and was given %zu",
			  arguments->operands.count);
		error_hint(err, "give the folder that `kcollect run` printed last");
		return EXIT_USAGE;
	}
	if (pack_options_read(&options, arguments, output, err) < 0 ||
	    language_options_read(&language, arguments, err) < 0)
		return EXIT_USAGE;
	options.language = language;

	struct pack_request request = {
		.bundle = arguments->operands.items[0],
		.output = output,
		.options = options,
		.reserve.is_given = reserve != NULL,
		.list_only = arguments_have(arguments, "list"),
		.consented = arguments_have(arguments, "yes"),
		.json = arguments_have(arguments, "json"),
	};

	if (reserve && parse_bytes(reserve, &request.reserve.bytes, err) < 0) {
		error_wrap(err, "--reserve");
		return EXIT_USAGE;
	}
	return pack_command(&request, err);
}

const struct subcommand pack_subcommand = {
	.name = "pack",
	.synopsis = "[OPTIONS] BUNDLE|TARBALL",
	.summary = "Mask a bundle, list it for approval, and make its tarball",
	.epilogue = "Credentials are always masked, and the bundle itself is never changed.\n"
		    "Without a terminal it needs --yes. The last line on stdout is the tarball's "
		    "path.\n",
	.options = (const struct option_spec *const[]){ own_options, pack_options, language_options,
							NULL },
	.run = pack,
};
