#include "grade/course/facts.h"

#include "base/text.h"

#define APPLICATION_ID 1987605364 /* "vxst" */
#define VERSION 1
#define NUMBER(name) G_STRINGIFY(name)

#define TABLE(name, columns)                                       \
    "CREATE TABLE " name " (id INTEGER PRIMARY KEY, " columns ");" \
    "CREATE TRIGGER keep_" name " BEFORE UPDATE ON " name          \
    " BEGIN SELECT RAISE(ABORT, 'facts are never changed'); END;"  \
    "CREATE TRIGGER hold_" name " BEFORE DELETE ON " name          \
    " BEGIN SELECT RAISE(ABORT, 'facts are never removed'); END;"

/* A large column comes last, so that reading the others does not go through it. */
static const char *const schema[] = {
    "PRAGMA application_id = " NUMBER(APPLICATION_ID) "; PRAGMA user_version = " NUMBER(VERSION),
    TABLE("step", "time TEXT NOT NULL, folder TEXT NOT NULL"),
    TABLE("setting", "step INTEGER NOT NULL, name TEXT NOT NULL, value TEXT"),
    TABLE("identity", "step INTEGER NOT NULL, student INTEGER NOT NULL, submission TEXT NOT NULL, "
                      "file_name TEXT NOT NULL, details TEXT NOT NULL"),
    TABLE("upload", "step INTEGER NOT NULL, student INTEGER NOT NULL, work TEXT NOT NULL, "
                    "origin TEXT NOT NULL, system TEXT NOT NULL, position INTEGER, time TEXT, "
                    "late INTEGER, damaged INTEGER, attachments TEXT NOT NULL"),
    TABLE("evidence", "digest TEXT NOT NULL UNIQUE, results TEXT NOT NULL"),
    TABLE("measurement", "step INTEGER NOT NULL, student INTEGER NOT NULL, work TEXT NOT NULL, "
                         "digest TEXT NOT NULL, evidence_a TEXT NOT NULL, evidence_b TEXT NOT "
                         "NULL, summary TEXT NOT NULL, fingerprints BLOB, diff TEXT"),
    TABLE("mark", "step INTEGER NOT NULL, student INTEGER, work TEXT, name TEXT NOT NULL, "
                  "value TEXT NOT NULL, source TEXT NOT NULL, version INTEGER, replaces INTEGER, "
                  "revises INTEGER"),
    TABLE("decision", "step INTEGER NOT NULL, student INTEGER NOT NULL, work TEXT, "
                      "kind TEXT NOT NULL, value TEXT"),
    TABLE("export", "step INTEGER NOT NULL, student INTEGER NOT NULL, work TEXT, time TEXT NOT "
                    "NULL, score TEXT NOT NULL, why TEXT, grounds TEXT, feedback TEXT NOT NULL"),
    TABLE("solution", "step INTEGER NOT NULL, label TEXT NOT NULL, likeness_a TEXT, "
                      "likeness_b TEXT, fingerprints BLOB"),
    TABLE("stray", "step INTEGER NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL"),
    "CREATE INDEX identity_of_student ON identity (student)",
    ("CREATE VIEW student AS SELECT student AS id, submission, json_extract(details, '$.name') AS "
     "name FROM identity WHERE identity.id IN (SELECT max(id) FROM identity GROUP BY student)"),
};

static const char *const decision_names[DECISION_COUNT] = {
    [DECISION_LATEST] = "latest",       [DECISION_AS_IS] = "as-is", [DECISION_TIME] = "time",
    [DECISION_EXTENSION] = "extension", [DECISION_DROP] = "drop",
};
static const char *const file_match_names[FILE_MATCH_COUNT] = {
    [MATCHES_NO_ONE] = "fits no one",
    [MATCHES_SEVERAL] = "fits several",
    [MATCHES_ONE] = "settled",
};

/*
 * Each kind of fact has one function that takes a row into memory, and one statement that selects
 * the rows from an id on. So a fact that was just added is read back as any other is.
 */
struct kind {
    const char *table;
    const char *select;
    bool (*take)(struct course *course, struct student *student, sqlite3_stmt *row);
};

#define SELECT_FROM(name, columns) \
    .table = (name), .select = "SELECT id, " columns " FROM " name " WHERE id >= ? ORDER BY id"

/* The first three columns of each statement. Each function names the rest of its own. */
enum { ROW_ID, ROW_STEP, ROW_STUDENT, ROW_REST };

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static int number_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_int(row, column);
}

static void read_fingerprints(struct assessment *assessment, sqlite3_stmt *row, int column)
{
    const void *bytes = sqlite3_column_blob(row, column);
    guint size = (guint)sqlite3_column_bytes(row, column);
    g_array_append_vals(assessment->fingerprints, bytes, size / sizeof(guint32));
}

static bool take_step(struct course *course, struct student *student G_GNUC_UNUSED,
                      sqlite3_stmt *row)
{
    enum { TIME = ROW_REST, FOLDER };
    struct step_fact step = {.time = database_text(row, TIME),
                             .folder = database_text(row, FOLDER)};
    g_array_append_val(course->steps, step);
    return number_at(row, ROW_ID) == (int)course->steps->len && g_path_is_absolute(step.folder);
}

static const struct kind step_kind = {SELECT_FROM("step", "id, 0, time, folder"),
                                      .take = take_step};

static bool take_setting(struct course *course, struct student *student G_GNUC_UNUSED,
                         sqlite3_stmt *row)
{
    enum { NAME = ROW_REST, VALUE };
    struct setting_fact setting = {.step = number_at(row, ROW_STEP),
                                   .value = database_text(row, VALUE)};
    g_hash_table_insert(course->settings, database_text(row, NAME),
                        g_memdup2(&setting, sizeof setting));
    return true;
}

static const struct kind setting_kind = {SELECT_FROM("setting", "step, 0, name, value"),
                                         .take = take_setting};

static bool take_upload(struct course *course G_GNUC_UNUSED, struct student *student,
                        sqlite3_stmt *row)
{
    enum { WORK = ROW_REST, ORIGIN, SYSTEM, POSITION, TIME, LATE, DAMAGED, ATTACHMENTS };
    int layout = text_index(layout_names, LAYOUT_NONE + 1, text_at(row, SYSTEM));
    struct upload_fact upload = {
        .id = number_at(row, ROW_ID),
        .step = number_at(row, ROW_STEP),
        .work = database_text(row, WORK),
        .origin = database_text(row, ORIGIN),
        .layout = (enum layout)MAX(layout, 0),
        .order = (uint64_t)sqlite3_column_int64(row, POSITION),
        .time = database_text(row, TIME),
        .late = number_at(row, LATE),
        .damaged = number_at(row, DAMAGED),
        .attachments = text_lines(text_at(row, ATTACHMENTS)),
    };
    g_ptr_array_add(student->uploads, g_memdup2(&upload, sizeof upload));
    return layout >= 0;
}

static const struct kind upload_kind = {
    SELECT_FROM("upload",
                "step, student, work, origin, system, position, time, late, damaged, attachments"),
    .take = take_upload};

static struct evidence *find_evidence(struct course *course, const char *digest)
{
    struct evidence *evidence = g_hash_table_lookup(course->evidence, digest);
    if (evidence)
        return evidence;
    g_autofree char *text = database_value(
        course->database, "SELECT results FROM evidence WHERE digest = ?", "t", digest);
    g_autoptr(json_t) object = text ? json_loads(text, 0, NULL) : NULL;
    evidence = evidence_from_json(course->assignment, object);
    if (evidence)
        g_hash_table_insert(course->evidence, g_strdup(digest), evidence);
    return evidence;
}

static bool take_measurement(struct course *course, struct student *student, sqlite3_stmt *row)
{
    enum { WORK = ROW_REST, DIGEST, EVIDENCE_A, EVIDENCE_B, SUMMARY, FINGERPRINTS };
    struct evidence *const evidence[PART_COUNT] = {find_evidence(course, text_at(row, EVIDENCE_A)),
                                                   find_evidence(course, text_at(row, EVIDENCE_B))};
    g_autoptr(json_t) summary = json_loads(text_at(row, SUMMARY), 0, NULL);
    if (!summary || !evidence[PART_A] || !evidence[PART_B])
        return false;
    struct measurement_fact measurement = {
        .id = number_at(row, ROW_ID),
        .work = database_text(row, WORK),
        .digest = database_text(row, DIGEST),
        .assessment = assessment_from_json(course->assignment, summary, evidence),
    };
    read_fingerprints(measurement.assessment, row, FINGERPRINTS);
    /* Only the last measurement of some work is ever asked for. */
    for (guint i = student->measurements->len; i-- > 0;) {
        const struct measurement_fact *earlier = student->measurements->pdata[i];
        if (g_str_equal(earlier->work, measurement.work))
            g_ptr_array_remove_index(student->measurements, i);
    }
    g_ptr_array_add(student->measurements, g_memdup2(&measurement, sizeof measurement));
    return true;
}

static const struct kind measurement_kind = {
    SELECT_FROM("measurement",
                "step, student, work, digest, evidence_a, evidence_b, summary, fingerprints"),
    .take = take_measurement};

static bool take_mark(struct course *course G_GNUC_UNUSED, struct student *student,
                      sqlite3_stmt *row)
{
    enum { WORK = ROW_REST, NAME, VALUE, SOURCE, ROW_VERSION, REPLACES, REVISES };
    struct mark_fact mark = {
        .id = number_at(row, ROW_ID),
        .step = number_at(row, ROW_STEP),
        .work = database_text(row, WORK),
        .name = database_text(row, NAME),
        .value = database_text(row, VALUE),
        .source = database_text(row, SOURCE),
        .version = text_at(row, ROW_VERSION) ? number_at(row, ROW_VERSION) : NO_VERSION,
        .replaces = number_at(row, REPLACES),
        .revises = number_at(row, REVISES),
    };
    g_ptr_array_add(student->marks, g_memdup2(&mark, sizeof mark));
    return true;
}

static const struct kind mark_kind = {
    SELECT_FROM("mark", "step, student, work, name, value, source, version, replaces, revises"),
    .take = take_mark};

static bool take_decision(struct course *course G_GNUC_UNUSED, struct student *student,
                          sqlite3_stmt *row)
{
    enum { WORK = ROW_REST, KIND, VALUE };
    int kind = text_index(decision_names, DECISION_COUNT, text_at(row, KIND));
    struct decision_fact decision = {
        .step = number_at(row, ROW_STEP),
        .kind = (enum decision)MAX(kind, 0),
        .work = database_text(row, WORK),
        .value = database_text(row, VALUE),
    };
    g_ptr_array_add(student->decisions, g_memdup2(&decision, sizeof decision));
    return kind >= 0;
}

static const struct kind decision_kind = {
    SELECT_FROM("decision", "step, student, work, kind, value"), .take = take_decision};

static bool take_export(struct course *course G_GNUC_UNUSED, struct student *student,
                        sqlite3_stmt *row)
{
    enum { WORK = ROW_REST, TIME, SCORE, WHY, GROUNDS };
    struct export_fact export = {
        .id = number_at(row, ROW_ID),
        .step = number_at(row, ROW_STEP),
        .work = database_text(row, WORK),
        .time = database_text(row, TIME),
        .score = database_text(row, SCORE),
        .why = database_text(row, WHY),
        .grounds = database_text(row, GROUNDS),
    };
    g_ptr_array_add(student->exports, g_memdup2(&export, sizeof export));
    return true;
}

static const struct kind export_kind = {
    SELECT_FROM("export", "step, student, work, time, score, why, grounds"), .take = take_export};

static struct assessment *start_solution(struct course *course, const char *label, const char *a,
                                         const char *b)
{
    struct solution_fact solution = {.label = g_strdup(label),
                                     .assessment = assessment_new(course->assignment, 0)};
    solution.assessment->parts[PART_A].normal_digest = g_strdup(a);
    solution.assessment->parts[PART_B].normal_digest = g_strdup(b);
    g_ptr_array_add(course->solutions, g_memdup2(&solution, sizeof solution));
    return solution.assessment;
}

static bool take_solution(struct course *course, struct student *student G_GNUC_UNUSED,
                          sqlite3_stmt *row)
{
    enum { LABEL = ROW_REST, LIKENESS_A, LIKENESS_B, FINGERPRINTS };
    struct assessment *assessment = start_solution(
        course, text_at(row, LABEL), text_at(row, LIKENESS_A), text_at(row, LIKENESS_B));
    read_fingerprints(assessment, row, FINGERPRINTS);
    return true;
}

static const struct kind solution_kind = {
    SELECT_FROM("solution", "step, 0, label, likeness_a, likeness_b, fingerprints"),
    .take = take_solution};

static bool take_file_match(struct course *course, struct student *student G_GNUC_UNUSED,
                            sqlite3_stmt *row)
{
    enum { NAME = ROW_REST, STATE };
    int state = text_index(file_match_names, FILE_MATCH_COUNT, text_at(row, STATE));
    g_tree_insert(course->file_matches, database_text(row, NAME), GINT_TO_POINTER(state));
    return state >= 0;
}

static const struct kind file_match_kind = {SELECT_FROM("stray", "step, 0, name, state"),
                                            .take = take_file_match};

static void read_back(struct course *course, struct student *student, const struct kind *kind,
                      int id)
{
    sqlite3_stmt *rows = database_query(course->database, kind->select, "i", id);
    while (database_next(course->database, rows))
        kind->take(course, student, rows);
}

/* Returns false if the row is damaged. students are by their ids, and 0 is everyone's. */
static bool take_row(struct course *course, const struct kind *kind, GHashTable *students,
                     sqlite3_stmt *row)
{
    int id = number_at(row, ROW_STUDENT);
    struct student *student =
        id ? g_hash_table_lookup(students, GINT_TO_POINTER(id)) : course->everyone;
    if (!student)
        return false;
    if (!kind->take(course, student, row))
        return false;
    int step = number_at(row, ROW_STEP);
    return step >= 1 && step <= (int)course->steps->len;
}

static bool load(struct course *course, const struct kind *kind, GHashTable *students, GError **err)
{
    int damaged = 0;
    sqlite3_stmt *rows = database_query(course->database, kind->select, "i", 0);
    while (database_next(course->database, rows))
        if (!take_row(course, kind, students, rows))
            damaged = number_at(rows, ROW_ID);
    if (damaged)
        return FAIL(err, "%s/" FACTS_FILE ": row %d of the table %s is damaged", course->folder,
                    damaged, kind->table);
    return database_check(course->database, err);
}

static int64_t number_of(struct database *database, const char *sql)
{
    g_autofree char *text = database_value(database, sql, "");
    return text ? g_ascii_strtoll(text, NULL, 10) : -1;
}

bool facts_are_absent(struct database *database)
{
    return number_of(database, "SELECT count(*) FROM sqlite_master") == 0;
}

void facts_create(struct database *database)
{
    for (size_t i = 0; i < G_N_ELEMENTS(schema); i++)
        database_run_script(database, schema[i]);
}

bool facts_load_settings(struct course *course, GError **err)
{
    int64_t application = number_of(course->database, "PRAGMA application_id");
    int64_t version = number_of(course->database, "PRAGMA user_version");
    if (!database_check(course->database, err))
        return false;
    if (application != APPLICATION_ID)
        return FAIL(err, "%s/" FACTS_FILE " is not a course of vxstall", course->folder);
    if (version > VERSION)
        return FAIL(err, "%s/" FACTS_FILE ": version %" PRId64 " needs a newer vxstall",
                    course->folder, version);
    if (!load(course, &step_kind, NULL, err))
        return false;
    return load(course, &setting_kind, NULL, err);
}

/* A dropped student leaves before anyone who came later takes their label. */
static void load_identities(struct course *course, GHashTable *students)
{
    enum { STUDENT = 3, SUBMISSION, FILE_NAME, DETAILS }; /* after the three that give the order */
    sqlite3_stmt *rows =
        database_query(course->database,
                       "SELECT step, 1, id, student, submission, file_name, details FROM identity "
                       "UNION ALL SELECT step, 0, id, student, NULL, NULL, NULL FROM decision "
                       "WHERE kind = 'drop' ORDER BY 1, 2, 3",
                       "");
    while (database_next(course->database, rows)) {
        int id = number_at(rows, STUDENT);
        const char *label = text_at(rows, SUBMISSION);
        struct student *student = g_hash_table_lookup(students, GINT_TO_POINTER(id));
        bool is_drop = !label;
        if (is_drop) {
            if (student && g_ptr_array_find(course->students, student, NULL))
                course_remove(course, student);
            continue;
        }
        if (!student) {
            student = course_add(course, label, text_at(rows, FILE_NAME));
            student->id = id;
            course->last_student = MAX(course->last_student, id);
            g_hash_table_insert(students, GINT_TO_POINTER(id), student);
        }
        g_autoptr(identity_t) identity = identity_from_text(text_at(rows, DETAILS));
        course_relabel(course, student, label);
        course_identify(course, student, identity);
    }
}

bool facts_load_students(struct course *course, GError **err)
{
    g_autoptr(GHashTable) students = g_hash_table_new(NULL, NULL);
    load_identities(course, students);
    const struct kind *const kinds[] = {&upload_kind,    &measurement_kind, &mark_kind,
                                        &decision_kind,  &export_kind,      &solution_kind,
                                        &file_match_kind};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (!load(course, kinds[i], students, err))
            return false;
    return true;
}

int facts_step(struct course *course)
{
    if (!course->step_is_open) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        struct step_fact step = {.time = g_date_time_format(now, "%FT%T.%fZ"),
                                 .folder = g_strdup(course->folder)};
        g_array_append_val(course->steps, step);
        database_run(course->database, "INSERT INTO step VALUES (?, ?, ?)", "itt",
                     (int)course->steps->len, step.time, step.folder);
        course->step_is_open = true;
    }
    return (int)course->steps->len;
}

void facts_end_step(struct course *course)
{
    course->step_is_open = false;
}

bool facts_commit(struct course *course, GError **err)
{
    facts_end_step(course);
    return database_commit(course->database, err);
}

void facts_add_setting(struct course *course, const char *name, const char *value)
{
    if (!g_strcmp0(course_setting(course, name), value))
        return;
    int id = database_run(course->database, "INSERT INTO setting VALUES (NULL, ?, ?, ?)", "itt",
                          facts_step(course), name, value);
    read_back(course, NULL, &setting_kind, id);
}

void facts_add_identity(struct course *course, struct student *student)
{
    g_autofree char *details = identity_to_text(student->identity);
    g_autofree char *last = database_value(
        course->database, "SELECT details FROM identity WHERE student = ? ORDER BY id", "i",
        student->id);
    if (!g_strcmp0(last, details))
        return;
    if (!student->id)
        student->id = ++course->last_student;
    database_run(course->database, "INSERT INTO identity VALUES (NULL, ?, ?, ?, ?, ?)", "iittt",
                 facts_step(course), student->id, student->identity->label, student->file_name,
                 details);
}

/* A student whom only the roster knew is stored with their first fact. */
static int id_of(struct course *course, struct student *student)
{
    if (!student->id && student != course->everyone)
        facts_add_identity(course, student);
    return student->id;
}

int facts_add_upload(struct course *course, struct student *student,
                     const struct upload_fact *upload)
{
    g_autofree char *attachments = text_join(upload->attachments, "\n");
    int id = database_run(course->database,
                          "INSERT INTO upload VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          "iitttltiit", facts_step(course), id_of(course, student), upload->work,
                          upload->origin, layout_names[upload->layout], (int64_t)upload->order,
                          upload->time, upload->late, upload->damaged, attachments);
    read_back(course, student, &upload_kind, id);
    return id;
}

/* Returns its digest. */
static char *add_evidence(struct course *course, const struct evidence *evidence)
{
    g_autoptr(json_t) object = evidence_to_json(evidence);
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    char *digest = text_digest(text);
    if (!g_hash_table_contains(course->evidence, digest))
        database_run(course->database, "INSERT OR IGNORE INTO evidence VALUES (NULL, ?, ?)", "tt",
                     digest, text);
    return digest;
}

void facts_add_measurement(struct course *course, struct student *student, const char *work,
                           const struct assessment *assessment)
{
    g_autofree char *a = add_evidence(course, assessment->parts[PART_A].evidence);
    g_autofree char *b = add_evidence(course, assessment->parts[PART_B].evidence);
    g_autoptr(json_t) object = assessment_to_json(assessment);
    g_autofree char *summary = json_dumps(object, JSON_COMPACT);
    g_autofree char *all = g_strconcat(work, a, b, summary, assessment->diff, NULL);
    g_autofree char *digest = text_digest(all);
    for (guint i = 0; i < student->measurements->len; i++)
        if (g_str_equal(((struct measurement_fact *)student->measurements->pdata[i])->digest,
                        digest))
            return;
    const GArray *fingerprints = assessment->fingerprints;
    int id = database_run(
        course->database, "INSERT INTO measurement VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "iitttttbt", facts_step(course), id_of(course, student), work, digest, a, b, summary,
        fingerprints->data, fingerprints->len * sizeof(guint32), assessment->diff);
    read_back(course, student, &measurement_kind, id);
}

void facts_add_mark(struct course *course, struct student *student, const struct mark_fact *mark)
{
    guint count = student->marks->len;
    int id = database_run(
        course->database, "INSERT INTO mark VALUES (NULL, ?, ?, ?, ?, ?, ?, nullif(?, -1), ?, ?)",
        "irttttirr", facts_step(course), id_of(course, student), mark->work, mark->name,
        mark->value, mark->source, mark->version, mark->replaces, mark->revises);
    read_back(course, student, &mark_kind, id);
    if (student->marks->len > count)
        ((struct mark_fact *)student->marks->pdata[count])->line = mark->line;
}

void facts_replace_mark(struct course *course, struct student *student, struct mark_fact mark)
{
    mark.version = NO_VERSION;
    if (student->marks->len) {
        const struct mark_fact *last = student->marks->pdata[student->marks->len - 1];
        mark.replaces = last->id;
    }
    facts_add_mark(course, student, &mark);
}

void facts_add_decision(struct course *course, struct student *student, enum decision kind,
                        const char *work, const char *value)
{
    int id =
        database_run(course->database, "INSERT INTO decision VALUES (NULL, ?, ?, ?, ?, ?)", "iittt",
                     facts_step(course), id_of(course, student), work, decision_names[kind], value);
    read_back(course, student, &decision_kind, id);
}

void facts_add_export(struct course *course, struct student *student,
                      const struct export_fact *export, const char *feedback)
{
    int step = facts_step(course);
    g_autofree char *now = text_substitute("\\.\\d+", "", course_step(course, step)->time);
    int id = database_run(
        course->database, "INSERT INTO export VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", "iitttttt",
        step, id_of(course, student), export->work, export->time ? export->time : now,
        export->score, export->why, export->grounds, feedback);
    read_back(course, student, &export_kind, id);
}

static bool fingerprints_are_equal(const GArray *a, const GArray *b)
{
    if (a->len != b->len)
        return false;
    return !a->len || !memcmp(a->data, b->data, a->len * sizeof(guint32));
}

static bool has_solution(const struct course *course, const char *label, const GArray *fingerprints)
{
    for (guint i = 0; i < course->solutions->len; i++) {
        const struct solution_fact *solution = course->solutions->pdata[i];
        if (g_str_equal(solution->label, label) &&
            fingerprints_are_equal(solution->assessment->fingerprints, fingerprints))
            return true;
    }
    return false;
}

void facts_add_solution(struct course *course, const char *label,
                        const struct assessment *assessment, bool stored)
{
    const GArray *fingerprints = assessment->fingerprints;
    const char *a = assessment->parts[PART_A].normal_digest;
    const char *b = assessment->parts[PART_B].normal_digest;
    if (has_solution(course, label, fingerprints))
        return;
    struct assessment *kept = start_solution(course, label, a, b);
    g_array_append_vals(kept->fingerprints, fingerprints->data, fingerprints->len);
    if (stored)
        database_run(course->database, "INSERT INTO solution VALUES (NULL, ?, ?, ?, ?, ?)", "itttb",
                     facts_step(course), label, a, b, fingerprints->data,
                     fingerprints->len * sizeof(guint32));
}

void facts_add_file_match(struct course *course, const char *name, enum file_match state)
{
    void *last = GINT_TO_POINTER(MATCHES_ONE);
    g_tree_lookup_extended(course->file_matches, name, NULL, &last);
    if (GPOINTER_TO_INT(last) == (int)state)
        return;
    int id = database_run(course->database, "INSERT INTO stray VALUES (NULL, ?, ?, ?)", "itt",
                          facts_step(course), name, file_match_names[state]);
    read_back(course, NULL, &file_match_kind, id);
}

char *facts_diff(const struct course *course, const struct measurement_fact *measurement)
{
    return database_value(course->database, "SELECT diff FROM measurement WHERE id = ?", "i",
                          measurement->id);
}

char *facts_feedback(const struct course *course, const struct export_fact *export)
{
    return database_value(course->database, "SELECT feedback FROM export WHERE id = ?", "i",
                          export->id);
}

bool facts_export_is(const struct course *course, const struct export_fact *export,
                     const char *feedback)
{
    g_autofree char *found =
        database_value(course->database, "SELECT id FROM export WHERE id = ? AND feedback = ?",
                       "it", export->id, feedback);
    return found != NULL;
}
