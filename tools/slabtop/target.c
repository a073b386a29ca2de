// SPDX-License-Identifier: MIT
#include "target.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* A read costs one, and one more for each KiB. This is a few seconds' worth. */
#define ALLOWANCE ((size_t)1 << 21)

/* Divides the size of a page on every machine. */
#define SMALLEST_PAGE 4096U

static int last_error(void)
{
	if (errno == ENOENT)
		return -ESRCH;
	return errno == EACCES ? -EPERM : -errno;
}

int target_open(struct target *target, pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", (int)pid);
	*target = (struct target){ .pid = pid, .folder = open(path, O_RDONLY | O_DIRECTORY) };
	if (target->folder >= 0)
		return 0;

	const int err = last_error();

	/* /proc may be mounted so as to hide the processes of other users. Signal 0 sends nothing. */
	return err == -ESRCH && (!kill(pid, 0) || errno == EPERM) ? -EPERM : err;
}

void target_close(struct target *target)
{
	close(target->folder);
}

static void read_name(struct target *target)
{
	const int fd = openat(target->folder, "comm", O_RDONLY);

	if (fd < 0)
		return;

	const ssize_t length = read(fd, target->name, sizeof(target->name));

	if (length > 0)
		target->name[length - 1] = '\0';
	close(fd);
}

/* An open maps file belongs to one address space, and is empty once that is gone. */
static bool has_memory(int maps)
{
	char first;

	return pread(maps, &first, 1, 0) == 1;
}

static int choose_thread(struct target *target, pid_t thread)
{
	char path[32];

	snprintf(path, sizeof(path), "task/%d/maps", (int)thread);

	const int fd = openat(target->folder, path, O_RDONLY);

	if (fd < 0)
		return last_error();

	const bool alive = has_memory(fd);

	target->maps = alive ? fdopen(fd, "r") : NULL;
	if (target->maps) {
		target->thread = thread;
		return 0;
	}
	close(fd);
	return alive ? -ENOMEM : -ESRCH;
}

int target_begin(struct target *target)
{
	const int fd = openat(target->folder, "task", O_RDONLY | O_DIRECTORY);

	if (fd < 0)
		return last_error();

	DIR *const threads = fdopendir(fd);
	int err = -ESRCH;

	if (!threads) {
		close(fd);
		return -ENOMEM;
	}
	for (const struct dirent *entry; err == -ESRCH && (entry = readdir(threads));) {
		if (entry->d_name[0] != '.')
			err = choose_thread(target, (pid_t)strtol(entry->d_name, NULL, 10));
	}
	closedir(threads);
	read_name(target);
	target->allowance = ALLOWANCE;
	target->error = 0;
	return err;
}

int target_end(struct target *target)
{
	const bool unchanged = target->error != -ESRCH && has_memory(fileno(target->maps));

	fclose(target->maps);
	target->maps = NULL;
	return unchanged ? target->error : -EAGAIN;
}

bool target_read(struct target *target, uintptr_t address, void *to, size_t bytes)
{
	const struct iovec local = { to, bytes }, remote = { (void *)address, bytes };
	const size_t cost = 1 + bytes / 1024;

	target->allowance -= cost < target->allowance ? cost : target->allowance;
	if (!target->allowance || target->error)
		return false;

	const ssize_t got = process_vm_readv(target->thread, &local, 1, &remote, 1, 0);

	if (got < 0 && errno != EFAULT)
		target->error = last_error();
	return got == (ssize_t)bytes;
}

/* A page at a time, since the one after the string's end may not be mapped. */
bool target_read_string(struct target *target, uintptr_t address, char *to, size_t room)
{
	for (size_t done = 0, step; done < room; done += step) {
		step = SMALLEST_PAGE - (address + done) % SMALLEST_PAGE;
		if (step > room - done)
			step = room - done;
		if (!target_read(target, address + done, to + done, step))
			return false;
		if (memchr(to + done, '\0', step))
			return true;
	}
	memcpy(to + room - sizeof("..."), "...", sizeof("..."));
	return true;
}

static bool is_elf(struct target *target, uintptr_t address)
{
	char magic[SELFMAG];

	return target_read(target, address, magic, SELFMAG) && !memcmp(magic, ELFMAG, SELFMAG);
}

/* Other files are left out: they can be huge, and reading them would bring them into memory. */
void target_for_each_mapping(struct target *target,
			     void (*visit)(const struct mapping *mapping, void *arg), void *arg)
{
	uintmax_t elf_inode = 0;
	char *line = NULL;
	size_t room = 0;

	rewind(target->maps);
	while (getline(&line, &room, target->maps) > 0) {
		struct mapping mapping;
		uintmax_t offset, inode;
		char modes[5] = "";

		if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %jx %*s %ju", &mapping.start,
			   &mapping.end, modes, &offset, &inode) != 5 ||
		    !inode || modes[0] != 'r' || modes[3] != 'p')
			continue;
		if (!offset && is_elf(target, mapping.start))
			elf_inode = inode;
		mapping.writable = modes[1] == 'w';
		if (inode == elf_inode)
			visit(&mapping, arg);
	}
	free(line);
}
