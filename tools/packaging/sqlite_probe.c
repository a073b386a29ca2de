// SPDX-License-Identifier: MIT
/*
 * Compiles if SQLite is new enough for the world's store. Make, CMake and Meson all try it.
 * sqlite3_filename_journal() and PRAGMA trusted_schema came with 3.31.0.
 */
#include <sqlite3.h>

#if SQLITE_VERSION_NUMBER < 3031000
#error "the world's SQLite store needs SQLite 3.31 or later"
#endif

int main(void)
{
	return 0;
}
