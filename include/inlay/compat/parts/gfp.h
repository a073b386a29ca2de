/* SPDX-License-Identifier: MIT */
/* Part of <linux/slab.h>: allocation flags. One that the project has defined as a macro is kept. */
#ifndef IL_LINUX_GFP_H_
#define IL_LINUX_GFP_H_

#include <inlay/slab.h>

#include <stdlib.h>

#ifndef gfp_t
/**
 * typedef gfp_t - Allocation flags.
 *
 * __GFP_ZERO fills the memory with zeros. __GFP_NOFAIL never returns NULL: it empties the caches,
 * tries again, and then aborts. GFP_KERNEL, GFP_ATOMIC, GFP_NOFS, GFP_NOWAIT and __GFP_NOWARN
 * change nothing. To keep a typedef of your own, also define gfp_t as a macro for itself.
 */
typedef unsigned int gfp_t;
#endif

#ifndef GFP_KERNEL
#define GFP_KERNEL 0x1U
#endif
#ifndef GFP_ATOMIC
#define GFP_ATOMIC 0x2U
#endif
#ifndef GFP_NOFS
#define GFP_NOFS 0x4U
#endif
#ifndef GFP_NOWAIT
#define GFP_NOWAIT 0x8U
#endif
#ifndef __GFP_NOWARN
#define __GFP_NOWARN 0x400U
#endif
#ifndef __GFP_ZERO
#define __GFP_ZERO 0x100U
#endif
#ifndef __GFP_NOFAIL
#define __GFP_NOFAIL 0x200U
#endif

__extension__ IL_STATIC_ASSERT_(
	!((GFP_KERNEL | GFP_ATOMIC | GFP_NOFS | GFP_NOWAIT | __GFP_NOWARN) &
	  (__GFP_ZERO | __GFP_NOFAIL)),
	"a GFP flag has the bit of __GFP_ZERO or __GFP_NOFAIL: define all or none");

/* After a failure: whether to try again. The second reap is the one that releases idle memory. */
static inline IL_COLD_ bool il_linux_retry_(unsigned int gfp, unsigned int *failures)
{
	if (!(gfp & __GFP_NOFAIL))
		return false;
	if (++*failures > 2) {
		(void)fputs("inlay: out of memory in a __GFP_NOFAIL allocation\n", stderr);
		abort();
	}
	il_cache_flush_thread();
	il_cache_reap_all();
	return true;
}

#endif
