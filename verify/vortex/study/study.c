#include "vortex/study/study.h"

#include "base/file.h"
#include "base/input.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "doc/figure.h"
#include "vortex/log/run.h"
#include "vortex/run/sweep.h"

#define VERSION 1
#define MAX_APPS 100
#define MAX_DESIGNS (FIGURE_MAX_SERIES + 1)
#define MAX_NAME 32

static void app_free(void *data)
{
    struct study_app *app = data;
    g_free(app->name);
    g_free(app->app);
    g_free(app->arguments);
    g_free(app);
}

static void design_free(void *data)
{
    struct design *design = data;
    g_free(design->name);
    g_free(design->defines);
    g_free(design->cores);
    g_ptr_array_unref(design->series);
    g_free(design);
}

void study_free(struct study *study)
{
    g_free(study->text);
    g_free(study->driver);
    g_ptr_array_unref(study->apps);
    g_ptr_array_unref(study->designs);
    g_free(study);
}

static bool add_app(struct study *study, const struct setting *setting, const char *folder,
                    GError **err)
{
    g_auto(GStrv) words = text_words(setting->value);
    if (!words[0] || *words[0] == '-' || strchr(words[0], ','))
        return FAIL(err, "an app's line names one app and then its arguments, as in "
                         "'sgemm = sgemm -n32'");
    struct study_app *app = g_new(struct study_app, 1);
    *app = (struct study_app){.name = g_strdup(setting->name),
                              .app = strchr(words[0], '/') ? file_expand(words[0], folder)
                                                           : g_strdup(words[0]),
                              .arguments = words[1] ? g_strjoinv(" ", words + 1) : NULL};
    g_ptr_array_add(study->apps, app);
    return true;
}

static bool add_to_design(struct design *design, const char *word, const char *folder, GError **err)
{
    if (strchr(word, '/')) {
        g_ptr_array_add(design->series, file_expand(word, folder));
        return true;
    }
    if (!text_matches("^(-D)?\\w+=\\w[\\w.]*$", word))
        return FAIL(
            err, "'%s' is neither a setting such as NUM_WARPS=8 nor a folder such as ./mine", word);
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    g_autofree char *define = sweep_define(parts[0], parts[1], err);
    if (!define)
        return false;
    if (g_str_has_prefix(define, "-DVX_CFG_NUM_CORES="))
        text_replace(&design->cores, g_strdup(parts[1]));
    else
        text_replace(&design->defines, g_strjoin(" ", design->defines, define, NULL));
    return true;
}

static bool add_design(struct study *study, const struct setting *setting, const char *folder,
                       GError **err)
{
    struct design *design = g_new(struct design, 1);
    *design = (struct design){.name = g_strdup(setting->name),
                              .defines = g_strdup(PROFILE_DEFINE),
                              .cores = g_strdup("1"),
                              .series = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(study->designs, design);
    g_auto(GStrv) words = text_words(setting->value);
    for (char **word = words; *word; word++)
        if (!add_to_design(design, *word, folder, err))
            return false;
    return true;
}

static bool add_setting(struct study *study, const struct setting *setting, const char *folder,
                        GError **err)
{
    if (g_str_equal(setting->section, SETTINGS_TOP)) {
        if (g_str_equal(setting->name, "baseline"))
            return true;
        if (!g_str_equal(setting->name, "driver"))
            return FAIL(err, "unknown setting '%s'; a study has a baseline and a driver",
                        setting->name);
        if (model_find(setting->value) == MODEL_COUNT)
            return FAIL(err, "the driver is simx or rtlsim, and not '%s'", setting->value);
        text_replace(&study->driver, g_strdup(setting->value));
        return true;
    }
    /* A name becomes a folder beside the study's own files. */
    bool is_plain = text_matches("^[A-Za-z0-9][A-Za-z0-9_.+-]*$", setting->name);
    if (!is_plain || strlen(setting->name) > MAX_NAME || g_str_has_prefix(setting->name, "study."))
        return FAIL(err, "'%s' cannot be a name; take up to %d letters, digits and signs of _.+-",
                    setting->name, MAX_NAME);
    if (g_str_equal(setting->section, "apps"))
        return add_app(study, setting, folder, err);
    if (g_str_equal(setting->section, "designs"))
        return add_design(study, setting, folder, err);
    return FAIL(err, "unknown section [%s]; a study has [apps] and [designs]", setting->section);
}

static bool put_baseline_first(struct study *study, const char *path, const GArray *settings,
                               GError **err)
{
    const struct setting *baseline = settings_find(settings, SETTINGS_TOP, "baseline");
    for (guint i = 0; baseline && i < study->designs->len; i++) {
        if (g_str_equal(((struct design *)study->designs->pdata[i])->name, baseline->value)) {
            g_ptr_array_insert(study->designs, 0, g_ptr_array_steal_index(study->designs, i));
            return true;
        }
    }
    return FAIL(err, "%s: a line 'baseline = NAME' above the sections must name one of the designs",
                path);
}

struct study *study_load(const char *path, GError **err)
{
    g_autoptr(study_t) study = new_zeroed(1, sizeof *study);
    *study = (struct study){.text = input_read_all(path, err),
                            .driver = g_strdup(model_names[MODEL_SIMX]),
                            .apps = g_ptr_array_new_with_free_func(app_free),
                            .designs = g_ptr_array_new_with_free_func(design_free)};
    if (!study->text)
        return NULL;
    g_autoptr(GArray) settings = settings_parse(path, study->text, VERSION, err);
    if (!settings)
        return NULL;
    g_autofree char *real = file_real_path(path);
    g_autofree char *folder = g_path_get_dirname(real);
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        if (!add_setting(study, setting, folder, err)) {
            g_prefix_error(err, "%s:%ld: ", path, setting->line);
            return NULL;
        }
    }
    bool apps_fit = study->apps->len >= 1 && study->apps->len <= MAX_APPS;
    bool designs_fit = study->designs->len >= 2 && study->designs->len <= MAX_DESIGNS;
    if (!apps_fit || !designs_fit) {
        error_set(err, ERROR_OTHER, "%s: a study has 1 to %d apps, and 2 to %d designs", path,
                  MAX_APPS, MAX_DESIGNS);
        return NULL;
    }
    if (!put_baseline_first(study, path, settings, err))
        return NULL;
    return g_steal_pointer(&study);
}

char *study_folder(const char *out, const struct design *design, const struct study_app *app)
{
    return g_build_filename(out, design->name, app->name, NULL);
}
