/* SPDX-License-Identifier: MIT */
/* What the caches need from the process as a whole: to hear of thread exit and of fork. */
#ifndef IL_LIB_SLAB_PROCESS_H_
#define IL_LIB_SLAB_PROCESS_H_

/* 0 or a negative errno. A later call tries again. */
int il_process_attach(void);

#endif
