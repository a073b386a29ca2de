/* SPDX-License-Identifier: MIT */
/*
 * Seeded routing tables, and addresses to look up in them.
 *
 * The lengths have about the shares that they have in the Internet's table, with a few longer
 * routes such as a router has for its own network. IPv4 prefixes lie anywhere in the unicast space.
 * IPv6 prefixes lie in providers' /32 blocks, which lie in five registries' /12 blocks.
 */
#ifndef BENCH_ROUTES_H
#define BENCH_ROUTES_H

#include <endian.h>
#include <stdbool.h>

#include "../bench.h"

#define ROUTES_PER_PROVIDER 8U

/* In network order. An IPv4 address is the first four bytes, and the rest is zero. */
struct address {
	uint64_t words[2];
};

struct prefix {
	struct address address;
	unsigned bits;
};

/* How often each length is drawn, relative to the others. */
/* clang-format off */
static const unsigned ipv4_weights[129] = {
	[8] = 2, [9] = 2, [10] = 4, [11] = 10, [12] = 30, [13] = 60, [14] = 120, [15] = 210,
	[16] = 1350, [17] = 850, [18] = 1400, [19] = 2500, [20] = 4500, [21] = 5300, [22] = 11300,
	[23] = 10200, [24] = 61500, [25] = 80, [26] = 80, [27] = 80, [28] = 60, [29] = 80,
	[30] = 100, [31] = 30, [32] = 200,
};

static const unsigned ipv6_weights[129] = {
	[19] = 1, [20] = 7, [21] = 2, [22] = 3, [23] = 4, [24] = 15, [25] = 5, [26] = 8, [27] = 10,
	[28] = 90, [29] = 2200, [30] = 320, [31] = 160, [32] = 11500, [33] = 1700, [34] = 1600,
	[35] = 600, [36] = 3500, [37] = 500, [38] = 1000, [39] = 750, [40] = 9000, [41] = 600,
	[42] = 1200, [43] = 550, [44] = 9500, [45] = 1100, [46] = 2400, [47] = 3000, [48] = 47500,
	[52] = 30, [56] = 300, [60] = 30, [64] = 500, [112] = 10, [126] = 50, [127] = 50,
	[128] = 200,
};
/* clang-format on */

static inline struct address address_mask(unsigned bits)
{
	struct address mask = { { 0, 0 } };

	memset(&mask, 0xff, bits / 8);
	if (bits % 8)
		((unsigned char *)&mask)[bits / 8] = (unsigned char)(0xff00 >> bits % 8);
	return mask;
}

static BENCH_INLINE struct address address_and(struct address a, struct address b)
{
	return (struct address){ { a.words[0] & b.words[0], a.words[1] & b.words[1] } };
}

static inline unsigned draw_length(uint64_t *state, const unsigned *weights)
{
	unsigned total = 0, bits = 0;

	for (unsigned each = 0; each <= 128; each++)
		total += weights[each];
	for (uint64_t left = bench_random(state) % total; left >= weights[bits]; bits++)
		left -= weights[bits];
	return bits;
}

/* Any address of the space that a table of @count routes is drawn from. */
static inline struct address draw_address(uint64_t *state, bool ipv6, size_t count)
{
	static const uint64_t registries[] = { 0x240, 0x260, 0x280, 0x2a0, 0x2c0 };

	if (!ipv6) {
		const uint64_t unicast = (1U << 24) + bench_random(state) % (223U << 24);

		return (struct address){ { htobe64(unicast << 32), 0 } };
	}

	uint64_t provider = bench_random(state) % (count / ROUTES_PER_PROVIDER);
	const uint64_t block = registries[provider % 5] << 20 | bench_random(&provider) >> 44;
	const uint64_t network = block << 32 | bench_random(state) >> 32;

	return (struct address){ { htobe64(network), bench_random(state) } };
}

/* It may have been drawn before. */
static inline struct prefix draw_prefix(uint64_t *state, bool ipv6, size_t count)
{
	const unsigned bits = draw_length(state, ipv6 ? ipv6_weights : ipv4_weights);

	return (struct prefix){ address_and(draw_address(state, ipv6, count), address_mask(bits)),
				bits };
}

/* An address under @prefix, with random host bits. */
static inline struct address draw_host(uint64_t *state, bool ipv6, struct prefix prefix)
{
	const struct address all = address_mask(ipv6 ? 128 : 32), net = address_mask(prefix.bits);

	for (int i = 0; i < 2; i++)
		prefix.address.words[i] |= bench_random(state) & all.words[i] & ~net.words[i];
	return prefix.address;
}

#endif
