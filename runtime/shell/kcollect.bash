# shellcheck shell=bash
# Completion of kcollect for bash. The program itself says what may come next.

_kcollect() {
	local current=${COMP_WORDS[COMP_CWORD]} word before=() offers

	# bash has made three words of --option=VALUE.
	[[ $current != = ]] || current=
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == = ]] || before+=("$word")
	done
	COMPREPLY=()
	offers=$("${COMP_WORDS[0]/#\~/$HOME}" completion --offer -- "${before[@]}" "$current" 2>/dev/null)
	while IFS=$'\t' read -r word _; do
		case $word in
		:files) compopt -o default ;;
		:folders) compopt -o dirnames ;;
		:commands) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
		?*) COMPREPLY+=("$word") ;;
		esac
	done <<<"$offers"
}

complete -F _kcollect kcollect kcollect-aarch64 kcollect-x86_64
