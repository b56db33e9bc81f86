#include "profile/user_place.h"

#include "profile/user_code.h"

enum fitness { UNFIT, LIBRARY_CODE, UNNAMED_CODE, USERS_CODE };

static enum fitness judge(const struct profile *profile, const struct profile_frame *frame,
                          uint32_t call, bool named)
{
    const struct profile_function *function = &profile->functions.items[frame->function];
    if (function->module == NONE)
        return function->kind == FUNCTION_MARKER ? LIBRARY_CODE : UNFIT;
    if (profile_role(profile, function) == ROLE_HOOKLINE)
        return UNFIT;
    if (!user_code_has(profile, call) || is_library_header(frame->file))
        return LIBRARY_CODE;
    return named && function->kind != FUNCTION_NAMED ? UNNAMED_CODE : USERS_CODE;
}

struct user_place user_place_of(const struct profile *profile, uint32_t context, bool named)
{
    struct user_place place = {.function = NONE, .caller = NONE, .region = NONE};
    enum fitness best = UNFIT;
    for (; context && place.region == NONE; context = profile->contexts.items[context].parent) {
        const struct profile_location *location =
            &profile->locations.items[profile->contexts.items[context].location];
        uint32_t call = profile->contexts.items[context].call;
        for (uint32_t depth = 0; depth < location->frame_count;
             depth++, call = profile->calls.items[call].parent) {
            const struct profile_frame *frame =
                &profile->frames.items[location->first_frame + depth];
            enum fitness fitness =
                place.caller == NONE ? judge(profile, frame, call, named) : UNFIT;
            if (best == USERS_CODE && fitness == USERS_CODE && frame->function != place.function &&
                profile->contexts.items[context].parent)
                place.caller = frame->function;
            if (fitness > best) {
                place = (struct user_place){
                    frame->function, frame->file, frame->line, NONE, NONE, fitness > LIBRARY_CODE};
                best = fitness;
            }
            if (profile->functions.items[frame->function].kind == FUNCTION_REGION)
                place.region = frame->function;
        }
    }
    return place;
}

static const char *name_of(const struct profile *profile, uint32_t function)
{
    return function == NONE ? NULL : profile->functions.items[function].name;
}

void user_place_describe(json_t *row, const struct profile *profile, struct user_place place)
{
    row_set_text(row, "function", name_of(profile, place.function));
    row_set_text(row, "file", place.file);
    row_set_count_if(row, "line", place.line, place.line);
    row_set_text(row, "region", name_of(profile, place.region));
}
