// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the whole records in a buffer of SPE packets.
 *
 * A record has no length and no start mark, only a last packet. When that is
 * lost, the record runs into the next and lends it its addresses. The driver
 * never splits a record between buffers, so what is open at the end is cut.
 */
#include <linux/bits.h>
#include <linux/types.h>

#include "../debug.h"
#include "arm-spe-framing.h"
#include "arm-spe-pkt-decoder.h"

/* Both addresses of an access agree in these bits, whatever the page size. */
#define PAGE_OFFSET_BITS	0xfff

/* What a record has at most one of */
enum {
	FIELD_PC	= BIT(0),
	FIELD_VIRT	= BIT(1),
	FIELD_PHYS	= BIT(2),
	FIELD_OP	= BIT(3),
};

struct candidate {
	const unsigned char *start;	/* NULL before the first packet */
	unsigned int fields;
	u64 virt, phys;
	bool malformed;
	bool has_bad_bytes;
	bool after_bad_byte;
	bool virt_after_bad_byte;
};

static unsigned int packet_field(const struct arm_spe_pkt *packet)
{
	if (packet->type == ARM_SPE_OP_TYPE)
		return FIELD_OP;
	if (packet->type != ARM_SPE_ADDRESS)
		return 0;

	switch (packet->index) {
	case SPE_ADDR_PKT_HDR_INDEX_INS:
		return FIELD_PC;
	case SPE_ADDR_PKT_HDR_INDEX_DATA_VIRT:
		return FIELD_VIRT;
	case SPE_ADDR_PKT_HDR_INDEX_DATA_PHYS:
		return FIELD_PHYS;
	default:
		return 0;
	}
}

static void candidate__add(struct candidate *record, const unsigned char *at,
			   const struct arm_spe_pkt *packet)
{
	unsigned int field = packet_field(packet);

	if (!record->start)
		record->start = at;
	if (record->fields & field)
		record->malformed = true;
	record->fields |= field;

	if (field == FIELD_OP && packet->index > SPE_OP_PKT_HDR_CLASS_BR_ERET)
		record->malformed = true;
	if (field == FIELD_PHYS)
		record->phys = packet->payload;
	if (field == FIELD_VIRT) {
		record->virt = packet->payload;
		record->virt_after_bad_byte = record->after_bad_byte;
	}
	record->after_bad_byte = false;
}

static bool candidate__is_sound(const struct candidate *record)
{
	if (record->malformed || !(record->fields & FIELD_PC))
		return false;
	if (!record->has_bad_bytes)
		return true;

	/* A bad byte may be a broken header, whose payload then passes for packets. */
	if (record->fields & FIELD_PHYS)
		return (record->fields & FIELD_VIRT) &&
		       !((record->virt ^ record->phys) & PAGE_OFFSET_BITS);
	return !record->virt_after_bad_byte;
}

static void candidate__drop(struct candidate *record, struct arm_spe_damage *damage)
{
	if (record->start)
		damage->records++;
	*record = (struct candidate){};
}

bool arm_spe_find_record(const unsigned char **buf, size_t *len, struct arm_spe_damage *damage)
{
	struct candidate record = {};
	struct arm_spe_pkt packet;
	int size;

	for (size_t pos = 0; pos < *len; pos += size) {
		size = arm_spe_do_get_packet(*buf + pos, *len - pos, &packet);
		if (size == ARM_SPE_NEED_MORE_BYTES) {
			damage->cut_packets++;
			break;
		}
		if (size <= 0) {
			damage->bad_packets++;
			record.has_bad_bytes = record.start;
			record.after_bad_byte = record.start;
			size = 1;
			continue;
		}
		if (packet.type == ARM_SPE_PAD)
			continue;

		/* A second PC: the first record lost its end, and another starts here. */
		if (record.fields & packet_field(&packet) & FIELD_PC)
			candidate__drop(&record, damage);
		candidate__add(&record, *buf + pos, &packet);

		if (packet.type != ARM_SPE_END && packet.type != ARM_SPE_TIMESTAMP)
			continue;
		if (candidate__is_sound(&record)) {
			*len -= record.start - *buf;
			*buf = record.start;
			return true;
		}
		candidate__drop(&record, damage);
	}

	candidate__drop(&record, damage);
	*len = 0;
	return false;
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void arm_spe_damage__warn(const struct arm_spe_damage *damage)
{
	if (!damage->bad_packets && !damage->cut_packets && !damage->records)
		return;

	ui__warning("Arm SPE: skipped %zu bad packet%s, %zu cut packet%s and %zu incomplete %s.\n",
		    damage->bad_packets, plural(damage->bad_packets),
		    damage->cut_packets, plural(damage->cut_packets),
		    damage->records, damage->records == 1 ? "record" : "records");
}
