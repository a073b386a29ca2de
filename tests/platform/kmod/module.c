// SPDX-License-Identifier: MIT
/* Loads only if the self-test passes, and then is the driver that daemon.c talks to. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/vmalloc.h>

/* All of it, to show that no name of ours collides with the kernel's. */
#include <inlay/inlay.h>

#include "selftest.h"
#include "shared.h"

module_param_named(seed, il_selftest_seed, ullong, 0);
MODULE_PARM_DESC(seed, "Chooses the self-test's keys");
module_param_named(sabotage, il_selftest_sabotage, bool, 0);
MODULE_PARM_DESC(sabotage, "Damage a link, so that the self-test must fail");

/* A ring has one consumer at a time. */
static DEFINE_MUTEX(drain_lock);

static int shared_open(struct inode *inode, struct file *file)
{
	struct shared *shared = vmalloc_user(sizeof(*shared));

	if (!shared)
		return -ENOMEM;
	il_atomic_freelist_init(&shared->free, NR_SLOTS);
	file->private_data = shared;
	return 0;
}

static int shared_release(struct inode *inode, struct file *file)
{
	vfree(file->private_data);
	return 0;
}

static int shared_mmap(struct file *file, struct vm_area_struct *vma)
{
	return remap_vmalloc_range(vma, file->private_data, vma->vm_pgoff);
}

/* The daemon may write anything meanwhile, so every bound, this loop's too, is a constant. */
static long shared_drain(struct shared *shared)
{
	long sum = 0;

	for (int i = 0; i < NR_SLOTS; i++) {
		uint32_t index;
		int err = il_index_ring_pop(&shared->ring, shared->entries, NR_SLOTS, NR_SLOTS,
					    &index);

		if (err)
			return err == -EAGAIN ? sum : err;
		sum += READ_ONCE(shared->slots[index].value);
		err = il_atomic_freelist_free(&shared->free, shared->slots, link, NR_SLOTS, index);
		if (err)
			return err;
	}
	return sum;
}

static long shared_ioctl(struct file *file, unsigned int command, unsigned long unused)
{
	long result;

	if (command != SHARED_DRAIN)
		return -ENOTTY;
	mutex_lock(&drain_lock);
	result = shared_drain(file->private_data);
	mutex_unlock(&drain_lock);
	return result;
}

static const struct file_operations shared_operations = {
	.owner = THIS_MODULE,
	.open = shared_open,
	.release = shared_release,
	.mmap = shared_mmap,
	.unlocked_ioctl = shared_ioctl,
};

static struct miscdevice shared_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "inlay",
	.fops = &shared_operations,
};

static void say(const char *line)
{
	pr_info("%s\n", line);
}

static int __init selftest_init(void)
{
	const int failures = il_selftest(say);

	pr_info("verdict: %s, %d failures\n", failures ? "FAIL" : "PASS", failures);
	return failures ? -EINVAL : misc_register(&shared_device);
}

static void __exit selftest_exit(void)
{
	misc_deregister(&shared_device);
}

module_init(selftest_init);
module_exit(selftest_exit);

MODULE_DESCRIPTION("Self-test of inlay's freestanding layers");
/* The kernel's name for the MIT licence: it takes a bare "MIT" for a proprietary one. */
MODULE_LICENSE("Dual MIT/GPL");
