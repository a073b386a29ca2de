// SPDX-License-Identifier: MIT
/*
 * Parsing INLAY_DEBUG, INLAY_CHECKER and INLAY_MEMBARRIER. The last two are single words.
 *
 *   INLAY_DEBUG = rule { ";" rule }
 *   rule        = words [ ":" patterns ] | [ ":" ] patterns
 *   words       = word { "," word }
 *   patterns    = pattern { ( "," | "|" | " " ) pattern }
 *
 * Patterns without words mean "all", and need the colon unless there is a wildcard among them.
 * Case, quotes and extra spaces do not count. Nothing else is guessed: it gets a warning.
 */
#include "env.h"

#include "faults.h"
#include "warning.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ENV_BLANKS " \t\r\n\v\f\"'"
#define ENV_DIGITS "0123456789"
#define ENV_ON "on 1 yes true"
#define ENV_OFF "off 0 none false"
#define ENV_MAX_BYTES 256U /* of a word or a pattern, with its terminator */
#define ENV_GUARD_EVERY 10000U

#define ENV_SYNTAX                                                                              \
	"WORD,...:PATTERN,...;... with the words all, free, redzone, poison, track, sample=N, " \
	"guard, fail=N, fail=P%, seed=N, off"

struct env_text {
	const char *at;
	const char *end;
};

/* What a cache gets with no rule. Until the last rule is read, SIZE_MAX means no sample=N. */
static const struct il_env env_nothing = { .sampling.every = SIZE_MAX };

static size_t env_length(struct env_text text)
{
	return (size_t)(text.end - text.at);
}

static struct env_text env_trim(struct env_text text)
{
	while (text.at < text.end && strchr(ENV_BLANKS, *text.at))
		text.at++;
	while (text.at < text.end && strchr(ENV_BLANKS, text.end[-1]))
		text.end--;
	return text;
}

static const char *env_find(struct env_text text, const char *set)
{
	while (text.at < text.end && !strchr(set, *text.at))
		text.at++;
	return text.at;
}

/* Returns the part of @text before @end, trimmed, and advances @text past the separator at @end. */
static struct env_text env_cut(struct env_text *text, const char *end)
{
	const struct env_text piece = { text->at, end };

	text->at = end + (end < text->end);
	return env_trim(piece);
}

static struct env_text env_get(const char *variable)
{
	const char *const set = secure_getenv(variable);
	const char *const value = set ? set : "";

	return env_trim((struct env_text){ value, value + strlen(value) });
}

/*
 * Copies @text to @word without blanks, and in lower case whatever the locale. @word is left empty
 * if @text is too long.
 */
static void env_spell(struct env_text text, char word[ENV_MAX_BYTES])
{
	for (const char *at = text.at; at < text.end && env_length(text) < ENV_MAX_BYTES; at++) {
		if (!strchr(ENV_BLANKS, *at))
			*word++ = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
	}
	*word = '\0';
}

/* Whether @text is one of @words, which are separated by spaces. */
static bool env_is(struct env_text text, const char *words)
{
	char word[ENV_MAX_BYTES];

	env_spell(text, word);
	for (size_t length; (length = strcspn(words, " ")); words += length + !!words[length]) {
		if (length == strlen(word) && !memcmp(word, words, length))
			return true;
	}
	return false;
}

/*
 * Reads NAME=N, or fail= with a chance from 0 to 1 or from 0% to 100%. Returns false if @text is
 * neither. It does not use strtod(), whose decimal point depends on the locale.
 */
static bool env_read_setting(struct env_text text, struct il_env *env)
{
	const struct env_text name = env_cut(&text, env_find(text, "="));
	char number[ENV_MAX_BYTES];
	const char *at, *point = NULL;
	double value = 0, scale = 1;

	env_spell(text, number);
	for (at = number; (*at >= '0' && *at <= '9') || (*at == '.' && !point); at++) {
		if (*at == '.') {
			point = at;
			continue;
		}
		value = value * 10 + (*at - '0');
		scale *= point ? 10 : 1;
	}

	const bool percent = *at == '%', whole = !point && !percent;

	value /= percent ? scale * 100 : scale;
	if (at[percent] || !strpbrk(number, ENV_DIGITS) || value > (whole ? UINT32_MAX : 1))
		return false;
	if (whole && env_is(name, "sample"))
		env->sampling.every = (size_t)value;
	else if (whole && env_is(name, "seed"))
		env->faults.seed = (uint32_t)value;
	else if (whole && env_is(name, "fail"))
		env->faults.every = (size_t)value;
	else if (env_is(name, "fail"))
		env->faults.chance = il_faults_chance(value);
	else
		return false;
	return true;
}

static void env_read_word(struct env_text word, struct il_env *env)
{
	static const struct il_warning_kind bad = { "INLAY_DEBUG",
						    "ignoring the unknown word or bad number",
						    ENV_SYNTAX };

	if (env_is(word, "all " ENV_ON))
		env->checks |= IL_CACHE_DEBUG;
	else if (env_is(word, "free"))
		env->checks |= IL_CACHE_CHECK_FREE;
	else if (env_is(word, "redzone"))
		env->checks |= IL_CACHE_RED_ZONE;
	else if (env_is(word, "poison"))
		env->checks |= IL_CACHE_POISON;
	else if (env_is(word, "track"))
		env->checks |= IL_CACHE_TRACK;
	else if (env_is(word, "guard"))
		env->sampling.guard = true;
	else if (env_is(word, ENV_OFF))
		*env = env_nothing;
	else if (env_length(word) && !env_read_setting(word, env))
		il_warn(IL_WARN_NOW, &bad, word.at, env_length(word));
}

/* A comma between digits ends no word: "fail=0,1" is a bad number, and not "fail=0" and "1". */
static const char *env_word_end(struct env_text words)
{
	const char *end = env_find(words, ",");

	while (end > words.at && end + 1 < words.end && strchr(ENV_DIGITS, end[-1]) &&
	       strchr(ENV_DIGITS, end[1]))
		end = env_find((struct env_text){ end + 1, words.end }, ",");
	return end;
}

/* IL_CACHE() names a cache "struct conn", and people will ask for "conn". */
static bool env_name_matches(struct env_text text, const char *name)
{
	const size_t keyword = strncmp(name, "struct ", strlen("struct ")) ? 0 : strlen("struct ");
	char pattern[ENV_MAX_BYTES] = "", *to = pattern;

	if (env_length(text) >= sizeof(pattern))
		return false;
	for (const char *at = text.at; at < text.end; at++) {
		if (*at != ' ' || at == text.at || at[-1] != ' ')
			*to++ = *at;
	}
	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, name + keyword, FNM_CASEFOLD);
}

/*
 * Does @pattern match the cache's @name? A space may be part of a name or may separate two
 * patterns, so both readings are tried. A piece that is only wildcards is not tried alone, or "rx
 * *" would match every cache.
 */
static bool env_pattern_matches(struct env_text pattern, const char *name)
{
	static const struct il_warning_kind unmatched = { "INLAY_DEBUG", "no cache or zone matched",
							  ENV_SYNTAX };
	const bool whole = env_length(pattern) && env_name_matches(pattern, name);
	bool any = false;

	for (; env_length(pattern); pattern = env_trim(pattern)) {
		const struct env_text word = env_cut(&pattern, env_find(pattern, ENV_BLANKS));
		const bool matches = whole || (strspn(word.at, "*?") < env_length(word) &&
					       env_name_matches(word, name));

		il_warn(matches ? IL_WARN_NEVER : IL_WARN_AT_EXIT, &unmatched, word.at,
			env_length(word));
		any |= matches;
	}
	return any;
}

static void env_read_rule(struct env_text rule, const char *name, struct il_env *env)
{
	const char *const colon = env_find(rule, ":");
	const bool only_patterns = colon == rule.end && env_find(rule, "*?[") < rule.end;
	struct env_text words =
		only_patterns ? (struct env_text){ rule.at, rule.at } : env_cut(&rule, colon);
	struct il_env result = *env;
	bool matches = strspn(rule.at, ENV_BLANKS ",|") >= env_length(rule);

	if (!env_length(words))
		result.checks = IL_CACHE_DEBUG;
	while (env_length(words))
		env_read_word(env_cut(&words, env_word_end(words)), &result);
	while (env_length(rule))
		matches |= env_pattern_matches(env_cut(&rule, env_find(rule, ",|")), name);
	if (matches)
		*env = result;
}

static enum il_checker_wish env_read_checker(void)
{
	static const struct il_warning_kind bad = { "INLAY_CHECKER", "ignoring the unknown word",
						    "annotate or passthrough" };
	static const struct il_warning_kind unable = {
		"INLAY_CHECKER", "built without valgrind/memcheck.h, so ignoring", "passthrough"
	};
	const struct env_text value = env_get(bad.variable);
	const bool annotate = env_is(value, "annotate");

	if (env_is(value, "passthrough"))
		return IL_WISH_PASSTHROUGH;
	if (annotate && il_checker_takes_marks())
		return IL_WISH_ANNOTATE;
	if (env_length(value))
		il_warn(IL_WARN_NOW, annotate ? &unable : &bad, value.at, env_length(value));
	return IL_WISH_NONE;
}

/*
 * Whoever sets INLAY_MEMBARRIER wants to keep a seccomp filter from killing the process. So a value
 * that is not understood counts as off.
 */
static bool env_read_no_membarrier(void)
{
	static const struct il_warning_kind bad = { "INLAY_MEMBARRIER",
						    "taking as off the unknown word", "on or off" };
	const struct env_text value = env_get(bad.variable);

	if (!env_length(value) || env_is(value, ENV_ON))
		return false;
	if (!env_is(value, ENV_OFF))
		il_warn(IL_WARN_NOW, &bad, value.at, env_length(value));
	return true;
}

struct il_env il_env_read(const char *cache_name)
{
	struct env_text rules = env_get("INLAY_DEBUG");
	struct il_env env = env_nothing;

	while (env_length(rules)) {
		const struct env_text rule = env_cut(&rules, env_find(rules, ";"));

		if (env_length(rule))
			env_read_rule(rule, cache_name, &env);
	}
	if (env.sampling.every == SIZE_MAX)
		env.sampling.every = env.sampling.guard ? ENV_GUARD_EVERY : 0;
	env.checker = env_read_checker();
	env.no_membarrier = env_read_no_membarrier();
	return env;
}
