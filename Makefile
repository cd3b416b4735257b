# SPDX-License-Identifier: GPL-2.0
# The only entry point. A "##" comment after a target is its line in "make help".

LINUX ?= /usr/src/linux-source-6.12.tar.xz
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
HOST_ARCH := $(subst aarch64,arm64,$(shell uname -m))
ARCHS ?= $(or $(ARCH),x86_64 arm64)
ARCHS := $(ARCHS)
ARCH ?= $(HOST_ARCH)
# CI sets this. A new compiler's warning must not stop a user's build.
WERROR ?= 0
WARNINGS := -Wall $(if $(filter-out 0,$(WERROR)),-Werror)

override BUILD := $(abspath $(BUILD))
TREE := $(BUILD)/linux
export BUILD LINUX JOBS WERROR

ifneq ($(words $(CURDIR) $(BUILD)),2)
$(error The kernel can't be built in a path that has a space)
endif

# Kbuild and perf give these names other meanings.
MAKEOVERRIDES :=
unexport ARCH ARCHS CONFIG DESTDIR NEEDS PREFIX
MAKEFLAGS += --no-print-directory
SHELL := /bin/bash
.SHELLFLAGS := -eo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:

# Relative paths let clones, and the stock and patched trees, share the cache.
export CCACHE_BASEDIR := $(BUILD)
export CCACHE_NOHASHDIR := 1
# perf's build puts each object's full path in this option, which changes no code.
export CCACHE_IGNOREOPTIONS := -Wp,-MT,*
# A miss then runs the compiler once, without a preprocessor pass first.
export CCACHE_DEPEND := 1

TRIPLET_x86_64 := x86_64-linux-gnu
TRIPLET_arm64 := aarch64-linux-gnu
cross = $(if $(filter $(HOST_ARCH),$(1)),,$(TRIPLET_$(1))-)

ifeq ($(TRIPLET_$(ARCH)),)
$(error ARCH is x86_64 or arm64, not "$(ARCH)")
endif

.PHONY: all deps deps-all tree stock-tree refresh port clean help
all: perf ## the default: the same as perf

deps: ## install the Debian packages that the build and "make test" need
	@scripts/deps build vm test

# One group of scripts/packages
deps-%:
	@scripts/deps $*

deps-all: ## also install those for arm64, the linters and the slow suites
	@scripts/deps build vm test arm64 package all

tree: ## assemble build/linux from LINUX= (a 6.12.y or 7.3.y tree or tarball) and the series
	@scripts/deps build $(filter arm64,$(ARCH))
	@scripts/tree "$(LINUX)"

# Stops at a conflict in the files of one part: perf, man, kernel, selftests or all.
tree-for-%: tree
	@scripts/require $*

stock-tree: tree
	@[ -e $(BUILD)/stock/linux/Makefile ] || { \
		rm -rf $(BUILD)/stock/unpacking; mkdir -p $(BUILD)/stock/unpacking; \
		git -C $(TREE) archive base | tar -C $(BUILD)/stock/unpacking -xm; \
		mv $(BUILD)/stock/unpacking $(BUILD)/stock/linux; }

refresh: ## carry edits in build/linux back to their patches [PATCH=name FILES=paths]
	@scripts/refresh "$(PATCH)" $(FILES)

port: ## resolve the conflicts between the series and LINUX=
	@scripts/deps build
	@scripts/tree "$(LINUX)" --bare
	@scripts/port

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list the targets
	@grep -h '^[a-z-]*:.* ## ' $(MAKEFILE_LIST) | sort | \
		awk '{ sub(/:.* ## /, "\t"); split($$0, f, "\t"); printf "%-17s %s\n", f[1], f[2] }'

include $(sort $(wildcard scripts/mk/*.mk))
