#!/usr/bin/env bats
# `compare`, on composed bundles whose differences are known, and on real runs.
# shellcheck disable=SC2016,SC2154 # scripts in quotes; variables that the helpers set

load helpers
load composing

setup() {
	common_setup
	serial=0
}

teardown() {
	common_teardown
}

# side NAME MILLISECONDS [MANIFEST-FILTER [SYSTEM-FILTER]]: a composed run that is busy so long each second.
side() {
	compose 4 ".id = \"$((++serial))\" | .label = \"${1%%[0-9]*}\" | .recipe = \"quick\" | ${3:-.}"
	one_thread 0 "$2" | compose_samples
	compose_system "${4:-.}"
	mv "$bundle" "$1"
}

# sides NAME MILLISECONDS...
sides() {
	local ms
	for ms in "${@:2}"; do
		side "$1$serial" "$ms"
	done
}

# compared JQ-FILTER ARGUMENT...
compared() {
	"$KCOLLECT" compare --json "${@:2}" | jq -rc "$1"
}

@test "compare: one run a side gives both values and the change, not yet confirmed" {
	side old 400
	side new 500
	same "$(compared '.metrics["target.cpu_cores"] | [.a, .b, .change_percent, .interval, .verdict, .runs_needed]' old new)" \
		'[0.4,0.5,25,null,"unclear",5]'
	same "$(compared '.metrics["target.cpu_cores"].spread.b.range_within' old new)" '[0.5,0.5]'
	same "$(compared '[.metrics[].verdict] | unique' old new)" '["same","unclear"]'
	run -0 "$KCOLLECT" compare old new
	contains "$output" "From old (1 run) to new (1 run)"
	contains "$output" "The largest changes: target.cpu_cores +25%"
	contains "$output" "Not yet confirmed"
}

@test "compare: five runs a side confirm a change, and not noise of the same size" {
	sides old 400 402 398 401 399
	sides new 440 442 438 441 439
	sides wild 300 580 440 350 530
	same "$(compared '.metrics["target.cpu_cores"] | [.verdict, .change_percent, .interval[0] > 7, .interval[1] < 13]' old* --vs new*)" \
		'["higher",10,true,true]'
	same "$(compared '.metrics | keys_unsorted[0]' old* --vs new*)" target.cpu_cores
	same "$(compared '.metrics["target.cpu_cores"].verdict' new* --vs old*)" lower
	same "$(compared '.metrics["target.cpu_cores"] | [.verdict, .runs_needed > 5]' old* --vs wild* --metric target.cpu_cores)" \
		'["unclear",true]'
}

@test "compare: a secret that only one side has masked is no difference, and is not printed" {
	side old 400 . '.config.processes.java.command = ["-Xmx1g", "-Dpassword=REDACTED", "db://u:REDACTED@a"]'
	side new 400 . '.config.processes.java.command = ["-Xmx1g", "-Dpassword=hunter2", "db://u:hunter2@a"]'
	side big 400 . '.config.processes.java.command = ["-Xmx4g", "-Dpassword=hunter2", "db://u:hunter2@a"]'
	same "$(compared '.differences | length' old new)" 0
	run -0 "$KCOLLECT" compare old big
	contains "$output" "command: -Xmx1g -> -Xmx4g"
	lacks "$output" hunter2

	side four 400 . '.config.processes.db.command = ["--password", "REDACTED", "--threads", "4"]'
	side eight 400 . '.config.processes.db.command = ["--password", "hunter2", "--threads", "8"]'
	contains "$("$KCOLLECT" compare four eight)" "command: 4 -> 8"
}

@test "compare: settings that differ are named, and those that always differ are not" {
	local process='.config.processes.java = {affinity: "0-3", jvm: {flags: ["-Xmx1g", "-server"]},
		libraries: {"libjvm.so": {build_id: "aa"}}}'
	local rest='.config.memory = {total_bytes: (1e10 + $n), thp: {enabled: "always"}} | .state.uptime = $n
		| .config.sysctl = {"vm.swappiness": 60, "kernel.sem": $n, "vm.stat_interval": 1}'
	local changes='.config.processes.java |= (.affinity = "0" | .jvm.flags[0] = "-Xmx4g" | .libraries["libjvm.so"].build_id = "bb")
		| .config.memory.thp.enabled = "never" | .config.sysctl["vm.stat_interval"] = null'

	for n in 1 2; do
		side "old$n" 400 . "$n as \$n | $process | $rest | .config.kernel.cmdline = {}"
		side "new$n" 400 . "1$n as \$n | $process | $rest | $changes | .config.kernel.cmdline.nosmt = \"\""
	done
	same "$(compared '.differences[] | "\(.key) \(.a) \(.b) \(.added)"' old* --vs new*)" "$(
		cat <<-END
			processes.java.affinity 0-3 0 null
			processes.java.jvm.flags -Xmx1g -server -Xmx4g -server ["-Xmx4g"]
			processes.java.libraries.libjvm.so.build_id aa bb null
			memory.thp.enabled always never null
			kernel.cmdline.nosmt null  null
		END
	)"
	contains "$("$KCOLLECT" compare old* --vs new*)" "jvm.flags: -Xmx1g -> -Xmx4g"
}

@test "compare: findings that appeared or went" {
	side old 400
	side new 400
	cat >site.yaml <<-'END'
		rules: [{id: site.small, when: target.pid == 100 and profile.hottest.percent < 70, title: Small}]
	END
	echo 'app;main;parse 100' >old/profile.folded
	printf 'app;main;parse 60\napp;main;hash 40\n' >new/profile.folded
	same "$(compared '.findings[] | [.id, .change, .a, .b]' old new --rules site.yaml)" '["site.small","appeared",0,1]'
	same "$(compared '.findings[].change' new old --rules site.yaml)" went
	rm old/profile.folded
	same "$(compared '.findings[] | [.change, .a]' old new --rules site.yaml)" '["unchecked",null]'
}

@test "compare: the functions that moved, by share, whatever their threads are called" {
	side old 400
	side new 400
	printf 'pool-1;main;parse 800\npool-1;main;hash 190\npool-1;main;log 10\n' >old/profile.folded
	printf 'pool-7;main;parse 100\npool-7;main;hash 394\npool-7;main;log 6\n' >new/profile.folded
	same "$(compared '[.functions[] | select(.moved) | [.name, .a.self_percent, .b.self_percent]]' old new)" \
		'[["parse",80,20],["hash",19,78.8]]'
	contains "$("$KCOLLECT" compare old new)" "-60.0 pt  parse"
}

@test "compare: a fair pair has no warning, and each kind of unfair pair has one" {
	side old 400 '.machine.cpu_model = "Kunpeng 920"'
	side same 420 '.machine.cpu_model = "Kunpeng 920"'
	side xeon 400 '.machine += {arch: "x86_64", cpu_model: "Xeon"}'
	side recipe 400 '.recipe = "default"'
	side target 400 '.target.processes[0].name = "other"'
	side idle 5
	side busy 900
	same "$(compared .warnings old same)" '[]'
	contains "$(compared .warnings old xeon)" "Different CPUs: Kunpeng 920 in old, Xeon in xeon"
	contains "$(compared .warnings old recipe)" "Different recipes"
	contains "$(compared .warnings old target)" "Different targets: app in old, other in target"
	contains "$(compared .warnings old idle)" "The target was idle"
	contains "$(compared .warnings old busy)" "The load may be different"
	contains "$(compared .warnings old old)" "on both sides"
	contains "$("$KCOLLECT" compare old xeon)" "UNFAIR? Different architectures"
}

@test "compare: --fail-if exits with 4, and a limit that cannot be checked is an error" {
	side old 400
	side new 440
	run -4 --separate-stderr "$KCOLLECT" compare old new --fail-if 'target.cpu_cores>+5%'
	contains "$stderr" "it is +10% in new, not yet confirmed"
	contains "$output" "Result:"
	run -0 "$KCOLLECT" compare old new --fail-if 'target.cpu_cores>+15%' --fail-if 'target.cpu_cores<-5%'
	run -2 "$KCOLLECT" compare old new --fail-if 'target.cpu_core>+5%'
	contains "$output" "did you mean 'target.cpu_cores'"
	run -2 "$KCOLLECT" compare old new --fail-if target.cpu_cores
	contains "$output" "in quotes"
	rm new/sampler.jsonl
	run -2 "$KCOLLECT" compare old new --fail-if 'target.cpu_cores>+5%'
	contains "$output" "not measured in new"
}

@test "compare: mistakes in the sides are named" {
	sides old 400 410
	side new 440
	run -2 "$KCOLLECT" compare old* new
	contains "$output" "--vs has to say"
	run -2 "$KCOLLECT" compare old* --vs
	contains "$output" "on both sides"
	run -2 "$KCOLLECT" compare new
	contains "$output" "nothing to compare it with"
	run -2 "$KCOLLECT" compare new new --vs old*
	contains "$output" "on one side twice"
	run -2 "$KCOLLECT" compare new nowhere
	contains "$output" nowhere
}

@test "compare: a main thread that was pinned by itself is a changed setting" {
	need_two_cpus
	start_spin -t 2
	wait_until grep -q 'Threads:.[2-9]' "/proc/$pid/status"
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	collect 0 -p "$pid" --only system -l free
	taskset -cp "$cpu" "$pid"
	collect 0 -p "$pid" --only system -l pinned
	same "$(compared '.differences[0] | [.key, .a, .b]' ./*_free ./*_pinned)" "[\"processes.spin.main_thread_affinity\",null,\"$cpu\"]"
}

@test "compare: a tarball does as well as its folder, and a command's time is a metric" {
	"$KCOLLECT" run -q --only sampler -l short -- sleep 0.2
	"$KCOLLECT" run -q --only sampler -l long --pack --yes -- sleep 1.5
	same "$(compared '.metrics["command.duration_s"] | [.a < 1.5, .b >= 1.5]' ./*_short ./*.tar.gz)" '[true,true]'
	same "$(compared .metrics ./*_short ./*.tar.gz)" "$(compared .metrics ./*_short ./*_long)"
}

# counts SECONDS EVENT,CPU,COUNT...: the rows of one group of pmu_events.csv.
counts() {
	local row event cpu count
	for row in "${@:2}"; do
		IFS=, read -r event cpu count <<<"$row"
		echo "tag,$event,$1.0,$cpu,${1}000000000,$count"
	done
}

COUNTS_HEADER=tag,event_name,timestamp,cpu,cycles,counter

@test "compare: counters are rates, in all and on each CPU, however long the runs were" {
	side old 400
	side new 400
	{
		echo "$COUNTS_HEADER"
		counts 2 page-faults,CPU0,2000 page-faults,CPU1,6000 r2014,CPU0,50 r2014,CPU1,50
	} >old/pmu_events.csv
	# Two groups: 40,000 faults in 8 seconds, though the mean of their rates is 8,000.
	{
		echo "$COUNTS_HEADER"
		counts 7 page-faults,CPU1,21000 page-faults,CPU2,7000
		counts 1 page-faults,CPU1,11000 page-faults,CPU2,1000
	} >new/pmu_events.csv
	same "$(compared '.counters[] | [.event, .a, .b, .change_percent]' old new)" '["page-faults",4000,5000,25]'
	same "$(compared '[.counters[].cpus[] | [.cpu, .a, .b]]' old new)" '[[0,1000,null],[1,3000,4000],[2,null,1000]]'
	same "$(compared '.not_comparable["counters.event.r2014.per_s"] | [.a, .reason]' old new)" '[50,"not counted in new"]'
	run -0 "$KCOLLECT" compare old new
	[[ $output =~ page-faults\ +4000\ +5000\ +\+25% && $output != *CPU1* ]]
	run -0 "$KCOLLECT" compare old new --all
	[[ $output =~ CPU1\ +3000\ +4000\ +\+33% ]]
}

# imported LABEL CPU FILE...
imported() {
	mv "$("$KCOLLECT" import -l "$1" --cpu "$2" "${@:3}" 2>/dev/null)" "$1"
}

# kunpeng LABEL MIDR [SED-SCRIPT]: devkit's top-down, and some counts.
kunpeng() {
	sed "${3-}" "$BATS_TEST_DIRNAME/../fixtures/by-hand/topdown.txt" >topdown.txt
	{
		echo "$COUNTS_HEADER"
		counts 1 cycles,all,2000 instructions,all,1200 r2014,all,70 page-faults,all,300
	} >counts.csv
	imported "$1" "$2" topdown.txt counts.csv
}

@test "compare: top-down is side by side, to its deepest level" {
	kunpeng old 0x481fd010
	kunpeng new 0x482fd011 's/ 15.00/ 35.00/; s/ 70.00/ 50.00/; s/ 60.00/ 40.00/; s/ 52.00/ 32.00/'
	same "$(compared '.metrics["topdown.backend_bound.memory_bound.l3_bound"] | [.a, .b, .difference]' old new)" '[52,32,-20]'
	same "$(compared '[.warnings, .not_comparable, (.counters | length)]' old new)" '[[],{},4]'
	run -0 "$KCOLLECT" compare old new
	[[ ${output#*Top-down} =~ \ {4}memory_bound\ +60%\ +40%\ +-20\ pt.*retiring\ +15%\ +35%\ +\+20\ pt ]]
}

@test "compare: of x86 and Kunpeng, level 1 and the kernel's events are lined up, and the rest set apart" {
	kunpeng arm 0x481fd010
	{
		echo "$COUNTS_HEADER"
		counts 1 slots,all,1000 topdown-retiring,all,400 topdown-bad-spec,all,100 topdown-fe-bound,all,200 \
			topdown-be-bound,all,300 topdown-mem-bound,all,250 cycles,all,200 instructions,all,400 \
			r2014,all,5 page-faults,all,600
	} >counts.csv
	imported xeon GenuineIntel-6-8F-8 counts.csv
	"$KCOLLECT" compare xeon arm --json >result.json
	same "$(jq -c '[.metrics | to_entries[] | select(.key | startswith("topdown")) | [.key, .value.a, .value.b]] | sort' result.json)" \
		'[["topdown.backend_bound",30,70],["topdown.bad_speculation",10,5],["topdown.frontend_bound",20,10],["topdown.retiring",40,15]]'
	same "$(jq -c '[.counters[] | [.event, .change_percent]]' result.json)" '[["page-faults",-50]]'
	same "$(jq -r '.not_comparable["ipc", "counters.ipc", "counters.event.instructions.per_s"].reason' result.json | uniq)" \
		"another instruction set needs other instructions for the same work"
	same "$(jq -r '.not_comparable["topdown.backend_bound.memory_bound", "counters.event.r2014.per_s"].reason' result.json | uniq)" \
		"each kind of core defines these events in its own way"
	contains "$(jq -r '.warnings[0]' result.json)" "Different architectures: x86_64 in xeon, aarch64 in arm"
}

@test "compare: two kinds of Kunpeng share IPC, but no raw event" {
	kunpeng old 0x481fd010
	kunpeng new 0x480fd020
	same "$(compared '[.metrics.ipc.a, ([.counters[].event] | sort)]' old new)" '[0.6,["cycles","instructions","page-faults"]]'
	contains "$(compared .warnings old new)" "Different kinds of core"
}

@test "compare: a page is chosen by the file's name, and stays small for a huge profile" {
	side old 400
	side new 400
	awk 'BEGIN { for (i = 0; i < 40000; i++) printf "app;main;light_%0100d 1\n", i }' | tee old/profile.folded >new/profile.folded
	echo 'app;main;vanished 400' >>old/profile.folded
	"$KCOLLECT" compare old new -o page.html
	(($(stat -c %s page.html) < 3500000))
	same "$(sed -n 's|^<script type="application/json" id="data">\(.*\)</script>|\1|p' page.html |
		jq -c '.comparisons[0].stacks.frames')" '["main","vanished"]'
}

@test "compare: a worker's title is no setting, and its master's options are" {
	local master='.target.processes = [{name: "postgres", start_ticks: 9, argv: ["postgres: x"]},
		{name: "postgres", start_ticks: 1, argv: ["postgres", "-c", "fsync=SETTING"]}]'
	side a 400 "${master/SETTING/on}" '.config.processes.postgres.command = ["postgres: shop idle"]'
	side same 400 "${master/SETTING/on}" '.config.processes.postgres.command = ["postgres: shop COMMIT"]'
	side other 400 "${master/SETTING/off}" '.config.processes.postgres.command = ["postgres: shop idle"]'
	same "$(compared '.differences | length' a same)" 0
	run -0 "$KCOLLECT" compare a other
	[[ $output == *processes.postgres.command*fsync=on*fsync=off* ]]
}
