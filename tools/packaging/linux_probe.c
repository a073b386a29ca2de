// SPDX-License-Identifier: MIT
/* Compiles where inlay.h offers the slab cache, so that CMake and Meson decide as it does. */
#if !__STDC_HOSTED__ || !defined(__linux__)
#error "only the portable objects can be built"
#endif

#if defined(WANT_X86) && !defined(__x86_64__) && !defined(__i386__)
#error "not x86"
#endif

int main(void)
{
	return 0;
}
