#!/bin/bash
# Usage: run-tests.sh SUITE...
# Runs cmocka programs, bats files and folders of them, and ends with one line of totals.
# TEST_FILTER picks tests by name. Under CI=true a skipped test counts as failed.
#
# Most tests spend their time waiting, so TEST_JOBS suites run at once. A bats file that needs a quiet
# machine says "# Runs alone" on a line of its own, and is run afterwards with nothing beside it.
# TEST_TAGS picks the bats tests that match any of its words, such as `measures` or `!measures`.
#
# Real processes on a crowded machine sometimes miss a deadline. So a few bats tests that fail there
# get a second try by themselves, which is said. A sanitizer's objection always stands.
set -uo pipefail

export LANGUAGE=en # whatever the developer's own is
passed=0 failed=0 skipped=0 second_tries=3 filters=()
for tag in ${TEST_TAGS-}; do
	filters+=(--filter-tags "$tag")
done
results=$(mktemp -d) || exit
trap 'rm -rf "$results"' EXIT

# Usage: run_suite SUITE TAP_FILE
run_suite() {
	local began=$SECONDS

	if [[ $1 == *.bats ]]; then
		# A shell starts its background jobs with SIGINT ignored.
		env --default-signal timeout --foreground --signal=KILL "${SUITE_SECONDS:-300}" \
			bats --tap --print-output-on-failure "${filters[@]}" \
			${TEST_FILTER:+--filter "$TEST_FILTER"} "$1"
	else
		CMOCKA_MESSAGE_OUTPUT=TAP "$1"
	fi </dev/null >"$2" 2>&1
	echo $? >"$2.status"
	if grep -qvx '1\.\.0' "$2"; then
		printf '# %s, %d s\n%s\n' "$1" $((SECONDS - began)) "$(<"$2")"
	fi
}

# Prints the planned, passed, failed and skipped tests. cmocka reports a skip as "not ok".
count_results() {
	awk '/^1\.\.[0-9]+/ { planned += substr($1, 4) }
	     /^(not )?ok [0-9]/ {
		if (tolower($0) ~ / # skip/) skipped++
		else if ($1 == "ok") passed++
		else failed++
	     }
	     END { print planned + 0, passed + 0, failed + 0, skipped + 0 }' "$1"
}

# Usage: try_again SUITE TAP_FILE
# Turns each of its failures that passes now into an "ok".
try_again() {
	local number name

	! grep -qE 'Sanitizer|runtime error:|status 99' "$2" || return 0
	while ((second_tries > 0)) && read -r _ _ number name; do
		((second_tries--))
		# shellcheck disable=SC2001 # a class of characters
		TEST_FILTER="^$(sed 's/[][\.*^$+?(){}|]/\\&/g' <<<"$name")\$" run_suite "$1" "$2.again"
		grep -qxF "ok 1 $name" "$2.again" || continue
		echo "# passed only at a second try: $name"
		sed -i "s/^not ok $number /ok $number /" "$2"
		grep -q '^not ok' "$2" || sed -i 's/^1$/0/' "$2.status"
	done < <(grep '^not ok [0-9]' "$2")
}

suites=() alone=()
for given; do
	if [[ -d $given ]]; then
		mapfile -t -O "${#alone[@]}" alone < <(grep -lx '# Runs alone' "$given"/*.bats)
		# The largest first, so that no long one is left to run by itself at the end.
		mapfile -t -O "${#suites[@]}" suites < <(grep -LZx '# Runs alone' "$given"/*.bats | xargs -0r ls -S)
	else
		suites+=("$given")
	fi
done
together=${#suites[@]}
suites+=("${alone[@]}")

for index in "${!suites[@]}"; do
	while (($(jobs -rp | wc -l) >= (index < together ? ${TEST_JOBS:-4} : 1))); do
		wait -n
	done
	run_suite "${suites[index]}" "$results/$index" &
done
wait

for index in "${!suites[@]}"; do
	suite=${suites[index]}
	[[ $suite != *.bats ]] || ((index >= together)) || try_again "$suite" "$results/$index"
	status=$(<"$results/$index.status")
	read -r planned ok not_ok skips < <(count_results "$results/$index")
	reported=$((ok + not_ok + skips))

	# A crash, an early exit or a leak found at exit leaves no "not ok" line.
	if ((not_ok == 0 && (status != 0 || reported < planned))); then
		echo "not ok - $suite ended with status $status after $reported of $planned tests"
		not_ok=1
	fi
	((passed += ok, failed += not_ok, skipped += skips))
done

if [[ ${CI-} == true ]] && ((skipped > 0)); then
	echo "# $skipped skipped, which counts as failed in CI"
	((failed += skipped, skipped = 0))
fi
if ((passed + failed + skipped == 0)); then
	echo "not ok - no test ran${TEST_FILTER:+: no name matches $TEST_FILTER}"
	failed=1
fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
