#include "base/embedded.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"

enum {
	GZIP_WINDOW_BITS = MAX_WBITS + 16
};

const char *embedded_text(const char *path)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (strcasecmp(file->path, path) == 0)
			return file->text;
	return NULL;
}

void embedded_unpack(const struct packed_file *files, const char *path, struct strbuf *content)
{
	while (files->path && !streq(files->path, path))
		files++;

	z_stream stream = { .next_in = (const Bytef *)files->gzip, .avail_in = (uInt)files->bytes };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);

	while (status == Z_OK) {
		Bytef piece[16384];

		stream.next_out = piece;
		stream.avail_out = sizeof(piece);
		status = inflate(&stream, Z_NO_FLUSH);
		strbuf_add_bytes(content, piece, sizeof(piece) - stream.avail_out);
	}
	if (status != Z_STREAM_END)
		abort();
	inflateEnd(&stream);
}
