/* SPDX-License-Identifier: MIT */
/* The workloads of the aged group. Each gets the arguments that aged.c lists for it. */
#ifndef BENCH_AGED_H
#define BENCH_AGED_H

/* aged_churn.c */
void aged_expire(char *const *args);
void aged_bursts(char *const *args);
void aged_neighbours(char *const *args);

/* aged_flood.c */
void aged_shuffled(char *const *args);
void aged_latency(char *const *args);

/* aged_memory.c */
void aged_phases(char *const *args);
void aged_idle(char *const *args);

#endif
