#include "collect/profile.h"

#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "collect/java_maps.h"
#include "collect/steps.h"
#include "recipe/invocation.h"

enum {
	LEAST_TELLING_SAMPLES = 30,
	MOST_UNNAMED_PERCENT = 50,
	MOST_BROKEN_PERCENT = 25,
};

void profile_watch_cpu(void *context)
{
	struct profile_run *run = context;
	int64_t used_ms =
		target_cpu_since_ms(&run->job->plan->target, run->plan->backend.user_only);

	run->used_ms = MAX(run->used_ms, used_ms);
}

void profile_before_naming(struct profile_run *run)
{
	java_maps_request(run->job);
	job_phase(run->job, "naming the samples");
}

/* A thread gets its first sample after one whole period, so one that ends sooner never does. */
static void check_coverage(struct job *job, const struct profile_plan *profile, uint64_t samples,
			   int64_t used_ms)
{
	int64_t sampled_ms = (int64_t)(samples * 1000 / profile->hz);
	bool counts_time =
		text_ends_with(profile->event, "-clock") || streq(profile->event, "cycles");

	if (!counts_time || used_ms < LEAST_TELLING_SAMPLES * 1000LL / (int64_t)profile->hz ||
	    sampled_ms * 2 > used_ms)
		return;
	cleanup_free char *gap = xasprintf("the samples cover %s of the target's %s of CPU time: "
					   "its short-lived or barely busy threads are missed",
					   millis_text(sampled_ms).text, millis_text(used_ms).text);
	const char *fix =
		"profile the whole machine, with no target, or raise the step's frequency";

	if (samples)
		job_note(job, "%s; %s", gap, fix);
	else
		job_conclude(job, STEP_EMPTY, fix, "%s", gap);
}

static void report_quality(struct profile_run *run, struct folded_quality quality)
{
	const char *call_graph = run->plan->call_graph;
	struct job *job = run->job;

	json_set_number(job->record, "unnamed_percent", quality.unnamed_percent);
	json_set_number(job->record, "broken_stacks_percent", quality.broken_percent);
	if (quality.unnamed_percent > MOST_UNNAMED_PERCENT)
		job_note(job,
			 "%u%% of them are in code with no names: a stripped program, or a JIT "
			 "with no perf map",
			 quality.unnamed_percent);
	if (quality.broken_percent > MOST_BROKEN_PERCENT &&
	    (!call_graph || streq(call_graph, "fp")))
		job_note(job,
			 "%u%% of the stacks look broken, as in code without frame pointers; give "
			 "the step `with: {call_graph: dwarf}`, or build with "
			 "-fno-omit-frame-pointer (Java: -XX:+PreserveFramePointer)",
			 quality.broken_percent);
}

void profile_report(struct profile_run *run, uint64_t samples, const struct folded *folded)
{
	struct job *job = run->job;

	json_set_number(job->record, "samples", (int64_t)samples);
	check_coverage(job, run->plan, samples, run->used_ms);
	if (!samples) {
		backend_conclude_idle(job, "no samples");
		return;
	}
	job_note(job, "%llu %s of %s at %u Hz", (unsigned long long)samples,
		 plural(samples, "sample", "samples"), run->plan->event, run->plan->hz);
	report_quality(run, folded_judge(folded));
}

static void profile_run(struct job *job)
{
	const struct profile_plan *profile = job->step->prepared;
	cleanup_error struct error err = {};
	cleanup_free char *output = invocation_output(job->plan, job->step, &err);
	struct profile_run run = { .job = job, .plan = profile, .output = output };

	backend_record(job, &profile->backend);
	json_set_string(job->record, "event", profile->event);
	json_set_number(job->record, "frequency_hz", profile->hz);
	json_set_string(job->record, "call_graph", profile->call_graph ?: "fp");
	if (!output)
		job_fail(job, &err);
	else if (profile->backend.kind == BACKEND_PERF)
		profile_perf_run(&run);
	else
		profile_builtin_run(&run);
}

static void profile_mention(const struct yaml *options, struct strv *names)
{
	if (backend_mention(options, names))
		strv_add_all(names, "perf.can_ignore_bpf", "perf.has_user_callchains");
}

const struct builtin profile_step = {
	.name = "profile",
	.options = profile_options,
	.uses_perf_events = true,
	.output_suffix = ".folded",
	.touches = "interrupts the target briefly, at the sampling rate, to read its call stack; "
		   "then reads its program files for the names of functions and source lines",
	.mention = profile_mention,
	.prepare = profile_prepare,
	.run = profile_run,
	.release = profile_release,
};
