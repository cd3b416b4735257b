#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # apt and the inner shells expand their own variables
# usage: [RELEASES="bookworm trixie"] [TARGETS="try test"] tests/project/clean-roots.sh
#
# What a new user does: the tarball, and then the README's commands, as an ordinary
# user with sudo in a fresh root of each Debian release. It needs root, for chroot.
# Only the compiler's cache is kept from one run to the next, in build/clean.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

mirror_of()
{
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

# as_user COMMAND: the mounts are private, and end with the command.
as_user()
{
	unshare --mount sh -ec 'mount --rbind "$1" "$1"; cd "$1"
		mount -t proc proc proc; mount --rbind /sys sys; mount --rbind /dev dev
		mount --bind "$2" home/user/.cache
		exec chroot . env -i TERM=xterm /sbin/runuser -l user -c "$3"' sh "$root" "$cache" "$1"
}

# Like a minimal installation, with what it takes to get the project and type "make"
make_root()
{
	rm -rf --one-file-system "$root"
	debootstrap --variant=minbase --include=sudo,make,ca-certificates "$1" "$root" \
		"$(mirror_of Debian)" >"$root.log" || return
	echo "deb $(mirror_of Debian-Security) $1-security main" >>"$root/etc/apt/sources.list"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	cp /etc/hosts "$root/etc"
	chroot "$root" useradd -m -u 4321 -s /bin/bash user
	echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
	mkdir -p "$cache" "$root"/home/user/{.cache,perf-phys,tarball}
	git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -c | tar -C "$root/home/user/perf-phys" -x
	tar -C "$root/home/user/tarball" --strip-components=1 -xf "$BUILD"/dist/perf-phys-*-"$(
		uname -m | sed s/aarch64/arm64/)".tar.gz
	gcc -O2 -g -pthread -o "$root/home/user/stats" "$ROOT/scripts/demo/stats.c"
	chown -R 4321:4321 "$root/home/user" "$cache"
}

if [ "$(id -u)" != 0 ]; then
	fail "clean roots" "this needs root"
	exit
fi
mkdir -p "$BUILD/clean"
for release in ${RELEASES:-bookworm trixie}; do
	root=$BUILD/clean/$release cache=$BUILD/clean/$release-cache
	check "$release: a root is made" make_root "$release"
	check "$release: it has no compiler" as_user '! type cc gcc'
	matches "$release: the tarball finds the demo's false sharing" 'Fix: .*replies' "$(as_user '
		PATH=$HOME/tarball/bin:$PATH
		perf-phys mem record --heap -- ./stats >output && perf-phys mem share' 2>&1)"
	for target in ${TARGETS:-try test}; do
		if as_user "cd perf-phys && make $target" >"$root-$target.log" 2>&1; then
			pass "$release: make $target: $(tail -n 1 "$root-$target.log")"
		else
			fail "$release: make $target" "$(tail -n 60 "$root-$target.log")"
		fi
	done
done
