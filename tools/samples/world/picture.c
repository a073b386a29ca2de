// SPDX-License-Identifier: MIT
/* The herd as text, and as a picture from above. */
#include "herd.h"

#include <inttypes.h>
#include <stdio.h>

#define PICTURE_SIZE 640.0

struct survey {
	struct il_world *world;
	FILE *out;
	void (*show)(const struct survey *survey, const struct il_world_record *record,
		     const double at[3]);
};

/* A chunk at a time, so that the position is as exact far from the origin as at it. */
static int survey_chunk(const struct il_world_chunk *chunk, void *arg)
{
	const struct survey *const survey = arg;
	const struct il_world_box box = { *chunk, *chunk };
	struct il_region *const region = herd_begin(survey->world, &box, IL_REGION_READ);
	const double size = (double)CHUNK_SIZE;
	const struct il_world_record *record;

	il_region_for_each(record, region) {
		const double at[3] = { chunk->x * size + (double)record->at[0],
				       chunk->y * size + (double)record->at[1],
				       chunk->z * size + (double)record->at[2] };

		survey->show(survey, record, at);
	}
	il_region_abort(region);
	return 0;
}

static void survey_all(struct survey *survey)
{
	if (il_world_for_each_chunk(survey->world, survey_chunk, survey))
		herd_fail();
}

static void show_line(const struct survey *survey, const struct il_world_record *record,
		      const double at[3])
{
	fprintf(survey->out, "%" PRIu64 " %.6f %.6f %.6f\n", record->id.value, at[0], at[1], at[2]);
}

void herd_dump(struct il_world *world)
{
	survey_all(&(struct survey){ .world = world, .out = stdout, .show = show_line });
}

static void show_dot(const struct survey *survey, const struct il_world_record *record,
		     const double at[3])
{
	(void)record;
	fprintf(survey->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"0.8\"/>\n", at[0], at[1]);
}

/* Blue if the reference resolves in this region, and orange if the mate is outside it. */
static void draw_region(struct il_world *world, const struct il_world_box *box, FILE *out)
{
	struct il_region *const region = herd_begin(world, box, IL_REGION_READ);
	const struct il_world_record *record;
	const double side = TILE * (double)CHUNK_SIZE;

	fprintf(out,
		"<g transform=\"translate(%g %g)\">\n<rect width=\"%g\" height=\"%g\" fill=\"#2563eb\" "
		"fill-opacity=\"0.08\" stroke=\"#2563eb\" stroke-width=\"0.8\"/>\n",
		box->min.x * (double)CHUNK_SIZE, box->min.y * (double)CHUNK_SIZE, side, side);
	il_region_for_each(record, region) {
		const struct animal *const animal = record->data;
		const struct il_world_record *const mate =
			record->type == TYPE_ANIMAL ? il_world_ref_get(&animal->mate) : NULL;
		const double x = (double)record->at[0], y = (double)record->at[1];

		if (mate && mate->id.value > record->id.value)
			fprintf(out,
				"<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#2563eb\" stroke-width=\"0.3\"/>\n",
				x, y, (double)mate->at[0], (double)mate->at[1]);
		fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"0.9\" fill=\"%s\"/>\n", x, y,
			mate ? "#2563eb" : "#ea580c");
	}
	fputs("</g>\n", out);
	il_region_abort(region);
}

bool herd_draw(struct il_world *world, const struct field *field, const char *path)
{
	const struct il_world_box middle = herd_tile(field, field->tiles / 2 * (field->tiles + 1));
	const double size = (double)CHUNK_SIZE, side = field->tiles * TILE * size;
	FILE *const out = fopen(path, "w");

	if (!out)
		return false;
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
		"viewBox=\"%g %g %g %g\">\n<title>Chunks, one region, and records</title>\n",
		PICTURE_SIZE, PICTURE_SIZE, -side / 2 - 2, -side / 2 - 2, side + 4, side + 4);
	fprintf(out, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"white\"/>\n",
		-side / 2 - 2, -side / 2 - 2, side + 4, side + 4);
	fputs("<path stroke=\"#cbd5e1\" stroke-width=\"0.3\" d=\"", out);
	for (int line = 0; line <= field->tiles * TILE; line++)
		fprintf(out, "M%g %gv%gM%g %gh%g", line * size - side / 2, -side / 2, side,
			-side / 2, line * size - side / 2, side);
	fputs("\"/>\n<g fill=\"#94a3b8\">\n", out);
	survey_all(&(struct survey){ .world = world, .out = out, .show = show_dot });
	fputs("</g>\n", out);
	draw_region(world, &middle, out);
	fputs("</svg>\n", out);

	const bool written = !ferror(out);

	return fclose(out) == 0 && written;
}
