// SPDX-License-Identifier: MIT
/*
 * Usage: planted BUG, a row of the tables in docs/slab/checkers.md. Commits that bug, says so on stderr,
 * and cleans up as a correct program would. Build it without optimisation, which removes bugs.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <inlay/inlay.h>

#include "planted.h"

/* Odd, so that a checker has to be exact to the byte. */
#define SIZE 45
#define STRIDE 48
#define DAMAGED 20

struct conn {
	struct il_list_node lru;
	struct il_htable_node by_id;
	struct il_timer idle;
	struct il_list requests;
};

IL_CACHE_DEFINE(conns, struct conn, lru, by_id, idle, requests);

static struct il_cache *victims, *twins, *others;
static struct il_zone *zone; /* of the victims, for the bugs that need one */
static struct conns *conns;  /* takes the victims' place, for the bugs that need links */
static struct il_list lru;
static struct il_htable by_id;
static struct il_timer_wheel wheel;
static struct conn *stale;
static void *held[10000];
static size_t nr_held;
static volatile char sink;
static bool keep_caches;
static unsigned turns;

/* The two functions that reports should name. */
static void *make_object(void)
{
	void *object;

	if (conns)
		object = conns_alloc(conns);
	else if (zone)
		object = il_zone_alloc(zone, SIZE);
	else
		object = il_cache_alloc(victims);
	require(object, "allocation");
	return object;
}

static void drop_object(void *object)
{
	if (conns)
		conns_free(conns, object);
	else if (zone)
		il_zone_free(zone, object, SIZE);
	else
		il_cache_free(victims, object);
}

/* MSan and Memcheck let an undefined byte be copied, and object when it decides something. */
static void branch_on(const char *object)
{
	if (object[DAMAGED] == 7)
		sink = 1;
}

/* An object that was freed before @frees other frees, and then @allocations that are kept. */
static char *dangling(size_t frees, size_t allocations)
{
	char *object = make_object();

	memset(object, 1, SIZE);
	require(il_cache_alloc_bulk(victims, frees, held) == frees, "bulk allocation");
	drop_object(object);
	il_cache_free_bulk(victims, frees, held);
	while (nr_held < allocations)
		held[nr_held++] = il_cache_zalloc(victims);
	return object;
}

static void write_after_free(void)
{
	dangling(0, 0)[DAMAGED] = 7;
}

static void write_after_reuse(void)
{
	dangling(0, 100)[DAMAGED] = 7;
}

static void write_much_later(void)
{
	dangling(5000, COUNT_OF(held))[DAMAGED] = 7;
}

static void read_after_free(void)
{
	branch_on(dangling(0, 0));
}

static void read_after_reuse(void)
{
	branch_on(dangling(0, 100));
}

static void write_at(int offset)
{
	char *object = make_object();

	object[offset] = 7;
	fputs("planted: done\n", stderr);
	drop_object(object);
}

static void overflow(void)
{
	write_at(SIZE);
}

static void underflow(void)
{
	write_at(-1);
}

static void read_past_padding(void)
{
	char *const object = make_object();

	branch_on(object + STRIDE - DAMAGED);
	drop_object(object);
}

static void double_free(void)
{
	il_cache_free(victims, dangling(0, 0));
}

static void double_free_apart(void)
{
	il_cache_free(victims, dangling(1, 0));
}

static void *free_again(void *object)
{
	il_cache_free(victims, object);
	fputs("planted: done\n", stderr);
	return NULL;
}

/* The shrink comes while the slab has a live object, or the report would be of a foreign pointer. */
static void double_free_by_thread(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, free_again, dangling(0, 0)), "a thread");
	pthread_join(thread, NULL);
	il_cache_shrink(victims);
}

static void wrong_cache_same_size(void)
{
	il_cache_free(twins, make_object());
}

static void wrong_cache_other_size(void)
{
	il_cache_free(others, make_object());
}

static void interior_pointer(void)
{
	il_cache_free(victims, (char *)make_object() + 8);
}

static void foreign_pointer(void)
{
	il_cache_free(victims, malloc(200));
}

/* Of recycled memory, which was once written. */
static void uninitialised_read(void)
{
	drop_object(memset(make_object(), 1, SIZE));

	char *object = make_object();

	branch_on(object);
	drop_object(object);
}

/* Has two threads take turns by means that order nothing, and that no checker takes for a race. */
static void end_turn(void)
{
	__atomic_add_fetch(&turns, 1, __ATOMIC_RELAXED);
}

static void await_turn(unsigned turn)
{
	while (__atomic_load_n(&turns, __ATOMIC_RELAXED) < turn)
		sched_yield();
}

static void use_cache(void)
{
	il_cache_free(victims, il_cache_alloc(victims));
}

static void *write_first(void *object)
{
	use_cache();
	((char *)object)[DAMAGED] = 7;
	use_cache();
	end_turn();
	await_turn(2);
	return NULL;
}

/* Both threads use the cache between their writes, which must not pass for synchronisation. */
static void data_race(void)
{
	char *const object = make_object();
	pthread_t thread;

	require(!pthread_create(&thread, NULL, write_first, object), "a thread");
	await_turn(1);
	use_cache();
	object[DAMAGED] = 8;
	end_turn();
	pthread_join(thread, NULL);
	drop_object(object);
}

static void read_cleared_arena(void)
{
	struct il_arena arena;

	require(!il_arena_init(&arena, NULL), "creation");

	char *const object = il_arena_alloc(&arena, SIZE, 0);

	memset(object, 1, SIZE);
	il_arena_clear(&arena);
	branch_on(object);
	il_arena_destroy(&arena);
}

static void read_removed_from_pool(void)
{
	struct il_pool *const pool = il_pool_create(SIZE, 0, NULL);
	il_handle handle;

	require(pool, "creation");

	char *const object = il_pool_add(pool, &handle);

	memset(object, 1, SIZE);
	il_pool_remove(pool, handle);
	branch_on(object);
	il_pool_destroy(pool);
}

static void leak_then_destroy(void)
{
	make_object();
}

static void leak(void)
{
	make_object();
	keep_caches = true;
}

static void leaked_cycle(void)
{
	char *one = make_object(), *other = make_object();

	memcpy(one, &other, sizeof(other));
	memcpy(other, &one, sizeof(one));
	keep_caches = true;
}

static void use_zone(void)
{
	zone = il_zone_create("victim", NULL);
	require(zone, "creation");
}

static void overflow_in_class(void)
{
	use_zone();
	overflow();
}

static void uninitialised_in_zone(void)
{
	use_zone();
	uninitialised_read();
}

static void wrong_size_same_class(void)
{
	use_zone();
	il_zone_free(zone, make_object(), SIZE + 1);
}

static void wrong_size_other_class(void)
{
	use_zone();
	il_zone_free(zone, make_object(), 100);
}

static void relink_first(void *from, void *to, void *pointers)
{
	(void)from;
	*(char **)pointers = to;
}

static void forgotten_pointer(void)
{
	char *const object = make_object();
	char *pointers[] = { object, object };

	il_move(object, relink_first, pointers);
	pointers[1][DAMAGED] = 7;
	fputs("planted: done\n", stderr);
	il_free(pointers[0]);
}

static struct conn *first_conn(void)
{
	conns = conns_create(NULL);
	require(conns, "creation");

	/* Brings the thread's magazine into being, so that the next calls can run inline. */
	conns_free(conns, conns_alloc(conns));
	return make_object();
}

static void free_on_list(void)
{
	struct conn *const conn = first_conn();

	il_list_add(&conn->lru, &lru);
	drop_object(conn);
}

static void free_in_table(void)
{
	struct conn *const conn = first_conn();

	il_htable_add(&conn->by_id, &by_id, 1);
	drop_object(conn);
}

static void free_with_timer(void)
{
	struct conn *const conn = first_conn();

	il_timer_arm(&conn->idle, &wheel, 10);
	drop_object(conn);
}

static void free_with_entries(void)
{
	static struct il_list_node request;
	struct conn *const conn = first_conn();

	il_list_add(&request, &conn->requests);
	drop_object(conn);
}

static void relink_all_but_timer(void *from, void *to, void *unused)
{
	(void)unused;
	il_list_replace(&((struct conn *)from)->lru, &((struct conn *)to)->lru);
}

static void forgotten_link(void)
{
	struct conn *conn = first_conn(), *crowd[300];

	/* Leaves the slab sparse, or a plain cache would see no reason to move anything. */
	require(conns_alloc_bulk(conns, COUNT_OF(crowd), crowd), "bulk allocation");
	conns_free_bulk(conns, COUNT_OF(crowd) - 1, crowd);
	conns_shrink(conns);

	il_list_add(&conn->lru, &lru);
	il_timer_arm(&conn->idle, &wheel, 10);
	conn = il_move(conn, relink_all_but_timer, NULL);
	il_list_del(&conn->lru);
	il_timer_cancel(&conn->idle);
	conns_free_bulk(conns, 2, (struct conn *[]){ conn, crowd[COUNT_OF(crowd) - 1] });
}

/* One object is in use, one is freed, and one has left its list and is forgotten. */
static void reachable_leak(void)
{
	stale = first_conn();
	il_list_add(&stale->lru, &lru);
	il_list_add(&((struct conn *)make_object())->lru, &lru);
	drop_object(make_object());
	il_list_del(&stale->lru);
	keep_caches = true;
}

static void name_leak(void *object, void *unused)
{
	(void)unused;
	require(object == stale, "the audit");
	fputs("planted: the audit found it\n", stderr);
}

static void audited_leak(void)
{
	reachable_leak();
	il_cache_audit(conns_cache(conns), name_leak, NULL);
}

static const struct {
	const char *name;
	void (*commit)(void);
} bugs[] = {
	{ "write after free", write_after_free },
	{ "write after free and 100 allocations", write_after_reuse },
	{ "write after free, 5,000 frees and reuse", write_much_later },
	{ "read after free", read_after_free },
	{ "read after free and 100 allocations", read_after_reuse },
	{ "overflow by one byte", overflow },
	{ "underflow by one byte", underflow },
	{ "read past the padding", read_past_padding },
	{ "double free", double_free },
	{ "double free, with another free between", double_free_apart },
	{ "double free, from another thread", double_free_by_thread },
	{ "free while on a list", free_on_list },
	{ "free while in a hash table", free_in_table },
	{ "free with an armed timer", free_with_timer },
	{ "free with a head that is not empty", free_with_entries },
	{ "link that `relink` forgot", forgotten_link },
	{ "wrong cache, same size", wrong_cache_same_size },
	{ "wrong cache, other size", wrong_cache_other_size },
	{ "interior pointer", interior_pointer },
	{ "foreign pointer", foreign_pointer },
	{ "overflow inside a zone's class", overflow_in_class },
	{ "wrong size, same class", wrong_size_same_class },
	{ "wrong size, other class", wrong_size_other_class },
	{ "write by a pointer that `relink` forgot", forgotten_pointer },
	{ "uninitialised read", uninitialised_read },
	{ "uninitialised read in a zone", uninitialised_in_zone },
	{ "data race", data_race },
	{ "read after an arena is cleared", read_cleared_arena },
	{ "read after removal from a pool", read_removed_from_pool },
	{ "leak, then destroy", leak_then_destroy },
	{ "leak", leak },
	{ "leaked cycle", leaked_cycle },
	{ "leak with a stale pointer", reachable_leak },
	{ "leak with a stale pointer, then an audit", audited_leak },
	{ "correct program", correct_program },
};

/* A stale pointer on the stack would hide a leak. */
static void wipe_stack(void)
{
	volatile char bytes[16384];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 0;
}

/* The access is then made again, and kills the process. */
static void explain_fault(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)context;
	il_explain_fault(info->si_addr, STDERR_FILENO);
}

/* Only with guard pages, since a sanitizer has a handler of its own. */
static void catch_faults(void)
{
	const char *const debug = getenv("INLAY_DEBUG");
	const struct sigaction action = { .sa_sigaction = explain_fault,
					  .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND) };

	if (debug && strstr(debug, "guard"))
		require(!sigaction(SIGSEGV, &action, NULL), "a handler");
}

static void commit(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(bugs); i++) {
		if (!strcmp(name, bugs[i].name)) {
			bugs[i].commit();
			return;
		}
	}
	require(false, "no such bug");
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		for (size_t i = 0; i < COUNT_OF(bugs); i++)
			puts(bugs[i].name);
		return 0;
	}
	catch_faults();
	victims = il_cache_create("victim", SIZE, 8, NULL);
	twins = il_cache_create("twin", SIZE, 8, NULL);
	others = il_cache_create("other", 100, 0, NULL);
	require(victims && twins && others, "creation");

	/* As in a real program, no cache is empty when the bug strikes. */
	struct il_cache *const caches[] = { victims, twins, others };
	void *bystanders[COUNT_OF(caches)];

	for (size_t i = 0; i < COUNT_OF(caches); i++)
		bystanders[i] = il_cache_alloc(caches[i]);
	commit(argv[1]);
	fputs("planted: done\n", stderr);

	il_cache_free_bulk(victims, nr_held, held);
	for (size_t i = 0; i < COUNT_OF(caches); i++) {
		il_cache_free(caches[i], bystanders[i]);
		il_cache_shrink(caches[i]);
	}
	for (size_t i = 0; i < COUNT_OF(caches) && !keep_caches; i++) {
		if (il_cache_destroy(caches[i]))
			fputs("planted: busy\n", stderr);
	}
	if (il_zone_destroy(zone) || (!keep_caches && conns_destroy(conns)))
		fputs("planted: busy\n", stderr);
	wipe_stack();
	return 0;
}
