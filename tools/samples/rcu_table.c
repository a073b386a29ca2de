// SPDX-License-Identifier: MIT
/*
 * A read-mostly table of leases, with liburcu. Usage: rcu_table [SECONDS]
 *
 * Readers look leases up and list them, with no lock. Writers never change a lease that readers can
 * see: they put a new one in its place, and the old one goes back to its cache through call_rcu()
 * and il_free(). The cache knows the links, so it would refuse a lease that was left on a list.
 *
 * The program runs both sides flat out, and exits with 0 if every lease that a reader met was whole
 * and every one was freed in the end.
 */
#include <inlay/hash.h>
#include <inlay/links.h>
#include <inlay/object.h>
#include <inlay/rculist.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <urcu.h>

#define CLIENTS 64
#define READERS 2
#define WRITERS 2
/* Bounds the leases that wait for a grace period, however long a reader stalls. */
#define MOST_LEASES 4096

struct lease {
	uint32_t client;
	uint32_t address;
	uint64_t seal; /* of those two, for a reader to check */
	struct il_hlist_node by_client;
	struct il_list_node by_age;
	struct rcu_head rcu;
};

IL_CACHE_DEFINE(leases, struct lease, by_client, by_age);

static struct leases *cache;
static pthread_mutex_t write_lock = PTHREAD_MUTEX_INITIALIZER;
static struct il_hlist table[16];
static struct il_list oldest_first;

static uint64_t seal_of(const struct lease *lease)
{
	return il_hash_u32(lease->address, lease->client);
}

/* Needs a read-side section or write_lock. The result is good until that ends. */
static struct lease *find(uint32_t client)
{
	struct lease *lease;

	il_hlist_table_for_each_possible_rcu(lease, table, by_client, il_hash_u32(client, 0))
		if (lease->client == client)
			break;
	return lease;
}

static void free_lease(struct rcu_head *rcu)
{
	il_free(il_container_of(rcu, struct lease, rcu));
}

/* Gives @client a lease, in the place of any that it has. Not for a read-side section. */
static int grant(uint32_t client, uint32_t address)
{
	struct lease *old, *lease;

	while (!(lease = leases_alloc(cache))) {
		if (errno != ENOSPC)
			return -errno;
		rcu_barrier();
	}
	lease->client = client;
	lease->address = address;
	lease->seal = seal_of(lease);

	pthread_mutex_lock(&write_lock);
	old = find(client);
	if (old) {
		il_hlist_replace_rcu(&old->by_client, &lease->by_client);
		il_list_replace_rcu(&old->by_age, &lease->by_age);
		call_rcu(&old->rcu, free_lease);
	} else {
		il_hlist_table_add_rcu(&lease->by_client, table, il_hash_u32(client, 0));
		il_list_add_tail_rcu(&lease->by_age, &oldest_first);
	}
	pthread_mutex_unlock(&write_lock);
	return 0;
}

/* Ends up to @count of the oldest leases. */
static void expire(size_t count)
{
	struct lease *lease;

	pthread_mutex_lock(&write_lock);
	while (count-- && (lease = il_list_first_entry(&oldest_first, struct lease, by_age))) {
		il_hlist_del_rcu(&lease->by_client);
		il_list_del_rcu(&lease->by_age);
		call_rcu(&lease->rcu, free_lease);
	}
	pthread_mutex_unlock(&write_lock);
}

/* The rest is the load. */

static atomic_bool stop;
static atomic_ullong met, granted, faults;

static void *reader(void *unused)
{
	unsigned long long count = 0;

	rcu_register_thread();
	for (uint32_t client = 0; !stop; client = (client + 1) % CLIENTS) {
		const struct lease *lease;

		rcu_read_lock();
		lease = find(client);
		if (lease && lease->seal != seal_of(lease))
			faults++;
		il_list_for_each_entry_rcu(lease, &oldest_first, by_age) {
			if (lease->seal != seal_of(lease))
				faults++;
			count++;
		}
		rcu_read_unlock();
	}
	rcu_unregister_thread();
	met += count;
	return unused;
}

static void *writer(void *unused)
{
	rcu_register_thread();
	while (!stop) {
		const uint64_t random = il_hash_u64(granted++, 0);

		if (grant(random % CLIENTS, (uint32_t)(random >> 32)))
			faults++;
		/* Now and then this empties the whole table under the readers. */
		if ((random >> 8) % CLIENTS == 0)
			expire((random >> 16) % CLIENTS);
	}
	rcu_unregister_thread();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[READERS + WRITERS];
	char *end = NULL;
	const unsigned long seconds = argc > 1 ? strtoul(argv[1], &end, 10) : 1;

	if (argc > 2 || (end && *end) || seconds < 1 || seconds > 86400) {
		fputs("usage: rcu_table [SECONDS], from 1 to 86400\n", stderr);
		return 2;
	}
	cache = leases_create(NULL);
	if (!cache) {
		perror("rcu_table");
		return 1;
	}
	leases_set_limit(cache, MOST_LEASES);

	for (int i = 0; i < READERS + WRITERS; i++) {
		errno = pthread_create(&threads[i], NULL, i < READERS ? reader : writer, NULL);
		if (errno) {
			perror("rcu_table");
			return 1;
		}
	}
	sleep((unsigned int)seconds);
	stop = true;
	for (int i = 0; i < READERS + WRITERS; i++)
		pthread_join(threads[i], NULL);

	/* The cache may go only when the last callback has run. */
	rcu_register_thread();
	expire(CLIENTS);
	rcu_barrier();
	rcu_unregister_thread();
	if (leases_destroy(cache))
		faults++;

	printf("%llu leases granted, %llu met by readers, %llu faults\n", granted, met, faults);
	return faults != 0;
}
