/* SPDX-License-Identifier: MIT */
/* Pushing memory down through the layers and back to the system. */
#ifndef IL_LIB_SLAB_RECLAIM_H_
#define IL_LIB_SLAB_RECLAIM_H_

/* For an allocation that found no memory: what every cache can give without a callback. */
void il_reclaim_urgently(void);

#endif
