// SPDX-License-Identifier: MIT
#include <inlay/pool.h>

struct ship {
	int hull;
};

struct rock {
	double mass;
};

IL_POOL_DEFINE(ships, struct ship);
IL_POOL_DEFINE(rocks, struct rock);

/* These names are the program's. */
int ships_save(const char *path);
int ships_load(const char *path);

int use(struct ships *fleet, const struct rocks *belt, struct il_pool *pool,
	il_pool_write_fn writer, il_pool_read_fn reader)
{
	struct il_pool_options options = IL_ZERO_INIT_;
	ships_handle ship = IL_HANDLE_INIT;
	rocks_handle rock = IL_HANDLE_INIT;
	il_handle plain = IL_HANDLE_INIT;
	struct ship *s = ships_add(fleet, &ship);
	const struct rock *r;
	uint32_t index;
	int sum = 0;

	ships_destroy(ships_create(&options));
	il_pool_for_each_typed(ships, s, ship, fleet)
		il_pool_for_each_typed(rocks, r, rock, belt)
			sum += r->mass > s->hull;
	il_pool_for_each(index, pool)
		il_pool_for_each_entry(r, pool)
			il_pool_for_each_handle(s, plain, pool)
				sum += il_pool_remove(pool, plain);
	sum += il_pool_save_typed(rocks, belt, writer, NULL);
	sum += il_pool_load_typed(ships, &fleet, &options, reader, NULL);
#if FAIL == 1 /* error: wrong-value; another kind of handle */
	ships_get(fleet, rock);
#elif FAIL == 2	 /* error: wrong-value; an untyped handle in a typed pool */
	ships_remove(fleet, plain);
#elif FAIL == 3	 /* error: wrong-value; a typed handle in an untyped pool */
	il_pool_get(pool, ship);
#elif FAIL == 4	 /* warning: wrong-pointer; another kind of pool */
	ships_get(belt, ship);
#elif FAIL == 5	 /* warning: wrong-pointer; another kind of object */
	r = ships_get(fleet, ship);
#elif FAIL == 6	 /* warning: wrong-pointer; add writes only its own kind of handle */
	ships_add(fleet, &rock);
#elif FAIL == 7	 /* warning: drops-const; a const pool must not change */
	rocks_remove(belt, rock);
#elif FAIL == 8	 /* warning: wrong-pointer; a typed loop checks its cursor */
	il_pool_for_each_typed(ships, r, ship, fleet)
		sum++;
#elif FAIL == 9	 /* warning: wrong-pointer; and its handle */
	il_pool_for_each_typed(ships, s, rock, fleet)
		sum++;
#elif FAIL == 10 /* error: wrong-value; an index is no handle */
	il_pool_get(pool, index);
#elif FAIL == 11 /* warning: wrong-pointer; save checks the kind of pool */
	sum += il_pool_save_typed(ships, belt, writer, NULL);
#elif FAIL == 12 /* warning: wrong-pointer; and so does load */
	sum += il_pool_load_typed(rocks, &fleet, NULL, reader, NULL);
#endif
	return sum;
}
