#!/usr/bin/env bats
# What the keys of a recipe do when it runs.
# shellcheck disable=SC2154,SC2016 # helpers and `run` set variables; ${...} is the recipe's own

load helpers

setup() {
	common_setup
}

teardown() {
	common_teardown
}

# Writes a recipe with a step for each argument: its keys, in YAML's flow style.
steps() {
	{ echo steps: && printf '  - {%s}\n' "$@"; } >r.yaml
}

text_of() {
	cat "$bundle/$1.txt"
}

statuses() {
	manifest '[.steps[] | "\(.id):\(.status)"] | join(" ")'
}

has_children() {
	(($(pgrep -c -P "$pid") == $1))
}

@test "recipe steps: on a merge, maps merge and lists replace" {
	cat >base.yaml <<-'END'
		vars: {a: old-a, b: old-b}
		steps:
		  - id: one
		    shell: echo "$a $b $X $Y"
		    env: {X: old-x, Y: old-y}
		    copy: [base.yaml]
	END
	recipe <<-'END'
		extends: base.yaml
		vars: {b: new-b}
		steps:
		  - {id: one, env: {Y: new-y}, copy: [r.yaml]}
	END
	collect 0 -r r.yaml
	same "$(text_of one)" "old-a new-b old-x new-y"
	same "$(find "$bundle/one" -type f -printf %f)" r.yaml
}

@test "recipe steps: enabled false drops a step, after places one, and others go last" {
	mkdir site
	steps 'id: a, run: echo a' 'id: b, run: echo b' 'id: c, run: echo c'
	mv r.yaml site/base.yaml
	steps 'id: last, run: echo z' 'id: b, enabled: false' 'id: next, after: a, run: echo n'
	{ echo 'extends: base.yaml' && cat r.yaml; } >site/acme.yaml
	collect 0 -r site/acme.yaml
	same "$(statuses)" "a:ok next:ok c:ok last:ok"
	same "$(sed -n 's/.*echo \(.\) >.*/\1/p' "$bundle/commands.sh" | paste -sd '')" ancz
}

@test "recipe steps: a new command replaces an inherited one, with its alternatives" {
	recipe <<<'{extends: default, steps: [{id: ps, shell: echo mine}]}'
	collect 0 -r r.yaml --only ps
	same "$(text_of process)" mine
}

@test "recipe steps: any value stays one argument in run, and inert in shell" {
	recipe <<-'END'
		vars: {v: x}
		steps:
		  - id: words
		    run: printf '[%s]' ${v} "a ${v}"
		  - id: script
		    shell: printf '[%s]' "${v}"
	END
	for value in 'two  words' "it's \"so\"" "; touch $PWD/spliced" '*' '${pid}' $'a\nb' \
		"\$(touch $PWD/spliced) \`touch $PWD/spliced\`"; do
		collect 0 -r r.yaml --set "v=$value"
		same "$(text_of words)" "[$value][a $value]"
		same "$(text_of script)" "[$value]"
	done
	[ ! -e spliced ]
}

@test "recipe steps: two dollar signs in run are one" {
	steps 'id: a, run: "echo $$HOME $${pid} $$$$"'
	collect 0 -r r.yaml
	same "$(text_of a)" '$HOME ${pid} $$'
}

@test "recipe steps: a variable with no value skips its steps, until --set gives one" {
	steps 'id: a, run: "echo ${dir}"' 'id: b, shell: "echo $dir"' 'id: c, run: echo c'
	echo 'vars: {dir: }' >>r.yaml
	collect 0 -r r.yaml
	same "$(statuses)" "a:skipped b:skipped c:ok"
	contains "$(step a .fix)" "--set dir="
	collect 0 -r r.yaml --set dir=here
	same "$(text_of a) $(text_of b)" "here here"
}

@test "recipe steps: cwd is the bundle, a folder made in it, or an absolute one" {
	steps 'id: a, run: pwd' 'id: b, run: pwd, cwd: x/y' "id: c, run: pwd, cwd: '$HOME'"
	collect 0 -r r.yaml
	same "$(text_of a) $(text_of b) $(text_of c)" "$bundle $bundle/x/y $HOME"
}

@test "recipe steps: env is filled in, and reaches its own step only" {
	steps 'id: a, run: printenv MINE, env: {MINE: "at ${label}"}' 'id: b, run: printenv'
	collect 0 -r r.yaml -l site
	same "$(text_of a)" "at site"
	lacks "$(text_of b)" MINE=
}

@test "recipe steps: copy takes patterns, folders and /proc files, under their full paths" {
	mkdir -p etc/more
	echo 1 >'etc/a b.conf' && echo 2 >etc/other && echo 3 >etc/more/deep
	start sleep 60
	steps 'id: config, copy: ["etc/*.conf", etc/more, "/proc/${pid}/limits"]'
	collect 0 -r r.yaml -p "$pid"
	cmp "$bundle/config$PWD/etc/a b.conf" 'etc/a b.conf'
	cmp "$bundle/config$PWD/etc/more/deep" etc/more/deep
	diff "$bundle/config/proc/$pid/limits" - <"/proc/$pid/limits"
	same "$(step config '.files | length')" 3
}

@test "recipe steps: produces hands a file to a later step" {
	steps 'id: a, shell: "echo data >x1.dat", cwd: sub, produces: {made: "*.dat"}' \
		'id: b, run: "cat ${made}"'
	collect 0 -r r.yaml
	same "$(step b '.argv[1]') $(text_of b)" "$bundle/sub/x1.dat data"
}

@test "recipe steps: a file that was not produced skips the step that needs it" {
	steps 'id: a, run: echo a, produces: {made: "*.dat"}' 'id: b, run: "cat ${made}"' \
		'id: c, run: echo c'
	collect 3 -r r.yaml
	same "$(statuses)" "a:empty b:skipped c:ok"
	contains "$(step a .reason)" '*.dat'
}

@test "recipe steps: when skips with its condition, or with skip_reason" {
	steps 'id: a, run: echo a, when: duration > 1' 'id: b, run: echo b, when: duration == 1' \
		'id: c, run: echo c, when: has(pid), skip_reason: no process'
	collect 0 -r r.yaml -d 1
	same "$(statuses)" "a:skipped b:ok c:skipped"
	contains "$(step a .reason)" "duration > 1"
	same "$(step c .reason)" "no process"
}

@test "recipe steps: the first of instead that holds replaces the command" {
	recipe <<-'END'
		steps:
		  - id: a
		    run: echo own
		    instead:
		      - {when: duration > 20, shell: echo first, note: a long one}
		      - {when: duration > 10, run: echo second}
	END
	for case in 5:own 15:second 25:first; do
		collect 0 -r r.yaml -d "${case%:*}"
		same "$(text_of a)" "${case#*:}"
	done
	same "$(step a '.notes[]')" "a long one"
}

@test "recipe steps: each repeats for every process, and max_each keeps the busiest" {
	start_spin -p 2 -s 60
	wait_until has_children 2
	steps 'id: all, each: pid, run: "echo ${pid}"' \
		'id: some, each: pid, max_each: 2, shell: "echo $pid"'
	collect 0 -r r.yaml -p "$pid"
	for worker in $(pgrep -P "$pid"); do
		same "$(text_of "all.$worker") $(text_of "some.$worker")" "$worker $worker"
	done
	same "$(text_of "all.$pid")" "$pid"
	[ ! -e "$bundle/some.$pid.txt" ]
	same "$(step some '.pids | length')" 2
	contains "$(step some '.notes[]')" 3
}

@test "recipe steps: a background step runs beside the others, and ends with them" {
	steps 'id: beside, background: true, shell: "echo $$; exec sleep 60"' \
		'id: a, timeout: 20, shell: "until kill -0 $(cat beside.txt); do sleep 0.1; done; echo seen"'
	collect 0 -r r.yaml -d 1
	same "$(statuses)" "beside:ok a:ok"
	[ ! -d "/proc/$(text_of beside)" ]
	(($(step beside .duration_ms) < 50000))
}

@test "recipe steps: no output is empty, unless allow_empty" {
	steps 'id: a, run: "true"' 'id: b, run: "true", allow_empty: true' 'id: c, run: echo c'
	collect 3 -r r.yaml
	same "$(statuses)" "a:empty b:ok c:ok"
}

@test "recipe steps: timeout ends a step, keeps its output, and costs no other" {
	steps 'id: a, timeout: 1, shell: "echo begun; exec sleep 60"' 'id: b, run: echo b'
	collect 3 -r r.yaml
	same "$(statuses) $(text_of a)" "a:timeout b:ok begun"
}

@test "recipe steps: max_output ends a step that floods" {
	steps 'id: a, run: "yes", max_output: 64K, echo: false' 'id: b, run: echo b'
	collect 3 -r r.yaml
	same "$(statuses)" "a:failed b:ok"
	contains "$(step a '.reason + .fix')" max_output
	same "$(stat -c %s "$bundle/a.txt")" 65536
}

@test "recipe steps: --only and --skip choose steps, in the recipe's order" {
	steps 'id: a, run: echo a' 'id: bee, run: echo b' 'id: c, run: echo c'
	collect 0 -r r.yaml --only c,a
	same "$(statuses)" "a:ok bee:skipped c:ok"
	collect 0 -r r.yaml --skip a --skip c
	same "$(statuses)" "a:skipped bee:ok c:skipped"
	collect 2 -r r.yaml --only be
	contains "$stderr" "did you mean 'bee'"
	collect 2 -r r.yaml --only a --skip a
}

@test "recipe steps: -d is over the step's duration, and that over the recipe's" {
	steps 'id: a, run: "echo ${duration}"' 'id: b, run: "echo ${duration}", duration: 1m'
	echo 'duration: 7' >>r.yaml
	collect 0 -r r.yaml
	same "$(text_of a) $(text_of b)" "7 60"
	collect 0 -r r.yaml -d 2m
	same "$(text_of a) $(text_of b)" "120 120"
}

@test "echo_lines shows the start of a step's output, and the file has all of it" {
	recipe <<-'YAML'
		version: 1
		name: long
		steps:
		  - {id: long, run: seq 100000, echo_lines: 3}
		  - {id: short, run: seq 7 8, echo_lines: 2}
	YAML
	collect 0 -r r.yaml
	same "$output" "$(printf '%s\n' 1 2 3 7 8 "$bundle")"
	same "$(grep 'the rest is' <<<"$stderr")" "(the rest is in long.txt)"
	seq 100000 | cmp - "$bundle/long.txt"
}
