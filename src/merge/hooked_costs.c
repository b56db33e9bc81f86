#include "merge/hooked_costs.h"

#include <string.h>

#include "base/alloc.h"
#include "merge/call_rows.h"
#include "merge/name_patterns.h"
#include "merge/stack_contexts.h"

/* The functions at a frame, by the numbers of their names. */
struct place {
    uint32_t innermost, holder;
    uint32_t second; /* what the innermost is inlined into, or else the holder */
};

struct namer {
    const struct image *image;
    const struct module_map *modules;
    struct symbol_shelf *shelf;
    name_patterns patterns;
    struct text_numbering names;
    struct pair_numbering frames;
    ARRAY(struct place) places;
};

struct function {
    const struct hooked_function *item;
    uint64_t frame;
    uint32_t name;
    bool admitted;
    bool nests_in_namesake; /* overloads share a name, and their totals may overlap */
    uint64_t outermost_ns;
};

struct path {
    const struct hooked_path *item;
    struct function *function; /* NULL for the root, and after damage */
    uint32_t parent, context;
    uint32_t charged; /* the nearest path, from itself upwards, whose times are shown; or 0 */
    uint64_t beneath_ns;
};

struct thread_calls {
    const struct translation *translation;
    struct namer *namer;
    ARRAY(struct function) functions;
    ARRAY(struct path) paths;
    uint32_t *stack_map;
};

static struct place look_up(struct namer *namer, uint64_t frame)
{
    const struct image_owner *owner = &namer->image->process;
    const struct module_item *module = image_item(owner, STREAM_MODULES, frame_module(frame));
    const char *path = module ? image_text(owner, module->path) : NULL;
    const struct source_frame unknown = {.function = frame_marker_name(frame)}, *frames = &unknown;
    size_t count = 1;
    if (path && module->identity.build_id_bytes <= sizeof module->identity.build_id)
        count = symbols_lookup(shelf_get(namer->shelf, path, &module->identity),
                               frame_address(frame), &frames);
    return (struct place){.innermost = text_number(&namer->names, frames[0].function),
                          .second = text_number(&namer->names, frames[count > 1].function),
                          .holder = text_number(&namer->names, frames[count - 1].function)};
}

/* It lasts until the next call. */
static const struct place *place_of(struct namer *namer, uint64_t frame)
{
    uint32_t number = pair_number(&namer->frames, frame, 0);
    if (number == namer->places.count)
        ARRAY_PUSH(&namer->places, look_up(namer, frame));
    return &namer->places.items[number];
}

/* Once a program that is not position-independent takes the address of a library's function, that
 * address is a stub's. The place of the hook then stands for the function. */
static void look_behind_stub(struct namer *namer, struct function *function, uint64_t hook_frame)
{
    const char *name = namer->names.texts.items[function->name], *mark = strstr(name, "@plt");
    const struct place *place = mark ? place_of(namer, hook_frame) : NULL;
    const char *real = place ? namer->names.texts.items[place->holder] : NULL;
    if (place && place->innermost == place->holder && strlen(real) == (size_t)(mark - name) &&
        !strncmp(real, name, strlen(real))) {
        function->frame = hook_frame;
        function->name = place->holder;
    }
}

static void read_functions(struct thread_calls *calls)
{
    struct namer *namer = calls->namer;
    const struct image_owner *slot = calls->translation->slot;
    const struct hooked_function *item;
    for (size_t i = 0; (item = image_item(slot, STREAM_HOOKED_FUNCTIONS, i)); i++)
        ARRAY_PUSH(&calls->functions,
                   (struct function){.item = item,
                                     .frame = item->frame,
                                     .name = place_of(namer, item->frame)->holder});
    const struct hooked_path *path;
    for (size_t i = 1; (path = image_item(slot, STREAM_HOOKED_PATHS, i)); i++)
        if (path->function < calls->functions.count)
            look_behind_stub(namer, &calls->functions.items[path->function], path->hook_frame);
    ARRAY_EACH (function, &calls->functions)
        function->admitted =
            name_patterns_admit(&namer->patterns, namer->names.texts.items[function->name]);
}

static uint32_t context_beneath(const struct thread_calls *calls, uint32_t parent,
                                const struct function *function)
{
    return translation_context(calls->translation, calls->namer->modules, parent, function->frame);
}

/* Without debug information, a stack does not show the functions that are inlined. */
static uint32_t context_of(const struct thread_calls *calls, const struct path *path)
{
    const struct hooked_path *item = path->item;
    uint32_t parent = calls->paths.items[path->parent].context;
    if (item->flags & PATH_IN_RECURSION && !(item->flags & PATH_DROPPED))
        return context_beneath(calls, parent, path->function);
    if (item->stack <= SAMPLE_NODE_DROPPED ||
        item->stack >= calls->translation->slot->streams[STREAM_HOOKED_STACKS].count)
        return context_beneath(
            calls, contexts_marker(calls->translation->contexts, ROOT_CONTEXT, MARKER_DROPPED),
            path->function);
    uint32_t of_stack = calls->stack_map[item->stack];
    if (place_of(calls->namer, item->hook_frame)->innermost == path->function->name)
        return of_stack;
    return context_beneath(calls, item->flags & PATH_SHARES_FRAME ? parent : of_stack,
                           path->function);
}

static bool is_timed(const struct function *function)
{
    return function->admitted && !function->item->is_tiny;
}

static void read_paths(struct thread_calls *calls)
{
    const struct hooked_path *item;
    for (uint32_t i = 0; (item = image_item(calls->translation->slot, STREAM_HOOKED_PATHS, i));
         i++) {
        struct path *path = ARRAY_ADD(&calls->paths);
        *path = (struct path){.item = item, .parent = item->parent < i ? item->parent : 0};
        if (!i || item->function >= calls->functions.count)
            continue;
        path->function = &calls->functions.items[item->function];
        path->context = context_of(calls, path);
        path->charged = is_timed(path->function) ? i : calls->paths.items[path->parent].charged;
    }
}

/* The parent, unless code without hooks lies between the two. Debug information also tells when the
 * parent is an inlined function that an exception has left. */
static uint64_t caller_of(const struct thread_calls *calls, const struct path *path)
{
    const struct hooked_path *item = path->item;
    const struct path *parent = &calls->paths.items[path->parent];
    const struct place own = *place_of(calls->namer, item->hook_frame);
    bool is_inlined = item->flags & PATH_SHARES_FRAME || own.holder != path->function->name;
    uint64_t site = is_inlined ? item->hook_frame : item->caller_frame;
    if (!parent->function)
        return site;
    const struct place from = *place_of(calls->namer, site);
    const struct place of_parent = *place_of(calls->namer, parent->item->hook_frame);
    uint32_t name = parent->function->name;
    bool sees_inlining =
        of_parent.innermost == name && (!is_inlined || own.innermost == path->function->name);
    bool is_parent = from.holder == of_parent.holder &&
                     (!sees_inlining || (is_inlined ? from.second : from.innermost) == name);
    return is_parent && (is_inlined || from.holder != name) ? parent->function->frame : site;
}

static void add_arc(const struct thread_calls *calls, uint64_t caller, uint64_t callee,
                    uint64_t count)
{
    call_rows_add_arc(calls->translation, calls->namer->modules,
                      &(struct call_arc_item){caller, callee, count, CALLS_FROM_HOOKS, 0});
}

static void add_path(struct thread_calls *calls, uint32_t index)
{
    const struct translation *translation = calls->translation;
    const struct hooks_position *position = &translation->thread->hooks;
    struct path *path = &calls->paths.items[index];
    uint64_t open_ticks =
        position->path == index ? image_measured_since(translation->image, position->ticks, 0) : 0;
    uint64_t self_ns = image_ns(translation->image, path->item->self_ticks + open_ticks);
    path->beneath_ns += self_ns;
    calls->paths.items[path->parent].beneath_ns += path->beneath_ns;
    translation_add_cost(translation, calls->paths.items[path->charged].context,
                         METRIC_HOOKED_SELF_NS, self_ns);
    if (!path->function->admitted)
        return;
    uint64_t count = path->item->calls;
    translation_add_cost(translation, path->context, METRIC_HOOKED_CALLS, count);
    if (path->function->item->is_tiny)
        translation_add_cost(translation, path->context, METRIC_HOOKED_UNTIMED_CALLS, count);
    if (path->item->flags & PATH_DROPPED)
        translation_add_cost(translation, path->context, METRIC_HOOKED_PATHLESS_CALLS, count);
    add_arc(calls, caller_of(calls, path), path->function->frame, count);
}

static void find_overlap(const struct thread_calls *calls, const struct path *path)
{
    struct function *function = path->function;
    for (uint32_t at = path->parent; at; at = calls->paths.items[at].parent) {
        const struct function *outer = calls->paths.items[at].function;
        if (outer && outer->name == function->name &&
            frame_module(outer->frame) == frame_module(function->frame)) {
            function->nests_in_namesake |= outer != function;
            return;
        }
    }
    function->outermost_ns += path->beneath_ns;
}

static void add_total(const struct thread_calls *calls, const struct function *function)
{
    const struct image *image = calls->translation->image;
    const struct hooked_function *item = function->item;
    uint64_t open_ticks = item->open_calls ? image_measured_since(image, item->opened_ticks, 0) : 0;
    translation_add_cost(
        calls->translation, context_beneath(calls, ROOT_CONTEXT, function), METRIC_HOOKED_TOTAL_NS,
        function->nests_in_namesake ? function->outermost_ns
                                    : image_ns(image, item->total_ticks + open_ticks));
}

static void add_thread(const struct translation *translation, struct namer *namer)
{
    struct thread_calls calls = {
        .translation = translation,
        .namer = namer,
        .stack_map = stack_contexts_map(translation, STREAM_HOOKED_STACKS, namer->modules)};
    read_functions(&calls);
    read_paths(&calls);
    for (size_t i = calls.paths.count; i-- > 0;) {
        if (!calls.paths.items[i].function)
            continue;
        add_path(&calls, (uint32_t)i);
        find_overlap(&calls, &calls.paths.items[i]);
    }
    ARRAY_EACH (function, &calls.functions)
        if (is_timed(function))
            add_total(&calls, function);
    add_arc(&calls, frame_marker(MARKER_DROPPED), frame_marker(MARKER_DROPPED),
            translation->thread->hooks.lost_calls);
    free(calls.functions.items);
    free(calls.paths.items);
    free(calls.stack_map);
}

void hooked_costs_add(const struct translation *threads, size_t thread_count,
                      const struct module_map *modules, struct symbol_shelf *shelf)
{
    if (!thread_count)
        return;
    struct namer namer = {.image = threads->image,
                          .modules = modules,
                          .shelf = shelf,
                          .patterns = name_patterns_of(threads->image)};
    for (size_t i = 0; i < thread_count; i++)
        add_thread(&threads[i], &namer);
    name_patterns_finish(&namer.patterns, threads);
    text_numbering_free(&namer.names);
    pair_numbering_free(&namer.frames);
    free(namer.places.items);
}
