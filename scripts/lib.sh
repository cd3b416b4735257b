# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every script needs: where the project and its build are, and how to stop.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")

say()
{
	printf '%s\n' "$*" >&2
}

die()
{
	say "${0##*/}: $*"
	exit "${DIE_STATUS:-1}"
}

# Sets $scratch to a folder that is removed on exit.
make_scratch()
{
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
}

# Runs the kernel's make in $source for $arch, with its output in $objects.
# shellcheck disable=SC2154 # the caller sets them
kbuild()
{
	make -C "$source" O="$objects" ARCH="$arch" CC="ccache ${CROSS_COMPILE:-}gcc" \
		HOSTCC="ccache gcc" -j"${JOBS:-$(nproc)}" "$@"
}

# The base's release, and when our sources last changed
package_version()
{
	echo "$(make -s -C "$BUILD/linux" kernelversion)+$(find "$ROOT/patches" "$ROOT/tools" -type f \
		-printf '%TY%Tm%Td.%TH%TM\n' | sort | tail -n 1)"
}

# sender name|email: whoever runs the build answers for its mails and packages.
sender()
{
	local -A unset=([name]=perf-phys [email]=perf-phys@localhost)

	git -C "$ROOT" config --default "${unset[$1]}" "user.$1"
}
