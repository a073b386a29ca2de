// SPDX-License-Identifier: MIT
/*
 * il_cache_create(), il_zone_create() and il_budget_create(). They check their arguments, read the
 * environment and set errno. The functions in life.h then build the object.
 */
#include "life.h"
#include "os/barrier.h"
#include "process.h"

#include <inlay/budget.h>
#include <inlay/inspect.h>
#include <inlay/object.h>
#include <inlay/zone.h>

#include <string.h>

#define CREATE_KNOWN_FLAGS (IL_CACHE_HWALIGN | IL_CACHE_DEBUG | IL_CACHE_ROUGH_PEAK)

/*
 * Makes a static link pull in every file whose public functions read a struct il_cache. Otherwise a
 * program could export only some of those functions. Its plugins would then call the rest in their
 * own copy of the library, on caches that the program's copy has made.
 */
__attribute__((__used__)) static void (*const create_whole_library[])(void) = {
	(void (*)(void))il_cache_fail_every,
	(void (*)(void))il_cache_print_profile,
	(void (*)(void))il_cache_print_slabinfo,
	(void (*)(void))il_explain_fault,
	(void (*)(void))il_move,
};

static const struct il_cache_options create_defaults;

static bool create_options_are_valid(const struct il_cache_options *options, size_t size)
{
	return !(options->flags & ~CREATE_KNOWN_FLAGS) && il_links_extent(options->links) <= size &&
	       !memcmp(options->reserved_, create_defaults.reserved_, sizeof(options->reserved_));
}

/* Sets errno and returns false if the request is not @valid, or il_process_attach() fails. */
static bool create_begin(bool valid)
{
	if (valid && !il_process_attach())
		return true;
	errno = valid ? ENOMEM : EINVAL;
	return false;
}

static struct il_env create_read_env(const char *name)
{
	const struct il_env env = il_env_read(name);

	if (env.no_membarrier)
		il_barrier_switch_off();
	return env;
}

static void *create_end(void *made)
{
	if (!made)
		errno = ENOMEM;
	return made;
}

struct il_cache *il_cache_create(const char *name, size_t size, size_t align,
				 const struct il_cache_options *options)
{
	if (!options)
		options = &create_defaults;
	if (!create_begin(name && size && size <= IL_CACHE_MAX_BYTES &&
			  align <= IL_CACHE_MAX_BYTES && !(align & (align - 1)) &&
			  create_options_are_valid(options, size)))
		return NULL;

	const struct il_env env = create_read_env(name);

	return create_end(il_cache_make(name, size, align, options, &env, NULL));
}

struct il_zone *il_zone_create(const char *name, const struct il_cache_options *options)
{
	if (!options)
		options = &create_defaults;
	if (!create_begin(name && create_options_are_valid(options, IL_CACHE_MAX_BYTES) &&
			  !options->limit && !options->ctor && !options->dtor && !options->arg))
		return NULL;

	const struct il_env env = create_read_env(name);

	return create_end(il_zone_make(name, options, &env));
}

struct il_budget *il_budget_create(const char *name, size_t bytes)
{
	return create_begin(name != NULL) ? create_end(il_budget_make(name, bytes)) : NULL;
}
