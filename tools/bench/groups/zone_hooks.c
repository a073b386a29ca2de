/* SPDX-License-Identifier: MIT */
/* Real programs on each allocator, through their hooks: Lua tells it a size at free, SQLite not. */
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include "zone.h"

static const char trees[] =
	"local function grow(depth)\n"
	"  if depth == 0 then return {} end\n"
	"  return { grow(depth - 1), grow(depth - 1) }\n"
	"end\n"
	"local function count(tree)\n"
	"  return tree[1] and 1 + count(tree[1]) + count(tree[2]) or 1\n"
	"end\n"
	"local kept = grow(16)\n"
	"for depth = 4, 16, 4 do\n"
	"  for _ = 1, 1 << (17 - depth) do assert(count(grow(depth)) == (2 << depth) - 1) end\n"
	"end\n"
	"assert(count(kept) == (2 << 16) - 1)\n";

static const char records[] =
	"math.randomseed(1)\n"
	"local random, all, size = math.random, {}, 50000\n"
	"local function record(id)\n"
	"  local tags = {}\n"
	"  for n = 1, random(0, 6) do tags[n] = n end\n"
	"  return { id = id, name = 'user' .. id, text = ('x'):rep(random(10, 300)), tags = tags }\n"
	"end\n"
	"for id = 1, size do all[id] = record(id) end\n"
	"for _ = 1, 3 * size do\n"
	"  local id = random(size)\n"
	"  assert(all[id].id == id)\n"
	"  all[id] = record(id)\n"
	"end\n";

static void report(uint64_t start)
{
	struct rusage usage;

	bench_result("time", (double)(bench_now_ns() - start) / 1e6);
	if (getrusage(RUSAGE_SELF, &usage))
		bench_fail("getrusage: %s", strerror(errno));
	bench_result("peak", (double)usage.ru_maxrss * 1024 / MIB);
}

static void *lua_hook(void *arg, void *object, size_t old_size, size_t size)
{
	(void)arg;
	if (!size) {
		if (object)
			any_free_sized(object, old_size);
		return NULL;
	}
	if (!object)
		return any_alloc(size);
#ifdef HEAP_tcmalloc
	/* Its realloc() may give a block of another class than the sized free would work out. */
	void *const copy = any_alloc(size);

	if (copy) {
		memcpy(copy, object, size < old_size ? size : old_size);
		any_free_sized(object, old_size);
	}
	return copy;
#else
	return any_realloc(object, size);
#endif
}

void zone_lua(const char *script)
{
	const int is_trees = strcmp(script, "trees") == 0;

	if (!is_trees && strcmp(script, "records") != 0)
		bench_fail("no script is called '%s'", script);

	const uint64_t start = bench_now_ns();
	lua_State *const lua = lua_newstate(lua_hook, NULL);

	if (!lua)
		bench_fail("out of memory");
	luaL_openlibs(lua);
	if (luaL_dostring(lua, is_trees ? trees : records))
		bench_fail("Lua: %s", lua_tostring(lua, -1));
	lua_close(lua);
	report(start);
	bench_version("Lua", LUA_VERSION_MAJOR "." LUA_VERSION_MINOR "." LUA_VERSION_RELEASE);
}

static void *sql_alloc(int size)
{
	return any_alloc((size_t)size);
}

static void sql_free(void *object)
{
	any_free(object);
}

static void *sql_realloc(void *object, int size)
{
	return any_realloc(object, (size_t)size);
}

static int sql_size(void *object)
{
	return (int)any_usable_size(object);
}

static int sql_round(int size)
{
	return (size + 7) & ~7;
}

static int sql_init(void *arg)
{
	(void)arg;
	return SQLITE_OK;
}

static void sql_run(sqlite3 *db, const char *sql)
{
	if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
		bench_fail("SQLite: %s", sqlite3_errmsg(db));
}

/* Every statement is parsed anew, which is where SQLite allocates most. */
void zone_sqlite(const char *rows)
{
	static const sqlite3_mem_methods hook = {
		sql_alloc, sql_free, sql_realloc, sql_size, sql_round, sql_init, NULL, NULL,
	};
	const uint32_t count = (uint32_t)bench_number(rows, 1, 10000000);
	const uint64_t start = bench_now_ns();
	uint64_t seed = 1;
	char sql[160];
	sqlite3 *db;

	if (sqlite3_config(SQLITE_CONFIG_MALLOC, &hook) != SQLITE_OK ||
	    sqlite3_open(":memory:", &db) != SQLITE_OK)
		bench_fail("cannot start SQLite");
	sql_run(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, body BLOB);"
		    "CREATE INDEX by_name ON t(name); BEGIN");
	for (uint32_t id = 0; id < count; id++) {
		const uint32_t name = bench_random_below(&seed, count);

		snprintf(sql, sizeof(sql), "INSERT INTO t VALUES(%u, 'user%u', zeroblob(%u))", id,
			 name, bench_random_below(&seed, 2000));
		sql_run(db, sql);
	}
	for (uint32_t n = 0; n < count / 2; n++) {
		snprintf(sql, sizeof(sql), "SELECT id, length(body) FROM t WHERE name = 'user%u'",
			 bench_random_below(&seed, count));
		sql_run(db, sql);
	}
	sql_run(db, "COMMIT");
	sqlite3_close(db);
	report(start);
	bench_version("SQLite", sqlite3_libversion());
}
