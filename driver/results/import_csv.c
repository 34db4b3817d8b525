// CSV with one run to a row: our own export, or a spreadsheet that someone kept.
#include "driver/cli/escape.h"
#include "driver/results/csv.h"
#include "driver/results/importers.h"
#include "driver/results/record.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_TITLE_ROWS = 30 };

// A heading names a column or a tag. One that is empty names neither.
struct heading {
    const char *text, *tag;
    const struct column *column;
    const char *unit;
};

struct sheet {
    struct intake *intake;
    struct csv_reader body;
    struct heading *headings;
    size_t width;
    bool has_points, has_commas; // as decimal marks
    struct arena scratch;        // for one row
};

// `words` ends with NULL.
static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words;
}

#define IS_AMONG(text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL})

// Undoes print_csv_text's guard.
static char *unguarded(char *text)
{
    return text + (text[0] == '\'' && text[1] && strchr("=+-@'\t\r\n 0123456789", text[1]));
}

static char *lowered(struct arena *arena, const char *text)
{
    char *copy = arena_join(arena, text, "");
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

// ---- The header

// "Module Import Time " is import.
static const struct column *column_called(char *name)
{
    size_t length = strlen(name);
    for (char *at = name; (at = strpbrk(at, " -\n"));)
        *at = '_';
    while (length && name[length - 1] == '_')
        name[--length] = '\0';
    if (length > strlen("_time") && strcmp(name + length - strlen("_time"), "_time") == 0)
        name[length - strlen("_time")] = '\0';
    const char *wanted = name + strspn(name, "#_");
    if (IS_AMONG(wanted, "module_import", "module_visit"))
        wanted += strlen("module_");
    if (IS_AMONG(wanted, "tasks", "mpi_tasks", "mpi_ranks"))
        wanted = "ranks";
    if (IS_AMONG(wanted, "complete"))
        wanted = "status";
    for (const struct column *column = record_columns; column->name; column++)
        if (strcmp(wanted, column->name) == 0)
            return column;
    return NULL;
}

static struct heading read_heading(struct arena *arena, char *text)
{
    struct heading heading = {.text = unguarded(text)};
    if (strncasecmp(heading.text, "tag.", strlen("tag.")) == 0) {
        heading.tag = heading.text + strlen("tag.");
        return heading;
    }
    char *name = lowered(arena, heading.text), *bracket = strpbrk(name, "([");
    if (bracket) {
        bracket[strcspn(bracket, ")]")] = '\0';
        *bracket = '\0';
        heading.unit = bracket + 1;
    }
    heading.column = column_called(name);
    if (!heading.column && *heading.text)
        heading.tag = heading.text;
    return heading;
}

// It names a time, or two other columns, which no title and no line of a log does.
static bool is_header(const struct csv_row *row, struct arena *arena)
{
    size_t known = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        const struct column *column = read_heading(arena, row->cells.items[i]).column;
        known += !column ? 0 : column->type == COLUMN_REAL ? 2 : 1;
    }
    return known >= 2 && row->cells.count >= 2;
}

// Line by line, so that a stray quote in a title hides nothing.
static bool find_header(const char *text, struct csv_reader *reader, struct csv_row *header,
                        struct arena *arena)
{
    for (size_t line = 0; line < MOST_TITLE_ROWS && *text; line++) {
        header->cells.count = 0;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            struct csv_reader attempt = {text, *separator, line};
            struct csv_row row;
            if (csv_next_row(&attempt, &row, arena) && row.cells.count > header->cells.count &&
                is_header(&row, arena)) {
                *reader = attempt;
                *header = row;
            }
        }
        if (header->cells.count)
            return true;
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return false;
}

bool looks_like_csv(const char *text)
{
    struct arena arena = {0};
    struct csv_reader reader;
    struct csv_row header;
    bool found = find_header(text, &reader, &header, &arena);
    arena_free(&arena);
    return found;
}

static bool check_heading(const struct heading *heading, json_t *taken, struct arena *arena,
                          struct error *error)
{
    const struct column *column = heading->column;
    if (column && column->type != COLUMN_TEXT && heading->unit &&
        !(column->type == COLUMN_REAL ? IS_AMONG(heading->unit, "s", "sec", "secs", "seconds")
                                      : IS_AMONG(heading->unit, "b", "bytes")))
        return fail(error, "the column '%.100s' has a unit other than ours; give %s as: %s",
                    heading->text, column->name, column->help);
    if (!column && !heading->tag)
        return true;
    const char *name = column ? column->name : arena_join(arena, "tag.", heading->tag);
    if (json_object_get(taken, name))
        return fail(error, "two columns mean '%.100s'; rename or remove one", name);
    json_object_set_new_nocheck(taken, name, json_true());
    return true;
}

static bool read_header(struct sheet *sheet, const char *text, struct error *error)
{
    struct arena *arena = &sheet->intake->arena;
    struct csv_row header;
    if (!find_header(text, &sheet->body, &header, arena))
        return fail(error, "it has no header; begin it with one, such as ranks,import,visit");
    sheet->width = header.cells.count;
    sheet->headings = ARENA_RAW(arena, struct heading, sheet->width);
    json_t *taken = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < sheet->width; i++) {
        sheet->headings[i] = read_heading(arena, header.cells.items[i]);
        ok = check_heading(&sheet->headings[i], taken, arena, error);
    }
    json_decref(taken);
    return ok;
}

// ---- Cells

static bool holds_numbers(const struct heading *heading)
{
    return heading->column && heading->column->type != COLUMN_TEXT;
}

// What 1,234 means is settled by the numbers around it.
static void find_decimal_marks(struct sheet *sheet)
{
    struct csv_reader reader = sheet->body;
    for (struct csv_row row; csv_next_row(&reader, &row, &sheet->scratch);) {
        for (size_t i = 0; i < row.cells.count && i < sheet->width; i++) {
            char mark =
                holds_numbers(&sheet->headings[i]) ? csv_decimal_mark(row.cells.items[i]) : 0;
            sheet->has_points |= mark == '.';
            sheet->has_commas |= mark == ',';
        }
        arena_reset(&sheet->scratch);
    }
}

// None if it could be either.
static char decimal_mark(const struct sheet *sheet, const char *text, enum column_type type)
{
    const char *sign = strpbrk(text, ".,");
    char proven = sign ? csv_decimal_mark(text) : '.';
    if (proven)
        return proven;
    if (sheet->has_points != sheet->has_commas)
        return sheet->has_points ? '.' : ',';
    if (type == COLUMN_COUNT && strncmp(sign + 1, "000", 3) != 0)
        return *sign == '.' ? ',' : '.';
    // Semicolons are the sign of a country where points group thousands.
    return *sign == '.' && !sheet->has_commas && sheet->body.separator != ';' ? '.' : '\0';
}

static bool put_number(const struct sheet *sheet, const struct heading *heading, const char *text,
                       json_t *record, struct error *error)
{
    if (IS_AMONG(text, "-", "n/a", "#n/a", "na", "nan", "null", "none"))
        return true;
    enum column_type type = heading->column->type;
    char mark = decimal_mark(sheet, text, type);
    double number;
    if (!csv_number(text, mark ? mark : '.', &number) ||
        (mark && type == COLUMN_COUNT && number != floor(number)))
        return fail(error,
                    "'%.100s' under '%.100s' is not a %snumber, 0 or more; mend it, or call the "
                    "column tag.%s to keep it as text",
                    text, heading->text, type == COLUMN_COUNT ? "whole " : "",
                    heading->column->name);
    if (!mark)
        return fail(error,
                    "'%s' under '%.100s' is ambiguous; write %s0 if those are decimals, or leave "
                    "the mark out if they are thousands",
                    text, heading->text, text);
    json_object_set_new(record, heading->column->name, json_real(number));
    return true;
}

static const char *usual_spelling(struct arena *arena, const char *column, const char *text)
{
    if (strcmp(column, "status") == 0 && IS_AMONG(text, "yes", "true", "1"))
        return "complete";
    if (strcmp(column, "status") == 0 && IS_AMONG(text, "no", "false", "0"))
        return "incomplete";
    return IS_AMONG(column, "status", "mode", "cache") ? lowered(arena, text) : text;
}

static bool put_cell(struct sheet *sheet, size_t index, char *text, json_t *record,
                     struct error *error)
{
    struct arena *arena = &sheet->scratch;
    const struct heading *heading = index < sheet->width ? &sheet->headings[index] : NULL;
    if (!heading || (!heading->column && !heading->tag))
        return fail(error,
                    "'%.100s' in column %zu has no heading; give it one, or put quotes around the "
                    "cell that has a '%c' in it",
                    text, index + 1, sheet->body.separator);
    text = unguarded(text);
    if (holds_numbers(heading))
        return put_number(sheet, heading, text, record, error);
    if (heading->column) {
        const char *name = heading->column->name;
        json_object_set_new(record, name,
                            escape_for_json(arena, usual_spelling(arena, name, text)));
        return true;
    }
    json_t *name = escape_for_json(arena, heading->tag);
    json_object_set_new(json_object_get(record, "tags"), json_string_value(name),
                        escape_for_json(arena, text));
    json_decref(name);
    return true;
}

// ---- Rows

enum row_kind { ROW_RUN, ROW_NOTHING, ROW_SUMMARY, ROW_REMARK };

static enum row_kind kind_of(const struct sheet *sheet, const struct csv_row *row)
{
    size_t filled = 0, repeated = 0;
    const char *first = NULL;
    for (size_t i = 0; i < row->cells.count; i++) {
        const char *text = unguarded(row->cells.items[i]);
        if (!*text)
            continue;
        first = filled++ ? first : text;
        repeated += i < sheet->width && strcmp(text, sheet->headings[i].text) == 0;
    }
    if (filled == repeated)
        return ROW_NOTHING;
    if (IS_AMONG(first, "total", "totals", "sum", "mean", "average", "median", "min", "max",
                 "stdev", "std dev", "standard deviation"))
        return ROW_SUMMARY;
    bool is_words = strchr(first, ' ') && !isdigit((unsigned char)*first);
    return *row->cells.items[0] == '#' || (filled == 1 && is_words) ? ROW_REMARK : ROW_RUN;
}

static bool add_run(struct sheet *sheet, const struct csv_row *row, struct error *error)
{
    if (row->cells.count < sheet->width && !row->ended)
        return fail(error, "it ends after %zu of %zu cells; copy the file again, or end the line",
                    row->cells.count, sheet->width);
    json_t *record = json_pack("{s{}}", "tags");
    bool ok = true;
    for (size_t i = 0; ok && i < row->cells.count; i++)
        ok = !*row->cells.items[i] || put_cell(sheet, i, row->cells.items[i], record, error);
    // A row with an id was exported, and is to come back as it was.
    if (!json_object_get(record, "source") && !json_object_get(record, "id"))
        json_object_set_new(record, "source", json_string("csv"));
    ok = ok && intake_add(sheet->intake, record, error);
    json_decref(record);
    return ok;
}

static bool read_row(struct sheet *sheet, const struct csv_row *row, struct error *error)
{
    if (row->unclosed)
        return fail(error, "a quote is never closed; close it, or copy the file again");
    enum row_kind kind = kind_of(sheet, row);
    if (kind == ROW_SUMMARY)
        intake_note(sheet->intake, row->line, "passed over a summary of other rows");
    if (kind == ROW_REMARK)
        intake_note(sheet->intake, row->line, "passed over a remark");
    return kind != ROW_RUN || add_run(sheet, row, error);
}

static bool read_rows(struct sheet *sheet, struct error *error)
{
    find_decimal_marks(sheet);
    for (struct csv_row row; csv_next_row(&sheet->body, &row, &sheet->scratch);) {
        struct error cause;
        if (!read_row(sheet, &row, &cause))
            return fail(error, "line %zu: %.900s", row.line, cause.message);
        arena_reset(&sheet->scratch);
    }
    return true;
}

bool import_csv(struct intake *intake, const char *text, struct error *error)
{
    struct sheet sheet = {.intake = intake};
    bool ok = read_header(&sheet, text, error) && read_rows(&sheet, error);
    arena_free(&sheet.scratch);
    return ok;
}
