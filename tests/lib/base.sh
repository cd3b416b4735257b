# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The base of the tested tree, for the suites that check the patches themselves.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# patches COMMAND...: runs a function of scripts/patches.sh, which would end a suite at an error
patches()
{
	bash -c '. "$0"; read_base; "$@"' "$ROOT/scripts/patches.sh" "$@"
}

# shellcheck disable=SC2016,SC2034 # it is for the suites
BASE=$(patches eval 'echo $BASE')

# cut_down_base FOLDER: only the files that the series touches, which is far quicker
cut_down_base()
{
	local touched

	# shellcheck disable=SC2016
	mapfile -t touched < <(patches eval 'patch_touches $(series)' | sort -u)
	git -C "$BUILD/linux" archive base Makefile MAINTAINERS "${touched[@]}" | tar -C "$1" -x
}
