/* SPDX-License-Identifier: MIT */
/* The command line. */
#ifndef SLABTOP_OPTIONS_H
#define SLABTOP_OPTIONS_H

#include "table.h"

struct options {
	pid_t pid;
	struct view view;
	double delay; /* in seconds */
	bool once;
};

/* Exits after --help or --version, and with status 2 after a mistake. */
struct options options_parse(int argc, char **argv);

#endif
