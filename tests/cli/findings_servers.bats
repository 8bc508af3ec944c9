#!/usr/bin/env bats
# Findings from composed data: what real servers under real load have shown.
# shellcheck disable=SC2154 # variables that the helpers set

load helpers
load composing

setup() {
	common_setup
}

teardown() {
	common_teardown
}

# profiled USER-ONLY: a target that spends 70% of its time in the kernel, with the stacks of stdin.
profiled() {
	compose 2 ".steps = [{id: \"profile\", status: \"ok\", files: [\"profile.folded\"], user_only: $1}]"
	cat >"$bundle/profile.folded"
	printf '["process",100,300,700,0,1]\n["task",100,100,"app"]\n["thread",100,800000,0,5,0]\n' | compose_samples
}

@test "composed: system calls are named, however the kernel's entry is spelt" {
	profiled false <<-END
		app;write;el0_svc_common.constprop.0_[k];invoke_syscall_[k];__arm64_sys_write_[k];ksys_write_[k] 25
		app;flush;do_syscall_64_[k];ksys_write_[k];vfs_write_[k] 15
		app;writev;do_syscall_64_[k];do_writev_[k];do_iter_write_[k] 20
		app;stat;do_syscall_64_[k];__se_sys_newfstatat.isra.0_[k] 10
		app;sys_check;do_page_fault_[k] 30
	END
	same "$(report '.facts["profile.syscalls"]')" "write 40%, writev 20%, newfstatat 10%"
	same "$(report '[.metrics | keys[] | select(startswith("profile.syscall."))] | length')" 3
	contains "$(report .summary)" "write 40%, writev 20%"
}

@test "composed: a profile that could not see the kernel gives no zeros for it" {
	profiled true <<<'app;[unknown];[unknown];send 100'
	same "$(report '.metrics | has("profile.network_percent") or has("profile.fault_percent")')" false
	same "$(report '.quality["profile.hottest.percent"][0]')" user_only
	same "$(report '.findings[] | select(.id == "cpu.kernel-heavy").next')" "sudo kcollect run -r quick -p 100"
	run -0 "$KCOLLECT" report b
	contains "$output" "Hot functions in user mode only"
	lacks "$output" "from [unknown]"

	mv b user
	profiled false <<<'app;main;send 100'
	same "$(report '.metrics["profile.network_percent"]')" 0
	run -0 "$KCOLLECT" compare --json user b
	contains "$(jq -r '.warnings[]' <<<"$output")" "Different profiles: user in"
}

# sessions TITLE...: PostgreSQL, with a session of each title.
sessions() {
	rm -rf b
	compose 2 ".target.processes += ($(jq -nc '$ARGS.positional' --args "$@") |
		map({name: \"postgres\", argv: [\"postgres: shop shop 10.0.0.7(40112) \" + .]}))"
	one_thread 0 500 | compose_samples
}

@test "composed: PostgreSQL's sessions queue for a lock, but a few that wait are usual" {
	sessions "UPDATE waiting"{,,,} COMMIT idle{,,,,,}
	same "$(report '.findings[0] | "\(.id): \(.title)"')" \
		"lock.postgres: 4 of its 11 sessions wait for a row or table lock"
	sessions "UPDATE waiting"{,,,} COMMIT "idle in transaction"{,,,,,}
	same "$(warnings)" ""
}

# beside NAME IS-OURS: a process that takes half a CPU of two full ones, for which the target queues.
beside() {
	rm -rf b
	compose 2
	compose_samples <<-END
		["process",100,1500,0,0,2]
		["task",100,100,"app"]
		["thread",100,1000000,900000,5,0]
		["cpu",0,1000,0,0,0,null]
		["cpu",1,1000,0,0,0,null]
		["other",7,"$1",$2,1,0,500]
	END
}

@test "composed: a benchmark's client, and the collection's own share, are remarked on" {
	beside wrk 0
	same "$(report '[.findings[].id] | join(" ")')" "cpu.saturated capture.load-generator"
	contains "$(report .summary)" "It shares them with wrk, which uses 0.50."
	beside jcmd 1
	same "$(report '[.findings[].id] | join(" ")')" "cpu.saturated capture.intrusive"
}

@test "composed: threads queue on their own CPU, and the others are busy too" {
	compose 2 '.target.cpus = "0"'
	compose_samples <<-END
		["process",100,1000,0,0,2]
		["task",100,100,"app"]
		["task",101,100,"app"]
		["thread",100,500000,500000,5,0]
		["thread",101,500000,500000,5,0]
		["cpu",0,1000,0,0,0,null]
		["cpu",1,1000,0,0,0,null]
	END
	same "$(warnings)" cpu.confined
	contains "$(report .summary)" "On average 1 of its threads wait for CPUs 0"
}
