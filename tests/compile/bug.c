// SPDX-License-Identifier: MIT
#include <inlay/bug.h>

void handler(const struct il_bug *bug);
void writer(struct il_bug *bug);

bool use(const int *object)
{
	il_bug_set_handler(il_bug_set_handler(handler));
#if FAIL == 1 /* warning: wrong-callback; a handler may not change the report */
	il_bug_set_handler(writer);
#elif FAIL == 2 /* error: misspelt; a check that is switched off must still be valid code */
	if (IL_DEBUG_ON_(misspelt < 0, "negative", object))
		return false;
#endif
	return IL_BUG_ON_(!object, "null", object) || IL_DEBUG_ON_(*object < 0, "negative", object);
}
