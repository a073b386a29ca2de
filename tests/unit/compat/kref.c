// SPDX-License-Identifier: MIT
#include <linux/kref.h>

#include "support/support.h"

SUITE(compat_kref);

struct object {
	int releases;
	struct kref kref;
};

static void release(struct kref *kref)
{
	container_of(kref, struct object, kref)->releases++;
}

Test(compat_kref, releases_once_and_saturates_on_overflow_or_misuse)
{
	struct object object = { 0, KREF_INIT(2) }, full = { 0, KREF_INIT(0x7fffffff) };
	struct kref *const kref = &object.kref;

	test_catch_bugs();
	kref_get(kref);
	require(kref_get_unless_zero(kref) == 1 && kref_read(kref) == 4);
	for (int left = 3; left >= 0; left--)
		require(kref_put(kref, release) == !left && object.releases == !left);
	require(!kref_get_unless_zero(kref) && !kref_read(kref) && !test_bug_count());

	require(!kref_put(kref, release) && kref_read(kref) == 0xc0000000 && test_bug_count() == 1);
	kref_init(kref);
	require(kref_put(kref, release) && object.releases == 2);
	kref_get(kref);
	require(!kref_put(kref, release) && kref_read(kref) == 0xc0000000 && test_bug_count() == 2);

	kref_get(&full.kref);
	require(!kref_put(&full.kref, release) && kref_read(&full.kref) == 0xc0000000);
}
