#include "base/strv.h"

#include <glob.h>
#include <string.h>

#include "base/strbuf.h"

void strv_take(struct strv *list, char *owned)
{
	if (!list->items)
		list->items = array_grow(NULL, 0, sizeof(char *));
	list->items[list->count++] = owned;
	list->items = array_grow(list->items, list->count, sizeof(char *));
}

void strv_add(struct strv *list, const char *text)
{
	strv_take(list, xstrdup(text));
}

void strv_addf(struct strv *list, const char *format, ...)
{
	strv_take(list, FORMAT_ARGUMENTS(format));
}

void strv_add_unique(struct strv *list, const char *text)
{
	if (!strv_contains(list, text))
		strv_add(list, text);
}

void strv_extend(struct strv *list, const struct strv *more)
{
	strv_foreach(text, more)
		strv_add(list, text);
}

void strv_add_array(struct strv *list, const char *const *texts)
{
	for (; texts && *texts; texts++)
		strv_add(list, *texts);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		strv_take(list, xstrndup(text, length));
		text += length;
	}
}

void strv_glob(struct strv *list, const char *pattern)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found) != 0)
		return;
	strv_add_array(list, (const char *const *)found.gl_pathv);
	globfree(&found);
}

bool strv_contains(const struct strv *list, const char *text)
{
	strv_foreach(item, list)
		if (strcmp(item, text) == 0)
			return true;
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(char *), compare_strings);
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct strbuf joined = {};

	for (size_t i = 0; i < list->count; i++)
		strbuf_addf(&joined, "%s%s", i ? separator : "", list->items[i]);
	return strbuf_steal(&joined);
}

char *strv_join_some(const struct strv *list, size_t most)
{
	if (list->count <= most)
		return strv_join(list, ", ");

	cleanup_free char *first = strv_join(&(struct strv){ list->items, most }, ", ");

	return xasprintf("%s and %zu more", first, list->count - most);
}

void strv_free(struct strv *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strv){};
}
