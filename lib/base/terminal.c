#include "base/terminal.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/io.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/width.h"

bool terminal_is_capable(int fd)
{
	return isatty(fd) && !streq(getenv("TERM"), "dumb");
}

bool terminal_wants_colour(int fd)
{
	const char *refusal = getenv("NO_COLOR");

	return terminal_is_capable(fd) && !(refusal && *refusal);
}

unsigned terminal_columns(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

struct page page_for(int fd)
{
	return (struct page){ .coloured = terminal_wants_colour(fd),
			      .columns = isatty(fd) ? terminal_columns(fd) : 0 };
}

struct page page_in(const struct language *language, int fd)
{
	struct page page = page_for(fd);

	page.language = language;
	return page;
}

const char *page_translate(struct page *page, const char *english)
{
	const struct phrase *label = language_find(page->language, SECTION_TEXTS, english);

	if (!page->language || !english)
		return english;
	strv_take(&page->translated, label && !label->count
					     ? phrase_fill(label, NULL)
					     : language_message(page->language, english));
	return page->translated.items[page->translated.count - 1];
}

const char *page_translate_whole(struct page *page, const char *english)
{
	return language_find(page->language, SECTION_MESSAGES, english) && strchr(english, ' ') &&
			       !strchr(english, '%')
		       ? page_translate(page, english)
		       : english;
}

void page_label(struct page *page, enum colour colour, unsigned columns, const char *english)
{
	const char *label = page_translate(page, english);
	size_t width = width_of(label);

	page_paint(page, colour, "%s", label);
	page_add(page, "%*s", width < columns ? (int)(columns - width) : 0, "");
}

void page_add(struct page *page, const char *format, ...)
{
	cleanup_free char *text = LANGUAGE_ARGUMENTS(page->language, format);

	strbuf_add(&page->text, text);
}

void page_paint(struct page *page, enum colour colour, const char *format, ...)
{
	static const char *const codes[] = {
		[COLOUR_BOLD] = "1",     [COLOUR_DIM] = "2",  [COLOUR_GOOD] = "32",
		[COLOUR_WARNING] = "33", [COLOUR_BAD] = "31",
	};
	cleanup_free char *text = LANGUAGE_ARGUMENTS(page->language, format);

	if (page->coloured && colour != COLOUR_NONE)
		page_add(page, "\033[%sm%s\033[0m", codes[colour], text);
	else
		page_add(page, "%s", text);
}

static size_t cursor_column(const struct page *page)
{
	const char *text = strbuf_text(&page->text),
		   *newline = memrchr(text, '\n', page->text.length);
	const char *line = newline ? newline + 1 : text;
	size_t column = width_of(line);

	for (const char *colour = line; (colour = strchr(colour, '\033')); colour++)
		column -= MIN(column, strcspn(colour, "m") + 1);
	return column;
}

void page_wrap(struct page *page, unsigned indent, const char *format, ...)
{
	cleanup_free char *text = LANGUAGE_ARGUMENTS(page->language, format);

	for (const char *line = text;;) {
		size_t column = MAX(indent, cursor_column(page));
		size_t length = width_break(
			line, page->columns > column + 20 ? page->columns - column - 1 : SIZE_MAX);

		page_add(page, "%.*s\n", (int)length, line);
		line += length;
		line += *line == ' ' || *line == '\n';
		if (!*line)
			return;
		page_add(page, "%*s", (int)indent, "");
	}
}

int page_print(struct page *page, int fd)
{
	int result = write_all(fd, page->text.data, page->text.length);

	strbuf_truncate(&page->text, 0);
	return result < 0 && errno != EPIPE ? -1 : 0;
}

void page_free(struct page *page)
{
	strbuf_free(&page->text);
	strv_free(&page->translated);
}

bool terminal_can_ask(void)
{
	return isatty(STDIN_FILENO);
}

static bool wait_for_answer(void)
{
	struct pollfd watched[] = { { .fd = STDIN_FILENO, .events = POLLIN },
				    { .fd = signals_fd(), .events = POLLIN } };

	while (signals_urgency() < URGENCY_STOP) {
		if (poll(watched, ARRAY_SIZE(watched), -1) > 0 && watched[0].revents)
			return true;
		signals_drain();
	}
	return false;
}

bool terminal_confirm(const char *question)
{
	char line[256] = "";

	dprintf(STDERR_FILENO, "%s [y/N] ", question);
	if (!wait_for_answer() || read(STDIN_FILENO, line, sizeof(line) - 1) <= 0) {
		dprintf(STDERR_FILENO, "\n");
		return false;
	}

	const char *answer = text_trim(line);

	/* The last two are what a Chinese input method makes of y. */
	for (const char *const *yes = WORDS("y", "yes", "是", "同意", "ｙ", "Ｙ"); *yes; yes++)
		if (strcasecmp(answer, *yes) == 0)
			return true;
	return false;
}
