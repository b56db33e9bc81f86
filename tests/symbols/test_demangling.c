/* Symbols as text, including those of compilers that the tests cannot run. */

#include "fixture.h"
#include "symbols/cxx_name.h"
#include "symbols/symbol_name.h"

static void check_with(enum fortran_hint hint, const char *symbol, const char *expected)
{
    char *name = symbol_name_readable(symbol, hint);
    assert_string_equal(name, expected);
    free(name);
}

static void check(const char *symbol, const char *expected)
{
    check_with(FORTRAN_UNKNOWN, symbol, expected);
}

static void cxx_loses_parameters_return_types_and_tags(void **state)
{
    (void)state;
    check("_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute");
    check("_ZL4stepv", "step");
    check("_ZNKR1A3getEv", "A::get");
    check("_Z4nameB5cxx11v", "name");
    check("_ZN1A4nameB5cxx11Ev", "A::name");
    check("_Z4pickIiEPFvdET_", "pick<int>");
    check("_Z5applyIPFviEEvT_", "apply<void (*)(int)>");
    check("_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work");
    check("_ZThn8_N1A3runEi", "non-virtual thunk to A::run");
}

static void cxx_operators_stay_whole(void **state)
{
    (void)state;
    check("_ZNK1AclEi", "A::operator()");
    check("_ZltIiEbRK1AT_", "operator< <int>");
    check("_ZN1ArsEi", "A::operator>>");
    check("_ZNK1AcvPFviEEv", "A::operator void (*)(int)");
    check("_Znwm", "operator new");
}

static void cxx_local_names_keep_their_host(void **state)
{
    (void)state;
    check("_ZZ4hostiENKUldE0_clEd", "host::{lambda(double)#2}::operator()");
    check("_ZZNK1AclEiEN5Local3runEv", "A::operator()::Local::run");
    check("_Z4eachIZ4hostiEUlvE_EvT_", "each<host::{lambda()#1}>");
}

static void gcc_types_are_respelled(void **state)
{
    (void)state;
    char name[] = "f<long long int, long unsigned int, along int, short int>";
    cxx_name_respell(name);
    assert_string_equal(name, "f<long long, unsigned long, along int, short>");
}

static void fortran_modules_are_recognised(void **state)
{
    (void)state;
    check("__solver_MOD_smooth", "solver::smooth");
    check("__solver.part_MOD_smooth", "solver::smooth");
    check("solver_mp_smooth_", "solver::smooth");
    check("solversmooth_IP_inner_", "solversmooth::inner");
    check("_QMsolverPsmooth", "solver::smooth");
    check("_QMsolverSdetailsFsmoothPinner", "solver::smooth::inner");
    check("_QPlegacy", "legacy");
    check("_QQmain", "MAIN__");
    check("_QFPinner", "MAIN__::inner");
}

static void underscores_go_only_from_fortran(void **state)
{
    (void)state;
    check("dgemm_", "dgemm_");
    check_with(FORTRAN_GNU, "dgemm_", "dgemm");
    check_with(FORTRAN_GNU, "master.0.entries_", "entries");
    check_with(FORTRAN_GNU, "MAIN__", "MAIN__");
    check_with(FORTRAN_GNU, "Mixed_", "Mixed_");
    check_with(FORTRAN_GNU, "rain_mp_rate_", "rain_mp_rate");
    check_with(FORTRAN_OTHER, "module_mp_wsm6_mp_run_", "module_mp_wsm6_mp_run");
}

static void clones_fold_into_their_function(void **state)
{
    (void)state;
    check("f.constprop.0.isra.0", "f");
    check("f.part.0.cold", "f");
    check("f.lto_priv.0", "f");
    check("_ZL1fv.llvm.123", "f");
    check("inner.0", "inner");
    check("__solver_MOD_smooth._omp_fn.0", "solver::smooth");
    check("_Z1fv.omp_outlined", "f");
    check("_QMsolverPsmooth..omp_par", "solver::smooth");
    check("memcpy@@GLIBC_2.14", "memcpy");
}

static void other_names_are_left_alone(void **state)
{
    (void)state;
    static const char *const names[] = {
        "",   "_",        "_Z",       "_ZN3cut",      "_ZGVdN4v_sin",
        "_Q", "_QMm",     "__m_MOD_", "runtime.main", ".omp_outlined..3",
        "@",  "odd\n\xff"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_with(FORTRAN_OTHER, names[i], names[i]);
}

static void public_names_are_the_least_obscure(void **state)
{
    (void)state;
    assert_true(symbol_name_obscurity("malloc") < symbol_name_obscurity("__libc_malloc"));
    assert_true(symbol_name_obscurity("__libc_write") < symbol_name_obscurity("__GI___libc_write"));
    assert_true(symbol_name_obscurity("mpi_send_") < symbol_name_obscurity("pmpi_send_"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_loses_parameters_return_types_and_tags),
        cmocka_unit_test(cxx_operators_stay_whole),
        cmocka_unit_test(cxx_local_names_keep_their_host),
        cmocka_unit_test(gcc_types_are_respelled),
        cmocka_unit_test(fortran_modules_are_recognised),
        cmocka_unit_test(underscores_go_only_from_fortran),
        cmocka_unit_test(clones_fold_into_their_function),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(public_names_are_the_least_obscure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
