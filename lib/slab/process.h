/* SPDX-License-Identifier: MIT */
/* Setting up what the caches need once in each process. */
#ifndef IL_LIB_SLAB_PROCESS_H_
#define IL_LIB_SLAB_PROCESS_H_

/*
 * Installs the hook for thread exit and the fork handlers, unless that has been done. Returns 0 or
 * -ENOMEM. After a failure, the next call tries again.
 */
int il_process_attach(void);

#endif
