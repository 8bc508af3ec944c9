#!/bin/bash
# Usage: sysroot.sh DIR ARCH...
# Unpacks Debian's static libraries into DIR/ARCH/, and the source of cJSON, for which Debian has
# no static library, into DIR/cjson/. DIR/apt/ gets the private state of apt.
set -euo pipefail
# shellcheck source=private-apt.sh
source "$(dirname "$0")/private-apt.sh"

# The list lives here because make runs this script again whenever it changes.
PACKAGES=(libarchive-dev libbz2-dev libdeflate-dev libdw-dev libelf-dev libiberty-dev
	liblzma-dev libpcre2-dev libyaml-dev libzstd-dev nettle-dev zlib1g-dev)

unpack_cjson() (
	cd "$work"
	private_apt source --download-only cjson
	rm -rf "$dir/cjson"
	# apt has verified these files against the signed index; uploaders' keys are rarely installed.
	dpkg-source -q --no-check --no-copy -x cjson_*.dsc "$dir/cjson"
)

dir=$(realpath -m "$1")
shift

open_apt_state "$dir/apt"
for arch; do
	unpack_packages "$dir/$arch" "$arch" "${PACKAGES[@]}"
done
unpack_cjson
