// SPDX-License-Identifier: MIT
/* Every timer macro compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/timer_wheel.h>

struct item {
	int value;
	struct il_list_node link;
	struct il_timer timer;
};

int use(struct item *item, const struct il_timer *fixed);

int use(struct item *item, const struct il_timer *fixed)
{
	static struct il_timer_wheel wheel = IL_TIMER_WHEEL_INIT;
	static struct il_timer spare = IL_TIMER_INIT;
	const struct item *reader = il_timer_entry(fixed, struct item, timer);
	struct il_timer *timer;
	int sum = reader->value;

	il_timer_arm(&spare, &wheel, 1);
	il_timer_wheel_for_each_expired(timer, &wheel, 1)
		il_timer_wheel_for_each_expired_entry(reader, &wheel, 2, timer)
			sum += reader->value;
	il_timer_wheel_for_each_expired_entry(item, &wheel, 3, timer)
		item->value++;
	item = il_timer_wheel_pop_entry(&wheel, struct item, timer);
#if FAIL == 1 /* warning: wrong-pointer */
	il_timer_arm(&wheel, &item->timer, 1);
#elif FAIL == 2 /* warning: wrong-pointer */
	il_timer_cancel(&item->link);
#elif FAIL == 3 /* error: wrong-member */
	il_timer_wheel_for_each_expired_entry(item, &wheel, 1, link)
		item->value++;
#elif FAIL == 4 /* warning: wrong-pointer */
	il_timer_wheel_for_each_expired(item, &wheel, 1)
		item->value++;
#elif FAIL == 5 /* error: wrong-member */
	il_timer_wheel_pop_entry(&wheel, struct item, value)->value++;
#elif FAIL == 6 /* error: writes-const */
	il_timer_entry(fixed, struct item, timer)->value++;
#elif FAIL == 7 /* error: wrong-member */
	il_timer_entry(&item->link, struct item, link)->value++;
#endif
	return item ? sum : 0;
}
