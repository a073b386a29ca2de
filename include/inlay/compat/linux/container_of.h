/* SPDX-License-Identifier: MIT */
/*
 * container_of() and the other helpers of the kernel's spelling. Every compat header includes
 * this one, and with it bool, size_t, offsetof() and the fixed-width integers.
 *
 * Many projects have their own versions of these helpers. One that is defined first is kept.
 *
 * Each costs a subtraction or a single access, and holds no state.
 */
#ifndef IL_LINUX_CONTAINER_OF_H_
#define IL_LINUX_CONTAINER_OF_H_

#include <inlay/container_of.h>

/*
 * A list's pseudo-entry starts outside its head. Pointer arithmetic may not go there, and gcc warns
 * when it does, so this subtracts from the address as an integer.
 */
static inline IL_ADDRESS_ONLY_(1) void *il_linux_container_(const volatile void *member,
							    size_t offset)
{
	return (void *)((uintptr_t)member - offset);
}

static inline IL_ADDRESS_ONLY_(1) void *il_linux_container_or_null_(const volatile void *member,
								    size_t offset)
{
	return member ? il_linux_container_(member, offset) : NULL;
}

/* What the compat headers build on, since container_of() may be the project's own. */
#define IL_LINUX_ENTRY_(ptr, type, member)                        \
	((type *)((void)(IL_CONTAINER_TYPE_(ptr, type, member))0, \
		  il_linux_container_(ptr, IL_OFFSETOF_(type, member))))
#define IL_LINUX_ENTRY_OR_NULL_(ptr, type, member)                \
	((type *)((void)(IL_CONTAINER_TYPE_(ptr, type, member))0, \
		  il_linux_container_or_null_(ptr, IL_OFFSETOF_(type, member))))

/*
 * For a macro that older kernels gave one more argument. IL_LINUX_PICK_n_(arguments, older, newer,
 * ) is @newer if there are n arguments, and @older if there are n + 1.
 */
#define IL_LINUX_PICK_2_(a, b, c, form, ...) form
#define IL_LINUX_PICK_3_(a, ...) IL_LINUX_PICK_2_(__VA_ARGS__)
#define IL_LINUX_PICK_4_(a, ...) IL_LINUX_PICK_3_(__VA_ARGS__)
#define IL_LINUX_PICK_5_(a, ...) IL_LINUX_PICK_4_(__VA_ARGS__)
#define IL_LINUX_PICK_6_(a, ...) IL_LINUX_PICK_5_(__VA_ARGS__)

#ifndef typeof_member
/**
 * typeof_member() - Name the type of a member.
 * @T: A struct or union type.
 * @m: The member's name in @T.
 */
#define typeof_member(T, m) __typeof__(((T *)0)->m)
#endif

#ifndef container_of
/**
 * container_of() - Get the struct that a member is embedded in.
 * @ptr: The member's address: a pointer to its type, or to void. Any other type does not compile.
 * @type: The type of the struct.
 * @member: The member's name in @type.
 *
 * Return: A pointer to @type, which is not const even if @ptr points to const.
 */
#define container_of(ptr, type, member) IL_LINUX_ENTRY_(ptr, type, member)
#endif

#ifndef container_of_const
/**
 * container_of_const() - Get the struct that a member is embedded in, and keep const.
 * @ptr: As for container_of().
 * @type: The type of the struct.
 * @member: The member's name in @type.
 *
 * Return: A pointer to @type, const if @ptr points to const.
 */
#define container_of_const(ptr, type, member) il_container_of(ptr, type, member)
#endif

#ifndef READ_ONCE
/**
 * READ_ONCE() - Load a value in an access that the compiler may not drop, merge or repeat.
 * @x: An lvalue.
 *
 * Return: Its value. No other access is ordered by the load.
 */
#define READ_ONCE(x) (*(const volatile __typeof__(x) *)&(x))
#endif

#ifndef WRITE_ONCE
/**
 * WRITE_ONCE() - Store a value in an access that the compiler may not drop, merge or repeat.
 * @x: An lvalue.
 * @val: Its new value.
 */
#define WRITE_ONCE(x, val)                               \
	do {                                             \
		*(volatile __typeof__(x) *)&(x) = (val); \
	} while (0)
#endif

#endif
