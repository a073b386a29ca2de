/* SPDX-License-Identifier: MIT */
/*
 * Reading the caches and budgets of one copy of the library, with no lock. This is the only code
 * that follows the target's pointers. Each member that it uses must be in IL_ANCHOR_LAYOUT.
 */
#ifndef SLABTOP_WALK_H
#define SLABTOP_WALK_H

#include "rows.h"
#include "target.h"

/* Adds their rows, marked as of @copy. False if some part was unreadable or made no sense. */
bool walk_registry(struct target *target, uintptr_t address, size_t copy, struct rows *rows);

#endif
