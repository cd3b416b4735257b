# SPDX-License-Identifier: GPL-2.0
# The series as mails, and the checks that a sender wants first.

.PHONY: series build-each-patch build-configs lint docs

series: tree-for-all ## write each series, with its cover letter, to build/series
	@scripts/series $(BUILD)/series

build-each-patch: series ## show that each series builds after each patch [ARCH= FOLDERS=]
	@scripts/build-each-patch $(BUILD)/series $(ARCH) $(FOLDERS)

build-configs: tree-for-kernel ## build with our options off, without THP or NUMA, for i386 and RISC-V
	@scripts/deps riscv
	@scripts/build-configs

lint: tree ## run checkpatch and shellcheck [FILES=paths]
	@scripts/deps all
	@tests/project/lint.sh $(FILES)

docs: tree ## build the manual into build/docs
	@scripts/deps all
	@scripts/docs
