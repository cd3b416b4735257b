// SPDX-License-Identifier: GPL-2.0
/* Writes the exported rows as CSV or as JSON Lines. */
#include "mem/output/file.h"
#include "mem/output/format.h"
#include "mem/report/export/write.h"

static const char * const column_names[MEM_COLUMN_MAX] = {
	[MEM_COLUMN_HOST] = "host",
	[MEM_COLUMN_EVENT] = "event",
	[MEM_COLUMN_SOURCE] = "source",
	[MEM_COLUMN_TIME] = "time",
	[MEM_COLUMN_WALL_TIME] = "wall_time",
	[MEM_COLUMN_CPU] = "cpu",
	[MEM_COLUMN_CPU_NODE] = "cpu_node",
	[MEM_COLUMN_PID] = "pid",
	[MEM_COLUMN_TID] = "tid",
	[MEM_COLUMN_COMM] = "comm",
	[MEM_COLUMN_MODE] = "mode",
	[MEM_COLUMN_IP] = "ip",
	[MEM_COLUMN_SYMBOL] = "symbol",
	[MEM_COLUMN_DSO] = "dso",
	[MEM_COLUMN_VADDR] = "vaddr",
	[MEM_COLUMN_PADDR] = "paddr",
	[MEM_COLUMN_PADDR_UNKNOWN] = "paddr_unknown",
	[MEM_COLUMN_PAGE_SIZE] = "page_size",
	[MEM_COLUMN_CODE_PAGE_SIZE] = "code_page_size",
	[MEM_COLUMN_NODE] = "node",
	[MEM_COLUMN_NODE_KIND] = "node_kind",
	[MEM_COLUMN_TIER] = "tier",
	[MEM_COLUMN_MAPPING] = "mapping",
	[MEM_COLUMN_MAPPING_KIND] = "mapping_kind",
	[MEM_COLUMN_MAPPING_START] = "mapping_start",
	[MEM_COLUMN_MAPPING_END] = "mapping_end",
	[MEM_COLUMN_OFFSET] = "offset",
	[MEM_COLUMN_VARIABLE] = "variable",
	[MEM_COLUMN_VARIABLE_OFFSET] = "variable_offset",
	[MEM_COLUMN_PERIOD] = "period",
	[MEM_COLUMN_WEIGHT] = "weight",
	[MEM_COLUMN_WEIGHT2] = "weight2",
	[MEM_COLUMN_WEIGHT3] = "weight3",
	[MEM_COLUMN_DATA_SRC] = "data_src",
	[MEM_COLUMN_OP] = "op",
	[MEM_COLUMN_LEVEL] = "level",
	[MEM_COLUMN_SNOOP] = "snoop",
	[MEM_COLUMN_TLB] = "tlb",
	[MEM_COLUMN_LOCKED] = "locked",
	[MEM_COLUMN_BLOCKED] = "blocked",
	[MEM_COLUMN_CGROUP] = "cgroup",
	[MEM_COLUMN_TRANSACTION] = "transaction",
	[MEM_COLUMN_CALLCHAIN] = "callchain",
	[MEM_COLUMN_MAPPING_LABEL] = "mapping_label",
	[MEM_COLUMN_ALLOC_SITE] = "alloc_site",
	[MEM_COLUMN_ALLOC_FUNCTION] = "alloc_function",
	[MEM_COLUMN_ALLOC_SRCLINE] = "alloc_srcline",
	[MEM_COLUMN_ALLOC_ID] = "alloc_id",
	[MEM_COLUMN_ALLOC_SIZE] = "alloc_size",
	[MEM_COLUMN_ALLOC_OFFSET] = "alloc_offset",
};

static void write_csv_header(FILE *out)
{
	struct mem_csv csv = { .out = out };

	for (int i = 0; i < MEM_COLUMN_MAX; i++)
		mem_csv__text(&csv, column_names[i]);
	mem_csv__end(&csv);
}

static void write_csv(const struct mem_value *row, FILE *out)
{
	struct mem_csv csv = { .out = out };

	for (int i = 0; i < MEM_COLUMN_MAX; i++) {
		if (row[i].type == MEM_VALUE_UINT)
			mem_csv__uint(&csv, row[i].number);
		else if (row[i].type == MEM_VALUE_HEX)
			mem_csv__hex(&csv, row[i].number);
		else
			mem_csv__text(&csv, row[i].type == MEM_VALUE_TEXT ? row[i].text : NULL);
	}
	mem_csv__end(&csv);
}

static void write_json(const struct mem_value *row, FILE *out)
{
	struct mem_json json = { .out = out, .compact = true };

	mem_json__object(&json, NULL);
	for (int i = 0; i < MEM_COLUMN_MAX; i++) {
		if (row[i].type == MEM_VALUE_UINT)
			mem_json__uint(&json, column_names[i], row[i].number);
		else if (row[i].type == MEM_VALUE_HEX)
			mem_json__hex(&json, column_names[i], row[i].number);
		else if (row[i].type == MEM_VALUE_TEXT)
			mem_json__text(&json, column_names[i], row[i].text);
		else
			mem_json__null(&json, column_names[i]);
	}
	mem_json__end(&json);
}

int mem_writer__add(const struct mem_access *access, void *priv)
{
	struct mem_writer *writer = priv;
	int err = mem_export__fill(&writer->export, access);

	if (err)
		return err;

	if (writer->json) {
		write_json(writer->export.row, writer->output->file);
	} else {
		if (!writer->rows)
			write_csv_header(writer->output->file);
		write_csv(writer->export.row, writer->output->file);
	}
	writer->rows++;
	return mem_output__check(writer->output);
}

void mem_writer__finish(struct mem_writer *writer)
{
	if (!writer->rows && !writer->json)
		write_csv_header(writer->output->file);
}
