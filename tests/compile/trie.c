// SPDX-License-Identifier: MIT
/* Every trie macro compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/trie.h>

struct route {
	unsigned char address[4];
	int hop;
	struct il_trie_node node;
};

int use(struct route *route, const struct il_trie *fixed);

int use(struct route *route, const struct il_trie *fixed)
{
	static struct route fallback = { { 0 }, 0, IL_TRIE_NODE_INIT };
	struct il_trie trie = IL_TRIE_INIT;
	const struct route *outer, *inner;
	struct route *pos, *next;
	int hops = !il_trie_find_add(&fallback.node, &trie, NULL, 0);

	hops += !il_trie_find_add(&route->node, &trie, route->address, 24);
	il_trie_for_each_entry(outer, fixed, node)
		il_trie_for_each_under(inner, fixed, outer->address, outer->node.bits, node)
			hops += inner->hop;
#if FAIL == 1 /* warning: wrong-pointer */
	il_trie_del(&trie, &route->node);
#elif FAIL == 2 /* warning: drops-const */
	il_trie_del(&route->node, fixed);
#elif FAIL == 3 /* error: wrong-member */
	route = il_trie_entry(il_trie_first(&trie), struct route, hop);
#elif FAIL == 4 /* warning: wrong-pointer */
	il_trie_for_each_entry(pos, &route->node, node)
		hops++;
#elif FAIL == 5 /* error: writes-const */
	il_trie_entry((const struct il_trie_node *)&route->node, struct route, node)->hop = 0;
#elif FAIL == 6 /* error: wrong-member */
	il_trie_for_each_under(pos, &trie, route->address, 8, hop)
		hops++;
#endif
	il_trie_for_each_under_safe(pos, next, &trie, route->address, 8, node)
		il_trie_del(&pos->node, &trie);
	il_trie_for_each_entry_safe(pos, next, &trie, node)
		il_trie_del(&pos->node, &trie);
	return hops + (il_trie_entry(il_trie_first(fixed), struct route, node) == route);
}
