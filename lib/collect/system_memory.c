/* How much memory a process has, and on which nodes. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/io.h"
#include "base/lines.h"
#include "base/units.h"
#include "collect/system.h"
#include "format/numa_maps.h"
#include "system/process.h"

#define cleanup_numa_maps CLEANUP(numa_maps_free)

/* Returns NULL, or the mark of its absence. */
static cJSON *read_numa_maps(const struct portrait *portrait, struct numa_maps *maps)
{
	cleanup_free char *path =
		xasprintf("%s/proc/%d/numa_maps", portrait->root, portrait->live_id);
	cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct lines lines = { .handle = numa_maps_line, .context = maps };
	char block[4 * KIB]; /* the kernel holds the lock for one read at a time */
	ssize_t got = -1;

	while (fd >= 0 && (got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0)
		lines_feed(&lines, block, (size_t)got);

	cJSON *absent = got < 0 ? fact_unreadable(path + strlen(portrait->root)) : NULL;

	lines_finish(&lines);
	return absent;
}

static cJSON *by_node(const struct numa_maps *maps)
{
	cJSON *nodes = json_object();

	for (size_t node = 0; node < maps->node_count; node++) {
		cleanup_free char *key = xasprintf("%zu", node);

		if (!maps->nodes[node].bytes)
			continue;

		cJSON *usage = facts_section(nodes, key);

		json_set_number(usage, "bytes", (int64_t)maps->nodes[node].bytes);
		json_set_number(usage, "hugetlb_bytes", (int64_t)maps->nodes[node].huge_bytes);
	}
	return nodes;
}

/* Negative if there is no such line. */
static int64_t add_size(const struct portrait *portrait, const char *key, const char *field)
{
	int64_t kib = process_status_number(portrait->root, portrait->live_id, field);
	int64_t bytes = kib >= 0 && kib < INT64_MAX / (int64_t)KIB ? kib * (int64_t)KIB : -1;

	json_set(portrait->state, key, fact_number(bytes, "its status does not give it"));
	return bytes;
}

void portray_memory(const struct portrait *portrait)
{
	const struct snapshot *snapshot = portrait->snapshot;
	const cJSON *memory = json_get(snapshot->config, "memory");
	cleanup_numa_maps struct numa_maps maps = {
		.page_bytes = snapshot->machine->page_bytes,
		.huge_page_bytes = (uint64_t)json_get_number(memory, "huge_page_bytes", 0),
	};
	/* This leaves out hugetlbfs, rightly: it is the number of pages that makes the walk long.
	 */
	int64_t resident = add_size(portrait, "resident_bytes", "VmRSS");
	cleanup_json cJSON *absent = NULL;

	add_size(portrait, "hugetlb_bytes", "HugetlbPages");
	add_size(portrait, "swapped_bytes", "VmSwap");
	if ((uint64_t)MAX(resident, 0) > portrait->max_resident_bytes)
		absent = fact_absent("reading numa_maps would hold up a process of %s; the step's "
				     "max_resident is %s",
				     bytes_text((uint64_t)resident).text,
				     bytes_text(portrait->max_resident_bytes).text);
	else
		absent = read_numa_maps(portrait, &maps);

	strv_sort(&maps.policies);
	json_set(portrait->config, "memory_policies",
		 absent ? json_copy(absent) : json_strings(&maps.policies));
	json_set(portrait->state, "memory_by_node", absent ? json_copy(absent) : by_node(&maps));
}
