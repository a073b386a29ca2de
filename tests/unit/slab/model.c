// SPDX-License-Identifier: MIT
/* Random calls on several caches, beside a model that is an array of the live objects. */
#include "fixture.h"

enum {
	MOST = 3000,
	BULK = 600
};

struct model {
	struct il_cache *cache;
	struct census census;
	size_t size, limit, live;
	bool constructed;
	uint64_t next_tag;
	struct {
		void *object;
		uint64_t tag;
	} held[MOST + BULK];
};

static void model_open(struct model *m, uint64_t *random)
{
	m->constructed = !test_below(random, 3);
	m->limit = test_below(random, 3) ? 0 : 1 + test_below(random, 700);
	m->size = 1 + test_below(random, (size_t)8 << test_below(random, 12));
	if (m->constructed) {
		m->size = sizeof(struct widget) - offsetof(struct widget, payload);
		m->cache = widget_cache(&m->census, m->limit);
	} else {
		m->cache = il_cache_create("model", m->size, 0,
					   &(struct il_cache_options){ .limit = m->limit });
	}
	require(m->cache);
}

static void *payload_of(const struct model *m, void *object)
{
	struct widget *widget = object;

	if (!m->constructed)
		return object;
	require(widget->self == widget);
	return widget->payload;
}

static void model_alloc(struct model *m, size_t n, bool bulk)
{
	void *objects[BULK];
	size_t got;

	if (m->live >= MOST)
		return;
	if (bulk)
		got = il_cache_alloc_bulk(m->cache, n, objects);
	else
		got = (objects[0] = il_cache_alloc(m->cache)) != NULL;
	if (m->limit && m->live + n > m->limit) {
		require(got == 0 && errno == ENOSPC);
		return;
	}
	require(got == n);
	for (size_t i = 0; i < n; i++, m->live++) {
		m->held[m->live].object = objects[i];
		m->held[m->live].tag = ++m->next_tag;
		stamp(payload_of(m, objects[i]), m->size, m->next_tag);
	}
}

static void *model_pick(struct model *m, uint64_t *random)
{
	if (!m->live)
		return NULL;

	size_t i = test_below(random, m->live);
	void *object = m->held[i].object;

	require(has_stamp(payload_of(m, object), m->size, m->held[i].tag));
	m->held[i] = m->held[--m->live];
	return object;
}

static void model_free(struct model *m, size_t n, bool bulk, uint64_t *random)
{
	void *objects[BULK], *copy[BULK];

	for (size_t i = 0; i < n; i++)
		objects[i] = copy[i] = test_below(random, 50) ? model_pick(m, random) : NULL;
	errno = EDOM;
	if (bulk)
		il_cache_free_bulk(m->cache, n, objects);
	else
		il_cache_free(m->cache, objects[0]);
	require(errno == EDOM);
	require(!memcmp(objects, copy, n * sizeof(*copy)));
}

static void model_close(struct model *m, uint64_t *random)
{
	while (m->live)
		il_cache_free(m->cache, model_pick(m, random));
	cr_assert_eq(il_cache_destroy(m->cache), 0);
	cr_assert_eq(widgets_in_being(&m->census), 0);
}

static void model_step(struct model *m, uint64_t *random)
{
	size_t n = 1 + test_below(random, test_below(random, 4) ? 20 : BULK);
	size_t op = test_below(random, 200);

	if (op < 60) {
		while (n--)
			model_alloc(m, 1, false);
	} else if (op < 120) {
		while (n--)
			model_free(m, 1, false, random);
	} else if (op < 155) {
		model_alloc(m, n, true);
	} else if (op < 185) {
		model_free(m, n, true, random);
	} else if (op < 189) {
		il_cache_shrink(m->cache);
		require(!m->constructed || widgets_in_being(&m->census) == (long)m->live);
	} else if (op < 193) {
		il_cache_reap_all();
	} else if (op < 195) {
		il_cache_flush_thread();
	} else if (op < 198) {
		require(!m->live || il_cache_destroy(m->cache) == -EBUSY);
	} else {
		model_close(m, random);
		model_open(m, random);
	}
}

Test(slab, random_calls_match_a_model)
{
	static struct model models[5];
	uint64_t random = test_seed();

	for (size_t i = 0; i < COUNT_OF(models); i++)
		model_open(&models[i], &random);
	for (size_t steps = scaled(30000); steps; steps--)
		model_step(&models[test_below(&random, COUNT_OF(models))], &random);
	for (size_t i = 0; i < COUNT_OF(models); i++)
		model_close(&models[i], &random);
}
