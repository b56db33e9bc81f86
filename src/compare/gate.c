/* Whether the new side is worse by more than the limit, beyond the noise. */
#include "base/alloc.h"
#include "compare/amount.h"
#include "compare/blame.h"

static char *describe_failure(const struct study *study, const struct change *change, json_t *gate)
{
    struct mover mover = blame_find(study, change);
    if (!blame_is_fair(study, change, &mover))
        mover.name = NULL;
    row_set_text(gate, "responsible", mover.name);
    if (!mover.name)
        return alloc_text(blame_starved_s(study, change) != 0
                              ? " Much of that is time without a free core."
                              : " No one routine stands out.");
    char *who = blame_describe(study, &mover);
    char *text = alloc_format(
        " %s: %s.", mover.change.changed ? "Responsible" : "Most likely responsible", who);
    free(who);
    return text;
}

static char *describe_pass(const struct study *study, const struct change *change)
{
    double worst = change->difference.value + difference_margin(change->difference);
    if (change->means[BASE] <= 0 ||
        100 * worst <= study->request->limit_percent * change->means[BASE] * (1 + 1e-9))
        return alloc_text("");
    return alloc_format(" The noise could hide a rise of %s; more runs would tell.",
                        amount_percent(100 * worst / change->means[BASE]).text);
}

static char *decide(const struct study *study, json_t *gate)
{
    double limit = study->request->limit_percent;
    struct change change = change_judged(study);
    bool failed = observations_exceed(change.sides[BASE], change.sides[NEW], limit / 100);
    char *subject = blame_subject(study);
    char *more = failed ? describe_failure(study, &change, gate) : describe_pass(study, &change);
    char *text =
        alloc_format(failed ? "Gate FAILED: the %s is worse by more than %g%%.%s"
                            : "Gate passed: the %s is not shown to be worse by more than %g%%.%s",
                     subject, limit, more);
    row_set_text(gate, "status", failed ? "failed" : "passed");
    free(subject);
    free(more);
    return text;
}

void gate_describe(struct study *study)
{
    if (!study->request->has_gate)
        return;
    json_t *gate = json_pack("{ss sf sn}", "status", "refused", "limit_percent",
                             study->request->limit_percent, "responsible");
    char *obstacle = survey_find_obstacle(study);
    char *text =
        obstacle
            ? alloc_format("The gate cannot judge: %s. Record it again, or leave it out.", obstacle)
        : study->mix_up
            ? alloc_format(
                  "The gate cannot judge: %s. See whether a pattern matches too many runs.",
                  study->mix_up)
            : decide(study, gate);
    row_set_text(gate, "text", text);
    json_object_set_new(study->result, "gate", gate);
    free(text);
    free(obstacle);
}
