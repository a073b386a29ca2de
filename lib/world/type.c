// SPDX-License-Identifier: MIT
/* Checking the declaration of a type, and packing a record by it. */
#include "type.h"

#define TYPE_MAX_ALIGN 4096U

/* A reference is stored, so its size must not depend on the width of a pointer. */
IL_STATIC_ASSERT_(sizeof(struct il_world_ref) == 16, "a reference takes 16 bytes");

static bool type_holds(const struct il_world_type *type, size_t offset, size_t bytes)
{
	return offset <= type->size && bytes <= type->size - offset;
}

/*
 * Whether two references overlap, so that one's id would be the other's pointer. The caller has
 * checked that each is aligned and inside the struct.
 */
static bool type_refs_overlap(const struct il_world_type *type)
{
	unsigned char taken[IL_WORLD_MAX_RECORD / sizeof(uint64_t)];

	memset(taken, 0, type->size / sizeof(uint64_t));
	for (size_t i = 0; i < type->nr_refs; i++) {
		unsigned char *const words = &taken[type->refs[i] / sizeof(uint64_t)];

		if (words[0] || words[1])
			return true;
		words[0] = words[1] = 1;
	}
	return false;
}

static const char *type_find_fault(const struct il_world_type *type)
{
	static const struct il_world_type zero;
	const size_t ref_align = _Alignof(struct il_world_ref);
	const bool tail_refs = type->flags & IL_WORLD_TAIL_REFS;

	if (type->size > IL_WORLD_MAX_RECORD)
		return "its size is above IL_WORLD_MAX_RECORD";
	if (type->align > TYPE_MAX_ALIGN || type->align & (type->align - 1))
		return "its alignment is not a power of two up to 4096";
	if (type->flags & ~(IL_WORLD_TAIL_REFS | IL_WORLD_INDEXED) ||
	    memcmp(type->reserved_, zero.reserved_, sizeof(zero.reserved_)) != 0)
		return "it has an unknown flag or a reserved word set";
	if (type->version > UINT16_MAX)
		return "its version is above 65535";
	if (type->pack && !type->unpack)
		return "it has a hook to pack but none to unpack";
	if (type->new_tail && !type->unpack)
		return "it has a hook for the tail but none to unpack";
	if ((type->nr_refs && !type->refs) || (type->nr_fields && !type->fields))
		return "it has a count without its array";
	if (((type->nr_refs || tail_refs) && il_type_align(type) < ref_align) ||
	    (tail_refs && type->size % ref_align))
		return "its references would be misaligned";
	for (size_t i = 0; i < type->nr_refs; i++) {
		if (type->refs[i] % ref_align ||
		    !type_holds(type, type->refs[i], sizeof(struct il_world_ref)))
			return "a reference is misaligned or outside the struct";
	}
	if (type_refs_overlap(type))
		return "two references overlap";
	for (size_t i = 0; i < type->nr_fields; i++) {
		const struct il_world_field *const field = &type->fields[i];

		if (!field->width || field->width > 8 || field->width & (field->width - 1))
			return "a field's width is not 1, 2, 4 or 8";
		if (field->count > type->size ||
		    !type_holds(type, field->offset, field->width * field->count))
			return "a field is outside the struct";
	}
	return NULL;
}

int il_type_check(const struct il_world_type *type, size_t number)
{
	const char *const fault = type_find_fault(type);

	return fault ? il_world_fail(-EINVAL, "type %zu: %s", number, fault) : 0;
}

int il_type_check_tail(const struct il_world_type *type, size_t tail)
{
	if (tail > IL_WORLD_MAX_RECORD - type->size)
		return il_world_fail(-E2BIG,
				     "a tail of %zu bytes takes a record past the limit of %u",
				     tail, IL_WORLD_MAX_RECORD);
	if (type->flags & IL_WORLD_TAIL_REFS && tail % sizeof(struct il_world_ref))
		return il_world_fail(-EINVAL, "a tail of %zu bytes is not whole references", tail);
	return 0;
}

static uint64_t type_mix(uint64_t fingerprint, uint64_t number)
{
	unsigned char bytes[16];

	il_put64(bytes, fingerprint);
	il_put64(bytes + 8, number);
	return il_checksum(&(struct il_place){ .kind = IL_PLACE_META }, bytes, sizeof(bytes));
}

/* The order of the fields counts: nothing else shows that two of one width have swapped places. */
uint64_t il_type_fingerprint(const struct il_world_type *type)
{
	uint64_t sum = type_mix(0, type->flags & IL_WORLD_TAIL_REFS);

	if (type->pack)
		return sum;
	sum = type_mix(type_mix(sum, type->size), type->nr_refs);
	for (size_t i = 0; i < type->nr_refs; i++)
		sum = type_mix(sum, type->refs[i]);
	if (type->fields)
		sum = type_mix(sum, type->nr_fields);
	for (size_t i = 0; type->fields && i < type->nr_fields; i++) {
		const struct il_world_field *const field = &type->fields[i];

		sum = type_mix(type_mix(type_mix(sum, field->offset), field->width), field->count);
	}
	return sum;
}

static void type_copy_field(const struct il_world_field *field, unsigned char *to,
			    const unsigned char *from)
{
	const size_t bytes = field->width * field->count;

	to += field->offset;
	from += field->offset;
	if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
		memcpy(to, from, bytes);
		return;
	}
	for (size_t i = 0; i < bytes; i++)
		to[i] = from[i ^ (field->width - 1)];
}

void il_type_convert(const struct il_world_type *type, void *to, const void *from, size_t size)
{
	const unsigned char *const in = from;
	unsigned char *const out = to;

	if (type->fields) {
		memset(out, 0, type->size);
		for (size_t i = 0; i < type->nr_fields; i++)
			type_copy_field(&type->fields[i], out, in);
		if (size > type->size)
			memcpy(out + type->size, in + type->size, size - type->size);
	} else {
		memcpy(out, in, size);
	}
	for (size_t i = 0, n = il_type_nr_refs(type, size); i < n; i++) {
		const size_t offset = il_type_ref_offset(type, i);
		const uint64_t id[2] = { il_get64(in + offset), 0 };

		memcpy(out + offset, id, sizeof(id));
	}
}
