/* SPDX-License-Identifier: MIT */
/*
 * From a pointer to a member, the struct that holds it.
 *
 * The cost is one subtraction, and one test more for the form that accepts NULL. Neither form
 * reads memory, so both may run concurrently with anything.
 */
#ifndef IL_CONTAINER_OF_H_
#define IL_CONTAINER_OF_H_

#include <inlay/compiler.h>

/**
 * il_container_of() - Get the struct that a member is embedded in.
 * @ptr: The member's address: a pointer to its type, or to void. Any other type does not compile.
 * @type: The type of the struct.
 * @member: The member's name in @type.
 *
 * In C++, @type may have virtual functions and bases. A @member of a virtual base does not compile:
 * name that base as @type.
 *
 * Return: A pointer to @type, const if @ptr points to const.
 */
#define il_container_of(ptr, type, member) \
	((IL_CONTAINER_TYPE_(ptr, type, member))il_container_(ptr, IL_OFFSETOF_(type, member)))

/**
 * il_container_of_or_null() - Get the struct that a member is embedded in, or pass NULL on.
 * @ptr: As for il_container_of(), or a null pointer of such a type.
 * @type: The type of the struct.
 * @member: The member's name in @type.
 *
 * Return: As il_container_of(), or NULL if @ptr is NULL.
 */
#define il_container_of_or_null(ptr, type, member)                         \
	((IL_CONTAINER_TYPE_(ptr, type, member))il_container_or_null_(ptr, \
								      IL_OFFSETOF_(type, member)))

static inline IL_ADDRESS_ONLY_(1) void *il_container_(const void *member, size_t offset)
{
	return (char *)il_unconst_(member) - offset;
}

static inline IL_ADDRESS_ONLY_(1) void *il_container_or_null_(const void *member, size_t offset)
{
	return member ? il_container_(member, offset) : NULL;
}

/* IL_CONTAINER_TYPE_() checks the type of @ptr and names the type of the result. */
/* clang-format off */
#ifdef __cplusplus
extern "C++" {
template <typename Type, typename Member, typename Pointee>
struct il_container_type_ {
	static_assert(__is_same(const volatile Pointee, const volatile Member) ||
		      __is_same(const volatile Pointee, const volatile void),
		      "the pointer's type is not the member's");
	typedef Type *result;
};

template <typename Type, typename Member, typename Pointee>
struct il_container_type_<Type, Member, const Pointee>
	: il_container_type_<const Type, Member, Pointee> {
};

template <typename Type, typename Member, typename Pointee>
typename il_container_type_<Type, Member, Pointee>::result il_container_result_(Pointee *);
}

#define IL_CONTAINER_TYPE_(ptr, type, member) \
	decltype(il_container_result_<type, __typeof__(((type *)0)->member)>(ptr))
#else
#define IL_POINTS_TO_(ptr, type) __builtin_types_compatible_p(__typeof__(*(ptr)), type)

#define IL_CONTAINER_TYPE_(ptr, type, member)                                         \
	__typeof__(IL_REQUIRE_(IL_POINTS_TO_(ptr, __typeof__(((type *)0)->member)) || \
			       IL_POINTS_TO_(ptr, void)),                             \
		   _Generic((ptr), const __typeof__(*(ptr)) *: (const __typeof__(type) *)0, \
			    default: (type *)0))
#endif
/* clang-format on */

/* The offset of @member in @type. It does not compile unless @member is a struct @tag. */
#define IL_NODE_OFFSET_(tag, type, member) \
	((void)(IL_CONTAINER_TYPE_((struct tag *)0, type, member))0, IL_OFFSETOF_(type, member))

/* What every il_*_entry() is: il_container_of_or_null(), for a @member that is a struct @tag. */
#define IL_NODE_ENTRY_(tag, node, type, member) \
	((void)IL_NODE_OFFSET_(tag, type, member), il_container_of_or_null(node, type, member))

/*
 * offsetof() for a user's type. In C++ that may be a class with virtual functions or bases, where
 * both compilers give the right offset but warn, and refuse a member of a virtual base, which has
 * no fixed one. This keeps the refusal and drops the warning, for this one expression alone.
 */
/* clang-format off */
#if defined(__cplusplus) && defined(__clang__)
/* Inside another macro's argument, clang applies the pragma only to the tokens right beside it. */
#define IL_OFFSETOF_(type, member)                                                               \
	(_Pragma("GCC diagnostic push")                                                          \
	 _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") __builtin_offsetof(type, member) \
	 _Pragma("GCC diagnostic pop"))
#else
#define IL_OFFSETOF_(type, member) offsetof(type, member)
#endif
/* clang-format on */

/*
 * System tail: the pragma holds to the end of the file, so this is last, in the amalgamation too.
 *
 * g++ allows no pragma in an expression. It blames the first token of the type, and is silent if a
 * system header spelled that.
 */
#if defined(__cplusplus) && !defined(__clang__) && __INCLUDE_LEVEL__
#pragma GCC system_header
#undef IL_OFFSETOF_
#define IL_OFFSETOF_(type, member) offsetof(__typeof__(type), member)
#endif

#endif
