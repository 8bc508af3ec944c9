/* A whole bundle or experiment, through its readers and the rules, into every view. */
#include <errno.h>

#include "analyze/moment.h"
#include "analyze/overview.h"
#include "bundle/manifest.h"
#include "edge_values.h"
#include "files_input.h"
#include "view/compare.h"
#include "view/overview.h"
#include "view/report.h"
#include "workflow/annotate.h"
#include "workflow/study.h"

struct input {
	const uint8_t *data;
	size_t size;
};

static bool find_file(const struct input *input, const char *name, struct input_file *file)
{
	*file = (struct input_file){ .bytes = (const char *)input->data };
	while (input_file_next(file, input->data, input->size))
		if (streq(file->name, name))
			return true;
	return false;
}

static FILE *open_file(const struct shelf *shelf, const char *name)
{
	struct input_file file;

	errno = ENOENT;
	return find_file(shelf->context, name, &file)
		       ? fmemopen((void *)file.bytes, file.length, "r")
		       : NULL;
}

static bool fill_shelf(struct shelf *shelf, const struct input *input)
{
	struct input_file file = { .bytes = (const char *)input->data };
	cleanup_strv struct strv names = {};

	while (input_file_next(&file, input->data, input->size))
		strv_add_unique(&names, file.name);
	strv_sort(&names);
	*shelf = (struct shelf){ .name = xstrdup("fuzz"), .open = open_file, .context = input };
	strv_foreach(name, &names) {
		find_file(input, name, &file);
		*array_push(shelf->files, shelf->count) =
			(struct shelf_file){ xstrdup(name), file.length };
	}
	if (!find_file(input, MANIFEST_FILE, &file))
		return false;

	cleanup_free char *text = xstrndup(file.bytes, file.length);

	shelf->manifest = manifest_parse(text, "m", NULL);
	return shelf->manifest;
}

static int discard(void *context, const char *bytes, size_t length)
{
	(void)context, (void)bytes, (void)length;
	return 0;
}

static void report(struct page *page, const struct dataset *dataset, const struct verdict *verdict)
{
	cleanup_json cJSON *annotations = annotations_for_page(dataset);
	cleanup_html struct html html = { .sink = discard };

	verdict_text(page, dataset, verdict);
	report_text(page, dataset, verdict, 0);
	cJSON_Delete(report_json(dataset, verdict));
	report_html(&html, dataset, verdict, annotations, "");
}

static void compare(struct page *page, struct compared_run run)
{
	CLEANUP(comparison_free)
	struct comparison comparison = { .primary = &(struct strv){}, .risk = CHANGE_RISK };
	cleanup_html struct html html = { .sink = discard };

	array_foreach(side, comparison.sides, SIDES) {
		side->name = xstrdup("side");
		*array_push(side->runs, side->count) = run;
	}
	comparison_make(&comparison);
	compare_text(page, &comparison, true);
	cJSON_Delete(compare_json(&comparison));
	compare_html(&html, &comparison, 1);
}

static void set_side_by_side(struct page *page, struct compared_run run)
{
	cleanup_overview struct overview overview = {};

	for (int host = 0; host < 3; host++) {
		cleanup_json cJSON *digest = overview_digest(run.dataset, run.verdict, "fuzz");

		overview_add(&overview, digest);
	}

	cleanup_json cJSON *result = overview_conclude(&overview);

	overview_text(page, result);
}

static void show_bundle(struct page *page, const struct shelf *shelf)
{
	static struct rules rules; /* they take longer to load than all the rest */
	cleanup_dataset struct dataset dataset = {};
	cleanup_verdict struct verdict verdict = {};

	if (!rules.count)
		rules_add_builtin(&rules);
	dataset_load(&dataset, shelf);
	verdict_reach(&verdict, &rules, &dataset);
	verdict.moment = moment_study(&dataset, shelf, &rules);
	report(page, &dataset, &verdict);
	compare(page, (struct compared_run){ &dataset, &verdict });
	set_side_by_side(page, (struct compared_run){ &dataset, &verdict });
}

static void show_experiment(struct page *page, const struct shelf *shelf)
{
	cleanup_study struct study study = {};
	cleanup_html struct html html = { .sink = discard };

	if (study_of_experiment(&study, shelf, NULL) != 0)
		return;
	study_text(page, &study, true);
	cJSON_Delete(study_json(&study));
	study_html(&html, &study);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	cleanup_shelf struct shelf shelf = {};
	cleanup_page struct page page = {};

	if (!fill_shelf(&shelf, &input))
		return 0;
	if (json_get(shelf.manifest, "experiment"))
		show_experiment(&page, &shelf);
	else
		show_bundle(&page, &shelf);
	/* Nothing from a bundle may drive the terminal of whoever reads its report. */
	require(!strchr(strbuf_text(&page.text), '\033'));
	return 0;
}
