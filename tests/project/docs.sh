#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual builds, and names only targets that exist.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

check "Sphinx builds the pages without a warning" "$ROOT/scripts/docs"

named=$(grep -ohE '(`|^ +|^|\$ |sudo )make [a-z][a-z-]+' "$ROOT/README.md" \
	"$ROOT"/Documentation/admin-guide/perf-phys/*.rst | sed 's/.*make //' | sort -u)
matches "the manual names the demo" '^demo$' "$named"
equal "every target that it names is in make help" "" \
	"$(grep -vxFf <(make -s -C "$ROOT" help | cut -d' ' -f1) <<<"$named")"
