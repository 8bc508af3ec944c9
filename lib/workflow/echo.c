#include "workflow/echo.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"

enum {
	PUMP_MS = 20,
	FINISH_MS = 3000,
};

void echo_follow(struct echo *echo, const char *owner, const char *path, enum child_stream stream,
		 uint64_t most_lines)
{
	*array_push(echo->sources, echo->count) =
		(struct echo_source){ .owner = xstrdup(owner),
				      .path = xstrdup(path),
				      .stream = stream,
				      .lines_left = most_lines,
				      .fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
}

bool echo_is_active(const struct echo *echo)
{
	array_foreach(source, echo->sources, echo->count)
		if (source->fd >= 0)
			return true;
	return false;
}

/* Shows as much of `bytes` as the source's limit allows, and says once where the rest is. */
static void show(struct echo *echo, struct echo_source *source, const char *bytes, size_t length)
{
	size_t allowed = source->lines_left == ECHO_ALL_LINES ? length : 0;

	for (const char *newline; allowed < length && source->lines_left;) {
		newline = memchr(bytes + allowed, '\n', length - allowed);
		allowed = newline ? (size_t)(newline + 1 - bytes) : length;
		source->lines_left -= newline != NULL;
	}
	echo->show(echo->context, source->stream, bytes, allowed);
	source->shown += (off_t)length;
	if (allowed == length)
		return;

	cleanup_free char *rest = xasprintf("(the rest is in %s)\n", path_base(source->path));

	echo->show(echo->context, CHILD_STDERR, rest, strlen(rest));
	closep(&source->fd);
}

/*
 * The lines of steps are kept whole, so that those side by side do not mix. The user's command may
 * be showing a prompt. Returns true if anything is left.
 */
static bool show_until(struct echo *echo, struct echo_source *source, int64_t deadline, bool last)
{
	char block[64 * KIB];
	ssize_t got;

	while (source->fd >= 0 &&
	       (got = pread(source->fd, block, sizeof(block), source->shown)) > 0) {
		const char *newline = memrchr(block, '\n', (size_t)got);
		size_t length = newline ? (size_t)(newline + 1 - block) : (size_t)got;
		int64_t left_ms = deadline - monotonic_ms();

		if (!newline && !last && source->owner && (size_t)got < sizeof(block))
			return false;
		if (left_ms <= 0 || !echo->ready(echo->context, source->stream, (int)left_ms))
			return true;
		show(echo, source, block, length);
	}
	return false;
}

bool echo_pump(struct echo *echo)
{
	bool behind = false;

	array_foreach(source, echo->sources, echo->count)
		if (source->fd >= 0)
			behind |= show_until(echo, source, monotonic_ms() + PUMP_MS, false);
	return behind;
}

void echo_finish(struct echo *echo, const char *owner, struct strv *cut)
{
	int64_t patience_ms = signals_urgency() >= URGENCY_STOP ? FINISH_MS / 10 : FINISH_MS;

	array_foreach(source, echo->sources, echo->count) {
		if (source->fd < 0 || (source->owner != owner && !streq(source->owner, owner)))
			continue;
		if (show_until(echo, source, monotonic_ms() + patience_ms, true))
			strv_add(cut, source->path);
		closep(&source->fd);
	}
}

void echo_free(struct echo *echo)
{
	array_foreach(source, echo->sources, echo->count) {
		closep(&source->fd);
		free(source->owner);
		free(source->path);
	}
	free(echo->sources);
}
