// SPDX-License-Identifier: MIT
#include "racer.h"

#include "../../../lib/slab/park.h"

#ifdef IL_PARK_POINTS

static _Thread_local struct racer *self;

static bool is_listed(const char *point, const char *list)
{
	const size_t length = strlen(point);

	for (const char *at = list; (at = strstr(at, point)); at += length) {
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	}
	return false;
}

static void stop_at(const char *point)
{
	self->at = point;
	require(!sem_post(&self->stopped) && !sem_wait(&self->go));
}

void racer_pass(const char *point)
{
	if (self && (self->points[0] == '*' || is_listed(point, self->points)))
		stop_at(point);
}

__attribute__((constructor)) static void install_hook(void)
{
	il_park_hook = racer_pass;
}

static void *racer_body(void *racer)
{
	self = racer;
	require(!sem_wait(&self->go));
	self->job(self->arg);
	stop_at("end");
	return NULL;
}

void racer_release(struct racer *racer, const char *points)
{
	racer->points = points;
	require(!sem_post(&racer->go));
}

const char *racer_await(struct racer *racer)
{
	require(!sem_wait(&racer->stopped));
	return racer->at;
}

const char *racer_run_to(struct racer *racer, const char *points)
{
	racer_release(racer, points);
	return racer_await(racer);
}

const char *racer_start(struct racer *racer, void (*job)(void *arg), void *arg, const char *points)
{
	*racer = (struct racer){ .job = job, .arg = arg };
	require(!sem_init(&racer->go, 0, 0) && !sem_init(&racer->stopped, 0, 0));
	racer->thread = spawn(racer_body, racer);
	return racer_run_to(racer, points);
}

void racer_finish(struct racer *racer)
{
	if (strcmp(racer->at, "end") != 0)
		racer_run_to(racer, "");
	racer_release(racer, "");
	join(racer->thread);
	require(!sem_destroy(&racer->go) && !sem_destroy(&racer->stopped));
}

#endif
