#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the mocks expand their own variables
# scripts/deps on other distributions, with mocks of their package tools.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# mock NAME COMMANDS
mock()
{
	printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# deps SOURCE GROUP
deps()
{
	: >log
	PATH=$scratch/bin BUILD=$scratch/build LINUX=$1 "$ROOT/scripts/deps" "$2"
}

mkdir bin tree
for tool in awk cat dirname env fmt grep mkdir realpath sed sort tr xargs echo; do
	ln -s "$(type -P $tool)" bin
done
mock id 'echo 1000'
mock sudo 'echo "$*" >>log; "$@"'
debians=/usr/src/linux-source-6.12.none.tar.xz

output=$(deps $debians build 2>&1)
equal "without apt or a source, the build stops" 1 $?
matches "and one message says what to install and how to name a tree" \
	'libdw-dev.*make LINUX=PATH' "$(paste -s <<<"$output")"
check "with a tree it goes on" deps tree build
equal "and does not say so again" "" "$(deps tree build 2>&1)"

rm -r build
mock apt-get '[[ " $* " != *" "@(linux-perf|linux-source-6.12)" "* ]] || exit 100
	[[ $* != *"install -y"* ]] || printf "installed %s, \n" "$@" >>installed'
mock dpkg-query 'cat installed'
echo 'installed libtcmalloc-minimal4t64, libtcmalloc-minimal4 (= 2.16), other' >installed
matches "a package that apt lacks is named" '^ +linux-perf$' "$(deps tree test 2>&1)"
only "the others are installed, but not one that was renamed" 'install -y.* jq ' tcmalloc "$(<log)"
deps tree test
equal "and the next run needs no sudo" "" "$(<log)"
refuses "a missing source is explained there too" 'make LINUX=PATH' deps $debians build
