#include "model.h"

void model_upload(struct pupil *pupil, int attempt)
{
    pupil->latest = MAX(pupil->latest, attempt);
}

void model_edit(struct pupil *pupil, struct edit edit, int known)
{
    for (int i = 0; i < pupil->edit_count; i++)
        if (i < known || (edit.opening && pupil->edits[i].opening == edit.opening))
            pupil->edits[i].replaced = true;
    pupil->edits[pupil->edit_count] = edit;
    pupil->edit_count++;
}

int model_score(const struct model *model, const struct pupil *pupil)
{
    const struct edit *present = NULL;
    bool stale = false;
    for (const struct edit *edit = pupil->edits; edit < pupil->edits + pupil->edit_count; edit++) {
        if (edit->replaced)
            continue;
        if (edit->attempt != pupil->latest)
            stale |= edit->value != ERASED;
        else if (present && present->value != edit->value)
            return HELD;
        else
            present = edit;
    }
    if (!present && stale)
        return HELD;
    if (present && present->value != ERASED)
        return present->value;
    int late = MAX(pupil->day[pupil->latest] - model->due - pupil->extension, 0);
    return pupil->points[pupil->latest] - late * model->penalty;
}
