// SPDX-License-Identifier: MIT
/*
 *   INLAY_DEBUG = rule { ";" rule }
 *   rule        = words [ ":" patterns ] | patterns
 *
 * Patterns without words mean "all"; without the colon they are known by their wildcard. People
 * type this, and unit files and scripts mangle it, so case, spaces and quotes do not count.
 * A check that is silently off is worse than none, so whatever looks like a slip gets a line.
 */
#include "env.h"

#include "../../checker.h"
#include "../report/text.h"
#include "faults.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ENV_BLANKS " \t\r\n\v\f\"'"
#define ENV_SEPARATORS ENV_BLANKS ",+|"
#define ENV_DIGITS "0123456789"
#define ENV_WILDCARDS "*?["
#define ENV_MAX_PATTERN 255U
#define ENV_GUARD_EVERY 10000U

#define ENV_DEBUG_HELP                                                                       \
	"all, free, redzone, poison, track, fail=N, fail=P%, seed=N, sample=N, guard, off; " \
	"the form is WORDS:NAMES;WORDS:NAMES"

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

/* SIZE_MAX stands for no sample=N until the last rule is read. */
static const struct il_env env_nothing = { .sampling.every = SIZE_MAX };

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

static bool env_has_any(struct env_text text, const char *set)
{
	const char *const end = text.end;

	return env_cut(&text, set).end < end;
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

/* Takes the rest of "0,5" or "1 000", of which the first part alone would mean something else. */
static bool env_take_digit_groups(struct env_text *text)
{
	const char *const start = text->at;

	while (env_next_is(*text, ", '") &&
	       env_next_is((struct env_text){ text->at + 1, text->end }, ENV_DIGITS)) {
		text->at++;
		env_skip(text, ENV_DIGITS);
	}
	return text->at > start;
}

/* Not by strtod(), which follows the locale. */
static bool env_take_number(struct env_text *text, struct env_number *number)
{
	double scale = 1;
	size_t digits = 0;

	*number = (struct env_number){ 0, true };
	env_skip(text, ENV_BLANKS);
	for (; env_next_is(*text, number->whole ? ENV_DIGITS "." : ENV_DIGITS); text->at++) {
		if (*text->at == '.') {
			number->whole = false;
			continue;
		}
		number->value = number->value * 10 + (*text->at - '0');
		scale *= number->whole ? 1 : 10;
		digits++;
	}

	if (env_take_digit_groups(text))
		return false;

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
	fprintf(stderr, "inlay: %s: %s ", parser->variable->name, what);
	il_text_quoted(text.at, il_size_min_((size_t)(text.end - text.at), 64), stderr);
	fprintf(stderr, "; valid words: %s\n", parser->variable->help);
	funlockfile(stderr);
}

static bool env_take_setting(struct env_text *text, struct il_env *env)
{
	static const struct {
		const char *word;
		unsigned checks;
	} words[] = {
		{ "all", IL_CACHE_DEBUG },
		{ "1", IL_CACHE_DEBUG },
		{ "on", IL_CACHE_DEBUG },
		{ "yes", IL_CACHE_DEBUG },
		{ "true", IL_CACHE_DEBUG },
		{ "free", IL_CACHE_CHECK_FREE },
		{ "checkfree", IL_CACHE_CHECK_FREE },
		{ "redzone", IL_CACHE_RED_ZONE },
		{ "redzones", IL_CACHE_RED_ZONE },
		{ "poison", IL_CACHE_POISON },
		{ "track", IL_CACHE_TRACK },
	};
	struct env_number number;

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (env_take(text, words[i].word)) {
			env->checks |= words[i].checks;
			return true;
		}
	}
	if (env_take(text, "off") || env_take(text, "0") || env_take(text, "none") ||
	    env_take(text, "false")) {
		*env = env_nothing;
		return true;
	}
	if (env_take(text, "guard")) {
		env->sampling.guard = true;
		return true;
	}
	if (env_take(text, "sample=")) {
		if (!env_take_number(text, &number) || !number.whole)
			return false;
		env->sampling.every = (size_t)number.value;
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

		if (env_take_setting(&words, env))
			continue;

		const struct env_text word = { start, env_cut(&words, ENV_SEPARATORS).end };

		env_complain(parser,
			     env_has_any(word, "=") ? "ignoring bad setting" :
						      "ignoring unknown word",
			     word);
	}
}

/* IL_CACHE() names a cache "struct conn", and people will ask for "conn". */
static bool env_name_matches(struct env_text text, const char *name)
{
	static const char keyword[] = "struct ";
	const size_t skip = strncmp(name, keyword, sizeof(keyword) - 1) ? 0 : sizeof(keyword) - 1;
	char pattern[ENV_MAX_PATTERN + 1] = "";

	memcpy(pattern, text.at, (size_t)(text.end - text.at));
	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, name + skip, FNM_CASEFOLD);
}

/* A misplaced word, the syntax of some other tool, or typography from a web page. */
static bool env_is_odd_pattern(struct env_text pattern)
{
	const size_t length = (size_t)(pattern.end - pattern.at);
	struct env_text rest = pattern;
	struct env_text head = env_cut(&rest, ":");
	struct il_env unused = { .checks = 0 };

	return env_next_is(pattern, "!^-") || env_has_any(pattern, "={$") ||
	       memmem(pattern.at, length, "\xc2\xa0", 2) ||
	       memmem(pattern.at, length, "\xe2\x80", 2) ||
	       (!env_next_is(head, ENV_DIGITS) && env_take_setting(&head, &unused));
}

/* A space may be part of a name, or stand between two. But "rx *" does not mean "*". */
static bool env_pattern_matches(const struct env_parser *parser, struct env_text pattern,
				const char *name)
{
	if ((size_t)(pattern.end - pattern.at) > ENV_MAX_PATTERN) {
		env_complain(parser, "ignoring a pattern of over 255 bytes,", pattern);
		return false;
	}

	bool matches = env_name_matches(pattern, name);

	while (pattern.at < pattern.end) {
		const struct env_text word = env_cut(&pattern, ENV_BLANKS);
		struct env_text letters = word;

		if (env_is_odd_pattern(word))
			env_complain(parser, "taking for a cache's name", word);
		env_skip(&letters, "*?");
		matches |= letters.at < letters.end && env_name_matches(word, name);
	}
	return matches;
}

static bool env_matches(const struct env_parser *parser, struct env_text patterns, const char *name)
{
	env_skip(&patterns, ENV_BLANKS ",|");

	bool matches = patterns.at == patterns.end;

	while (patterns.at < patterns.end)
		matches |= env_pattern_matches(parser, env_trim(env_cut(&patterns, ",|")), name);
	return matches;
}

/* In "poison,conn*" the patterns start with the first wildcard's word, or a "struct" before it. */
static const char *env_find_patterns(struct env_text rule)
{
	while (rule.at < rule.end) {
		const char *const start = rule.at;

		if (env_take(&rule, "struct") ||
		    env_has_any(env_cut(&rule, ENV_SEPARATORS), ENV_WILDCARDS))
			return start;
	}
	return rule.end;
}

static void env_read_rule(const struct env_parser *parser, struct env_text rule, const char *name,
			  struct il_env *env)
{
	struct env_text patterns = rule;
	struct env_text words = env_cut(&patterns, ":");
	struct il_env result = *env;

	if (words.end == rule.end)
		patterns.at = words.end = env_find_patterns(rule);
	words = env_trim(words);
	if (words.at == words.end)
		result.checks = IL_CACHE_DEBUG;
	env_read_words(parser, words, &result);
	if (env_matches(parser, patterns, name))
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

static enum il_checker_wish env_read_checker(void)
{
	static struct env_variable variable = { "INLAY_CHECKER", "annotate, passthrough", 0 };
	struct env_parser parser;
	const struct env_text value = env_open(&variable, &parser);
	struct env_text rest = value;
	const bool annotate = env_take(&rest, "annotate");
	const bool passthrough = !annotate && env_take(&rest, "passthrough");

	if (rest.at < rest.end)
		env_complain(&parser, "ignoring unknown word", env_trim(rest));
	if (annotate && !il_checker_takes_marks()) {
		env_complain(&parser, "built without valgrind/memcheck.h, so ignoring", value);
		return IL_WISH_NONE;
	}
	return annotate ? IL_WISH_ANNOTATE : passthrough ? IL_WISH_PASSTHROUGH : IL_WISH_NONE;
}

static bool env_take_any(struct env_text *text, const char *const *words)
{
	while (*words && !env_take(text, *words))
		words++;
	return *words != NULL;
}

/* Whoever sets this variable means to keep a call from killing the process, so a slip means off. */
static bool env_read_no_membarrier(void)
{
	static const char *const on[] = { "on", "1", "yes", "true", "enable", "enabled", NULL };
	static const char *const off[] = { "off", "0", "no", "false", "disable", "disabled", NULL };
	static struct env_variable variable = { "INLAY_MEMBARRIER", "on, off", 0 };
	struct env_parser parser;
	const struct env_text value = env_open(&variable, &parser);
	struct env_text rest = value;
	const bool wanted = rest.at == rest.end || env_take_any(&rest, on);

	if (!wanted)
		env_take_any(&rest, off);
	if (rest.at < rest.end)
		env_complain(&parser, "taking as off the unknown value", value);
	return !wanted || rest.at < rest.end;
}

struct il_env il_env_read(const char *cache_name)
{
	static struct env_variable variable = { "INLAY_DEBUG", ENV_DEBUG_HELP, 0 };
	struct env_parser parser;
	struct env_text rules = env_open(&variable, &parser);
	struct il_env env = env_nothing;

	while (rules.at < rules.end) {
		const struct env_text rule = env_trim(env_cut(&rules, ";"));

		if (rule.at < rule.end)
			env_read_rule(&parser, rule, cache_name, &env);
	}
	if (env.sampling.every == SIZE_MAX)
		env.sampling.every = env.sampling.guard ? ENV_GUARD_EVERY : 0;
	env.checker = env_read_checker();
	env.no_membarrier = env_read_no_membarrier();
	return env;
}
