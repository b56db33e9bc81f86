/* Which files are trusted: rebuilt, missing, separate and damaged ones. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "fixture.h"
#include "symbols/elf_file.h"

static char *scratch; /* each test's current folder */

static int enter_scratch(void **state)
{
    (void)state;
    scratch = alloc_text(FIXTURES "/scratch-XXXXXX");
    return !mkdtemp(scratch) || chdir(scratch) != 0 || unsetenv("HOOKLINE_DEBUG_DIRS") != 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int remove_scratch(void **state)
{
    (void)state;
    int failed = chdir("/") != 0 || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
    free(scratch);
    return failed;
}

static size_t copy(const char *from, const char *to)
{
    static char contents[1 << 20];
    FILE *in = fopen(from, "r"), *out = fopen(to, "w");
    assert_true(in && out);
    size_t bytes = fread(contents, 1, sizeof contents, in);
    assert_true(feof(in));
    assert_int_equal(fwrite(contents, 1, bytes, out), bytes);
    assert_int_equal(fclose(in) | fclose(out), 0);
    return bytes;
}

/* Opens ./program as the module that `identity` describes, and looks up the function `outer`. */
static void expect(struct module_identity identity, enum symbols_state state, const char *name)
{
    struct symbols *symbols = symbols_open("program", &identity);
    assert_int_equal(symbols_state(symbols), state);
    const char *whole = identity.build_id_bytes ? FIXTURE("whole") : FIXTURE("whole-no-id");
    struct source_frame frame = fixture_holder(symbols, fixture_symbol(whole, "outer").start);
    if (name)
        assert_string_equal(frame.function, name);
    assert_int_equal(frame.named, state == SYMBOLS_WITH_LINES);
    assert_int_equal(frame.file != NULL, state == SYMBOLS_WITH_LINES);
    symbols_close(symbols);
}

static void a_rebuilt_file_is_not_used(void **state)
{
    (void)state;
    copy(FIXTURE("names-only"), "program");
    expect(fixture_identity(FIXTURE("whole")), SYMBOLS_REBUILT, "program (rebuilt)");
}

static void without_a_build_id_size_and_time_decide(void **state)
{
    (void)state;
    copy(FIXTURE("whole-no-id"), "program");
    struct module_identity same = fixture_identity("program"), older = same, larger = same;
    older.modified_ns--;
    larger.file_bytes++;
    expect(same, SYMBOLS_WITH_LINES, "outer");
    expect(older, SYMBOLS_REBUILT, "program (rebuilt)");
    expect(larger, SYMBOLS_REBUILT, "program (rebuilt)");
}

static void anything_but_a_whole_elf_file_is_missing(void **state)
{
    (void)state;
    struct module_identity identity = fixture_identity(FIXTURE("whole"));
    expect(identity, SYMBOLS_MISSING, "program (missing)");
    assert_int_equal(mkfifo("program", 0600), 0);
    expect(identity, SYMBOLS_MISSING, "program (missing)");
    assert_int_equal(remove("program") || mkdir("program", 0700), 0);
    expect(identity, SYMBOLS_MISSING, "program (missing)");
    assert_int_equal(remove("program"), 0);
    copy(SOURCES "/plain.c", "program");
    expect(identity, SYMBOLS_MISSING, "program (missing)");
    for (off_t bytes = (off_t)copy(FIXTURE("whole"), "program") - 1; bytes >= 0;
         bytes = bytes ? bytes / 2 : -1) {
        assert_int_equal(truncate("program", bytes), 0);
        expect(identity, SYMBOLS_MISSING, "program (missing)");
    }
}

static void check_debug_link(const char *program, const char *debug_file, const char *other)
{
    copy(program, "program");
    struct module_identity identity = fixture_identity("program");
    expect(identity, SYMBOLS_STRIPPED, NULL);
    copy(debug_file, "program.dbg");
    expect(identity, SYMBOLS_WITH_LINES, "outer");
    copy(other, "program.dbg");
    expect(identity, SYMBOLS_STRIPPED, NULL);
    assert_int_equal(mkdir(".debug", 0700), 0);
    copy(debug_file, ".debug/program.dbg");
    expect(identity, SYMBOLS_WITH_LINES, "outer");
}

static void a_debug_link_is_checked_by_build_id(void **state)
{
    (void)state;
    check_debug_link(FIXTURE("split"), FIXTURE("split") ".dbg", FIXTURE("dropped"));
}

static void a_debug_link_is_checked_by_checksum(void **state)
{
    (void)state;
    check_debug_link(FIXTURE("split-no-id"), FIXTURE("split-no-id") ".dbg", FIXTURE("whole-no-id"));
}

static void a_debug_file_found_by_build_id_stands_in_for_its_binary(void **state)
{
    (void)state;
    struct module_identity identity = fixture_identity(FIXTURE("split"));
    char path[128];
    char *end = path + sprintf(path, ".build-id/%02x/", identity.build_id[0]);
    assert_int_equal(mkdir(".build-id", 0700) || mkdir(path, 0700), 0);
    for (uint32_t i = 1; i < identity.build_id_bytes; i++)
        end += sprintf(end, "%02x", identity.build_id[i]);
    sprintf(end, ".debug");
    copy(FIXTURE("split") ".dbg", path);
    setenv("HOOKLINE_DEBUG_DIRS", "absent::.", 1);

    expect(identity, SYMBOLS_WITH_LINES, "outer");
    copy(FIXTURE("names-only"), "program");
    expect(identity, SYMBOLS_WITH_LINES, "outer");
    copy(FIXTURE("split"), "program");
    expect(identity, SYMBOLS_WITH_LINES, "outer");
}

static void dwarf_without_its_shared_file_is_not_used(void **state)
{
    (void)state;
    if (access(FIXTURE("gxx-dwz"), R_OK) != 0)
        skip();
    copy(FIXTURE("gxx-dwz"), "program");
    copy(FIXTURE("whole"), "shared.debug");
    struct fixture program = fixture_open("program");
    assert_int_equal(symbols_state(program.symbols), SYMBOLS_NAMES_ONLY);
    fixture_close(&program);
}

static void another_kernels_vdso_has_one_name(void **state)
{
    (void)state;
    struct module_identity identity = fixture_identity(FIXTURE("whole"));
    struct symbols *symbols = symbols_open(MODULE_VDSO_PATH, &identity);
    assert_int_equal(symbols_state(symbols), SYMBOLS_STRIPPED);
    assert_string_equal(fixture_holder(symbols, 0x800).function, "[vdso]");
    symbols_close(symbols);
}

static void this_kernels_vdso_has_its_symbols(void **state)
{
    (void)state;
    char *image = NULL;
    Elf *elf = elf_file_open_vdso(&image);
    const void *build_id = "";
    ssize_t bytes = elf ? dwelf_elf_gnu_build_id(elf, &build_id) : 0;
    struct module_identity identity = {.build_id_bytes = bytes > 0 ? (uint32_t)bytes : 0};
    memcpy(identity.build_id, build_id, identity.build_id_bytes);
    elf_end(elf);
    free(image);
    if (!identity.build_id_bytes)
        skip();
    struct fixture vdso = {alloc_text("the vDSO"), symbols_open(MODULE_VDSO_PATH, &identity), 0,
                           1 << 16};
#ifdef __x86_64__
    assert_true(fixture_frame_named(&vdso, "clock_gettime", false).named);
#else
    assert_true(fixture_frame_named(&vdso, "__kernel_clock_gettime", false).named);
#endif
    fixture_close(&vdso);
}

static void every_address_of_a_damaged_file_has_a_name(void **state)
{
    (void)state;
    struct fixture whole = fixture_open(FIXTURE("whole"));
    struct module_identity identity = fixture_identity(whole.path);
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 300; round++) {
        size_t bytes = copy(whole.path, "program");
        int descriptor = open("program", O_WRONLY);
        for (int i = 0; i < 24; i++) {
            uint8_t byte = (uint8_t)nrand48(seed);
            assert_int_equal(pwrite(descriptor, &byte, 1, nrand48(seed) % (off_t)bytes), 1);
        }
        close(descriptor);
        struct symbols *symbols = symbols_open("program", &identity);
        for (uint64_t address = whole.code_start; address < whole.code_end; address += 3)
            assert_true(*fixture_holder(symbols, address).function != '\0');
        symbols_close(symbols);
    }
    fixture_close(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_rebuilt_file_is_not_used, enter_scratch, remove_scratch),
        cmocka_unit_test_setup_teardown(without_a_build_id_size_and_time_decide, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(anything_but_a_whole_elf_file_is_missing, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(a_debug_link_is_checked_by_build_id, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(a_debug_link_is_checked_by_checksum, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(a_debug_file_found_by_build_id_stands_in_for_its_binary,
                                        enter_scratch, remove_scratch),
        cmocka_unit_test_setup_teardown(dwarf_without_its_shared_file_is_not_used, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(another_kernels_vdso_has_one_name, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(this_kernels_vdso_has_its_symbols, enter_scratch,
                                        remove_scratch),
        cmocka_unit_test_setup_teardown(every_address_of_a_damaged_file_has_a_name, enter_scratch,
                                        remove_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
