// SPDX-License-Identifier: MIT
/*
 * il_explain_fault(): describing an access to a guest's guard page, or to a freed guest. It runs in
 * a signal handler, so it uses neither stdio nor malloc().
 */
#include "../debug/guest.h"
#include "../debug/stack.h"

#include <inlay/inspect.h>

#include <unistd.h>

/* A buffer with room for the longest text here: a few lines and a 63-byte name, all escaped. */
struct explain_text {
	size_t length;
	char bytes[512];
};

static void explain_add(struct explain_text *text, const char *words)
{
	while (*words && text->length < sizeof(text->bytes))
		text->bytes[text->length++] = *words++;
}

static void explain_add_number(struct explain_text *text, const char *before, uintptr_t number,
			       unsigned base)
{
	char digits[3 * sizeof(number) + 1] = "";
	char *first = &digits[sizeof(digits) - 1];

	do
		*--first = "0123456789abcdef"[number % base];
	while (number /= base);
	explain_add(text, before);
	explain_add(text, first);
}

static void explain_add_name(struct explain_text *text, const struct il_guest *guest)
{
	for (size_t i = 0; i < sizeof(guest->name) && guest->name[i]; i++) {
		const unsigned char byte = (unsigned char)guest->name[i];

		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			explain_add_number(text, byte < 16 ? "\\x0" : "\\x", byte, 16);
		else
			explain_add(text, (const char[]){ (char)byte, '\0' });
	}
}

static void explain_flush(struct explain_text *text, int fd)
{
	for (size_t done = 0; done < text->length;) {
		const ssize_t written = write(fd, text->bytes + done, text->length - done);

		if (written > 0)
			done += (size_t)written;
		else if (!written || errno != EINTR)
			break;
	}
	text->length = 0;
}

static void explain_stack(const char *title, const struct il_stack *stack, int fd)
{
	struct explain_text text = { .length = 0 };

	explain_add(&text, title);
	if (!stack)
		explain_add(&text, "    (not recorded)\n");
	for (size_t i = 0; stack && i < stack->depth; i++) {
		explain_add_number(&text, "    #", i, 10);
		explain_add(&text, " ");
		explain_flush(&text, fd);
		if (!il_stack_write_frame(stack, i, fd)) {
			explain_add_number(&text, "[0x", (uintptr_t)stack->frames[i], 16);
			explain_add(&text, "]\n");
		}
	}
	explain_flush(&text, fd);
}

static void explain_guest(const struct il_guest *guest, bool closed, uintptr_t address, int fd)
{
	const uintptr_t object = (uintptr_t)guest->slab->span.base;
	const bool recorded = closed || il_read(guest->group.marks);
	struct explain_text text = { .length = 0 };

	explain_add(&text, "inlay: BUG: ");
	if (closed)
		explain_add(&text, "use after free");
	else if (address < object)
		explain_add(&text, "access before the start of an object");
	else
		explain_add(&text, "access past the end of an object");
	explain_add_number(&text, " at 0x", address, 16);
	explain_add(&text, "\n  cache \"");
	explain_add_name(&text, guest);
	if (address < object)
		explain_add_number(&text, "\"\n  points to offset -", object - address, 10);
	else
		explain_add_number(&text, "\"\n  points to offset ", address - object, 10);
	explain_add_number(&text, " of object 0x", object, 16);
	explain_add_number(&text, ", of ", recorded ? guest->size : guest->slab->span.bytes, 10);
	explain_add(&text, " bytes\n");
	explain_flush(&text, fd);
	explain_stack("  allocated at:\n", recorded ? guest->allocated : NULL, fd);
	if (closed)
		explain_stack("  freed at:\n", guest->freed, fd);
}

/*
 * Searches the table of guests and not the address map. The map could lead to an ordinary slab,
 * which another thread might free while this one reads it.
 */
bool il_explain_fault(const void *address, int fd)
{
	const struct il_guest *const table = il_guests();
	const uintptr_t at = (uintptr_t)address;

	for (size_t i = 0; table && i < IL_GUEST_ROOMS; i++) {
		const struct il_guest *const guest = &table[i];
		const enum il_guest_state state = __atomic_load_n(&guest->state, __ATOMIC_ACQUIRE);
		const bool closed = state == IL_GUEST_CLOSED;

		if ((!closed && state != IL_GUEST_OPEN) ||
		    at - (uintptr_t)guest->room.base >= guest->room.bytes)
			continue;
		if (!closed && at >= (uintptr_t)guest->open_start &&
		    at < (uintptr_t)guest->open_end)
			return false;

		const int saved_errno = errno;

		explain_guest(guest, closed, at, fd);
		errno = saved_errno;
		return true;
	}
	return false;
}
