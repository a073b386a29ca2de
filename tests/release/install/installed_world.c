// SPDX-License-Identifier: MIT
/* For check-install: adds a record to the world in a file, and prints how many it then has. */
#include <inlay/world_sqlite.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	static const struct il_world_type type = { .size = sizeof(int) };
	const struct il_world_options options = { .store = il_world_sqlite_open(argv[argc - 1]) };

	if (!options.store && errno != ENOTSUP)
		return 1;

	struct il_world *world = il_world_create(&type, 1, &options);
	struct il_region *region = world ? il_region_begin(world, NULL, IL_REGION_UNPLACED) : NULL;
	struct il_world_record *record = region ? il_region_create_begin(region, 0, 0) : NULL;
	int count = 0;

	if (!record)
		return 1;
	record->placed = false;
	if (il_region_create_end(region, record))
		return 1;
	il_region_for_each(record, region)
		count++;
	if (il_region_end(region) || il_world_commit(world) || il_world_destroy(world))
		return 1;
	il_world_sqlite_close(options.store);
	printf("%d\n", count);
	return 0;
}
