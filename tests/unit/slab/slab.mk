# SPDX-License-Identifier: MIT
lint-cflags += -DIL_PARK_POINTS

# system.c stands between the library and these calls, to refuse memory and to change the page size.
test-ldflags-slab := $(patsubst %,-Xlinker --wrap=%,\
	malloc calloc posix_memalign free mmap munmap madvise mprotect sysconf pthread_setspecific \
	pthread_mutex_lock syscall)
