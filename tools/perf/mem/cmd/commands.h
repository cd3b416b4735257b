/* SPDX-License-Identifier: GPL-2.0 */
/* Subcommands of perf mem. @mem has the options that came before them. */
#ifndef __PERF_MEM_COMMANDS_H
#define __PERF_MEM_COMMANDS_H

struct mem_options;

int cmd_mem_share(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_data(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_pages(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_nodes(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_heatmap(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_export(int argc, const char **argv, struct mem_options *mem);
int cmd_mem_advise(int argc, const char **argv, struct mem_options *mem);

#endif /* __PERF_MEM_COMMANDS_H */
