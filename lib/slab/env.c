// SPDX-License-Identifier: MIT
/*
 *   INLAY_DEBUG = rule { ";" rule }
 *   rule        = words [ ":" patterns ] | patterns
 *
 * Patterns without words mean "all"; without the colon they are known by their wildcard. People
 * type this, and unit files and scripts mangle it, so case, spaces and quotes do not count.
 */
#include "env.h"

#include "../checker.h"
#include "faults.h"
#include "text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ENV_BLANKS " \t\r\n\v\f\"'"
#define ENV_SEPARATORS ENV_BLANKS ",+|"
#define ENV_MAX_PATTERN 255U

#define ENV_DEBUG_HELP                                                                     \
	"all, free, redzone, poison, track, fail=N, fail=P%, seed=N, off; cache names go " \
	"after a colon"

struct env_text {
	const char *at;
	const char *end;
};

struct env_variable {
	const char *name;
	const char *help;
	size_t heard; /* a hash of the last value, which has had its complaints */
};

struct env_parser {
	const struct env_variable *variable;
	bool quiet;
};

static bool env_next_is(struct env_text text, const char *set)
{
	return text.at < text.end && strchr(set, *text.at);
}

static void env_skip(struct env_text *text, const char *set)
{
	while (env_next_is(*text, set))
		text->at++;
}

/* Takes from @text all that comes before the first of @set, and that character too. */
static struct env_text env_cut(struct env_text *text, const char *set)
{
	struct env_text piece = { text->at, text->at };

	while (piece.end < text->end && !strchr(set, *piece.end))
		piece.end++;
	text->at = piece.end + (piece.end < text->end);
	return piece;
}

static struct env_text env_trim(struct env_text text)
{
	env_skip(&text, ENV_BLANKS);
	while (text.at < text.end && strchr(ENV_BLANKS, text.end[-1]))
		text.end--;
	return text;
}

static bool env_ends_word(struct env_text text)
{
	return text.at == text.end || env_next_is(text, ENV_SEPARATORS);
}

/* Takes @word, however it is spaced or hyphenated. Not by tolower(), which follows the locale. */
static bool env_take(struct env_text *text, const char *word)
{
	struct env_text rest = *text;

	for (const char *letter = word; *letter; letter++, rest.at++) {
		if (letter != word)
			env_skip(&rest, ENV_BLANKS "-_");
		if (rest.at == rest.end ||
		    *letter != (*rest.at >= 'A' && *rest.at <= 'Z' ? *rest.at | 0x20 : *rest.at))
			return false;
	}
	if (!strchr(word, '=') && !env_ends_word(rest))
		return false;
	*text = rest;
	return true;
}

struct env_number {
	double value;
	bool whole; /* written without a point or a percent sign */
};

/* Not by strtod(), which follows the locale. */
static bool env_take_number(struct env_text *text, struct env_number *number)
{
	double scale = 1;
	size_t digits = 0;

	*number = (struct env_number){ 0, true };
	env_skip(text, ENV_BLANKS);
	for (; env_next_is(*text, number->whole ? "0123456789." : "0123456789"); text->at++) {
		if (*text->at == '.') {
			number->whole = false;
			continue;
		}
		number->value = number->value * 10 + (*text->at - '0');
		scale *= number->whole ? 1 : 10;
		digits++;
	}

	struct env_text rest = *text;

	env_skip(&rest, ENV_BLANKS);
	if (env_next_is(rest, "%")) {
		text->at = rest.at + 1;
		number->whole = false;
		scale *= 100;
	}
	number->value /= scale;
	return digits && number->value <= (number->whole ? UINT32_MAX : 1) && env_ends_word(*text);
}

static void env_complain(const struct env_parser *parser, const char *what, struct env_text text)
{
	if (parser->quiet)
		return;
	flockfile(stderr);
	fprintf(stderr, "inlay: %s: ignoring %s ", parser->variable->name, what);
	il_text_quoted(text.at, il_min((size_t)(text.end - text.at), 64), stderr);
	fprintf(stderr, "; valid words: %s\n", parser->variable->help);
	funlockfile(stderr);
}

static bool env_take_setting(struct env_text *text, struct il_env *env)
{
	static const struct {
		const char *word;
		unsigned checks;
	} words[] = {
		{ "all", IL_CACHE_DEBUG },	  { "1", IL_CACHE_DEBUG },
		{ "on", IL_CACHE_DEBUG },	  { "free", IL_CACHE_CHECK_FREE },
		{ "redzone", IL_CACHE_RED_ZONE }, { "poison", IL_CACHE_POISON },
		{ "track", IL_CACHE_TRACK },
	};
	struct env_number number;

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (env_take(text, words[i].word)) {
			env->checks |= words[i].checks;
			return true;
		}
	}
	if (env_take(text, "off") || env_take(text, "0")) {
		*env = (struct il_env){ .checks = 0 };
		return true;
	}
	if (env_take(text, "seed=")) {
		if (!env_take_number(text, &number) || !number.whole)
			return false;
		env->faults.seed = (uint32_t)number.value;
		return true;
	}
	if (!env_take(text, "fail=") || !env_take_number(text, &number))
		return false;
	if (number.whole)
		env->faults.every = (size_t)number.value;
	else
		env->faults.chance = il_faults_chance(number.value);
	return true;
}

static void env_read_words(const struct env_parser *parser, struct env_text words,
			   struct il_env *env)
{
	for (env_skip(&words, ENV_SEPARATORS); words.at < words.end;
	     env_skip(&words, ENV_SEPARATORS)) {
		const char *const start = words.at;

		if (!env_take_setting(&words, env))
			env_complain(
				parser, "unknown word",
				(struct env_text){ start, env_cut(&words, ENV_SEPARATORS).end });
	}
}

/* IL_CACHE() names a cache "struct conn", and people will ask for "conn". */
static bool env_name_matches(const char *pattern, const char *name)
{
	static const char keyword[] = "struct ";
	const size_t skip = strncmp(name, keyword, sizeof(keyword) - 1) ? 0 : sizeof(keyword) - 1;

	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, name + skip, FNM_CASEFOLD);
}

static bool env_matches(const struct env_parser *parser, struct env_text patterns, const char *name)
{
	bool matches = patterns.at == patterns.end;

	while (patterns.at < patterns.end) {
		const struct env_text text = env_trim(env_cut(&patterns, ","));
		char pattern[ENV_MAX_PATTERN + 1] = "";

		if ((size_t)(text.end - text.at) > ENV_MAX_PATTERN) {
			env_complain(parser, "a pattern of over 255 bytes,", text);
			continue;
		}
		memcpy(pattern, text.at, (size_t)(text.end - text.at));
		matches |= env_name_matches(pattern, name);
	}
	return matches;
}

static void env_read_rule(const struct env_parser *parser, struct env_text rule, const char *name,
			  struct il_env *env)
{
	struct env_text patterns = rule, search = rule;
	struct env_text words = env_cut(&patterns, ":");
	struct il_env result = *env;

	if (words.end == rule.end && env_cut(&search, "*?[").end < rule.end) {
		/* In "poison,conn*", the words end where they stop being words. */
		struct il_env unused = result;

		patterns = rule;
		do {
			env_skip(&patterns, ENV_SEPARATORS);
			words.end = patterns.at;
		} while (env_take_setting(&patterns, &unused));
		patterns.at = words.end;
	}
	words = env_trim(words);
	if (words.at == words.end)
		result.checks = IL_CACHE_DEBUG;
	env_read_words(parser, words, &result);
	if (env_matches(parser, env_trim(patterns), name))
		*env = result;
}

/* The variable's value, and a parser that complains unless one has seen that value already. */
static struct env_text env_open(struct env_variable *variable, struct env_parser *parser)
{
	const char *const set = secure_getenv(variable->name);
	const char *const value = set ? set : "";
	size_t hash = 1;

	for (const char *at = value; *at; at++)
		hash = hash * 31 + (unsigned char)*at;
	parser->variable = variable;
	parser->quiet = __atomic_exchange_n(&variable->heard, hash, __ATOMIC_RELAXED) == hash;
	return env_trim((struct env_text){ value, value + strlen(value) });
}

static bool env_read_annotate(void)
{
	static struct env_variable variable = { "INLAY_CHECKER", "annotate, passthrough", 0 };
	struct env_parser parser;
	const struct env_text value = env_open(&variable, &parser);
	struct env_text rest = value;
	const bool annotate = env_take(&rest, "annotate");

	if (!annotate)
		env_take(&rest, "passthrough");
	if (rest.at < rest.end)
		env_complain(&parser, "unknown word", env_trim(rest));
	if (annotate && !il_checker_takes_marks()) {
		env_complain(&parser, "for want of valgrind/memcheck.h when inlay was built,",
			     value);
		return false;
	}
	return annotate;
}

struct il_env il_env_read(const char *cache_name)
{
	static struct env_variable variable = { "INLAY_DEBUG", ENV_DEBUG_HELP, 0 };
	struct env_parser parser;
	struct env_text rules = env_open(&variable, &parser);
	struct il_env env = { .checks = 0 };

	while (rules.at < rules.end) {
		const struct env_text rule = env_trim(env_cut(&rules, ";"));

		if (rule.at < rule.end)
			env_read_rule(&parser, rule, cache_name, &env);
	}
	env.annotate = env_read_annotate();
	return env;
}
