// SPDX-License-Identifier: MIT
/* A planted bug for the sample: a call_rcu() that waits for no reader. */
#include <urcu.h>

void __wrap_urcu_memb_call_rcu(struct rcu_head *head, void (*callback)(struct rcu_head *head));

void __wrap_urcu_memb_call_rcu(struct rcu_head *head, void (*callback)(struct rcu_head *head))
{
	callback(head);
}
