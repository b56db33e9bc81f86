"""An installation, moved to an awkward path, serves builds, shells, and a site's own additions."""

import os
import pathlib
import re
import shlex
import shutil

import pytest

from answers import succeed
from harness import BUILD, HOOKLINE, MPIS, PROGRAMS, named, note_kinds, report, require, run
from ranks import record_job, traffic
from test_mpi_calls import announced, expected_of

# These take nothing from a second pass over a sanitized build.
pytestmark = pytest.mark.unsanitized

CONSUMER = PROGRAMS / "consumer"
FLANG = "flang-new-19"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    succeed("cmake", "--install", BUILD, "--prefix", "/opt/first", env={"DESTDIR": str(folder)})
    return (folder / "opt/first").rename(folder / "mes outils é")


def regions_of(program):
    succeed(program, env={"HOOKLINE": "1", "DR_HOOK": "1", "HOOKLINE_OUTPUT": f"{program}.run"})
    return {row["name"]: row["calls"] for row in report(f"{program}.run")["regions"]}


def flags_of(package, *folders):
    require("pkg-config")
    return shlex.split(succeed("pkg-config", "--cflags", "--libs", package,
                               env={"PKG_CONFIG_PATH": ":".join(map(str, folders))}).stdout)


def commands():
    listing = succeed(HOOKLINE, "--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def options_of(command):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", succeed(HOOKLINE, command, "-h").stdout, re.M)


def test_a_moved_installation_uses_its_own_files(prefix):
    maps = succeed(prefix / "bin/hookline", "run", "-o", "run", "cat", "/proc/self/maps").stdout
    assert set(re.findall(r"/.*libhookline.*", maps)) == {
        f"{prefix}/lib/libhookline.so", f"{prefix}/lib/libhookline-preload.so"}
    assert report("run")["run"]["ranks"] == 1
    for program in (prefix / "bin/hookline", *prefix.glob("lib/*.so")):
        assert str(BUILD) not in succeed("readelf", "-d", program).stdout.replace(str(prefix), "")


def test_a_colon_in_the_path_is_named(prefix, scratch):
    shutil.copytree(prefix, "a:b")
    result = run(scratch / "a:b/bin/hookline", "run", "true")
    assert result.returncode == 125 and "no colon" in result.stderr


def test_compute_nodes_need_no_optional_library():
    needed = succeed("readelf", "-d", HOOKLINE).stdout
    assert "libsqlite3" in needed
    assert not re.search("curses|tinfo|capstone|pfm|otf2|trace-format", needed)


@pytest.mark.parametrize("fortran", ["gfortran", FLANG])
def test_find_package(prefix, scratch, fortran):
    require(fortran)
    programs = ["in_c", "in_cxx", "in_fortran"] if fortran == "gfortran" else ["in_fortran"]
    succeed("cmake", "-S", CONSUMER, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}",
            env={"FC": fortran})
    succeed("cmake", "--build", ".", "--target", *programs)
    for program in programs:
        assert regions_of(scratch / program)[program] == 1


@pytest.mark.parametrize("compiler, source", [
    ("gcc", "in_c.c"), ("g++", "in_cxx.cpp"), ("gfortran", "in_fortran.f90")])
def test_pkg_config(prefix, scratch, compiler, source):
    succeed(compiler, CONSUMER / source, *flags_of("hookline", prefix / "lib/pkgconfig"))
    assert regions_of(scratch / "a.out")[pathlib.Path(source).stem] == 1


@pytest.mark.parametrize("elsewhere", [(), ("-o", "my modules")], ids=["installed", "elsewhere"])
def test_a_site_adds_its_fortran_compiler(prefix, scratch, elsewhere):
    compiler = "gfortran" if elsewhere else FLANG
    require(compiler)
    succeed(prefix / "bin/hookline-site", *elsewhere, "fortran", compiler)
    flags = flags_of(f"hookline-{compiler}", prefix / "lib/pkgconfig", scratch / "my modules")
    succeed(compiler, CONSUMER / "in_fortran.f90", *flags)
    assert regions_of(scratch / "a.out") == {"in_fortran": 1, "hooked": 1}


@pytest.fixture
def site(prefix, scratch, monkeypatch):
    """An installation that recognises neither Open MPI nor MPICH, and records from here on."""
    site = shutil.copytree(prefix, scratch / "site é")
    library = site / "lib/libhookline.so"
    content = library.read_bytes()
    for mark in (b"MPIR_Dup_fn\0", b"ompi_mpi_comm_world\0"):
        assert mark in content
        content = content.replace(mark, b"X" + mark[1:])
    library.write_bytes(content)
    monkeypatch.setattr("harness.HOOKLINE", site / "bin/hookline")
    return site


def test_a_site_describes_its_mpi(site, build, mpi):
    succeed(site / "bin/hookline-site", "mpi", f"mpicc.{mpi.name}")
    job = record_job(".", mpi, 3, build("mpi/wide.c", mpi=mpi), options=["--quiet"])
    calls, peers = expected_of(1)
    document = job.report("--rank", 1)
    assert announced(document["mpi"]["calls"]) == {
        name: (len(sizes), sum(sizes)) for name, sizes in calls.items()}
    assert traffic(document) == peers and document["mpi"]["leaks"] == []


def test_only_a_whole_description_of_the_same_library_is_used(site, scratch, build):
    mpi = MPIS[1]
    program = build("mpi/twenty_messages.c", mpi=mpi)
    succeed(site / "bin/hookline-site", "-o", "own", "mpi", f"mpicc.{mpi.name}")
    (description,) = (scratch / "own").iterdir()
    text = description.read_text()
    description.write_text(text.replace("version = ", "version = older "))
    (scratch / "own/cut.txt").write_text(text[:-3])
    command = ("env", f"HOOKLINE_MPI_DESCRIPTIONS={scratch}/own", program)
    job = record_job("refused", mpi, 2, *command, options=["--quiet"])
    assert "unknown-mpi" in note_kinds(job.report()) and "cut.txt is damaged" in job.log

    from_windows = "\ufeff" + text.replace(" = ", "\t=  ").replace("\n", "\r\n")
    description.write_bytes(from_windows.encode())
    job = record_job("typed", mpi, 2, *command, options=["--quiet"])
    assert named(job.report()["mpi"]["calls"], "MPI_Finalize")["calls"] == 2


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_strangers_description_in_a_public_folder_is_not_read(site, scratch, build):
    mpi = MPIS[1]
    succeed(site / "bin/hookline-site", "-o", "public", "mpi", f"mpicc.{mpi.name}")
    (description,) = (scratch / "public").iterdir()
    description.parent.chmod(0o1777)
    os.chown(description, 65534, -1)
    job = record_job(".", mpi, 2, "env", f"HOOKLINE_MPI_DESCRIPTIONS={description.parent}",
                     build("mpi/twenty_messages.c", mpi=mpi), options=["--quiet"])
    assert "unknown-mpi" in note_kinds(job.report())


@pytest.mark.parametrize("words, cause", [
    (["mpi"], "a compiler, are needed"), (["mpi", "no-such-cc"], "cannot find no-such-cc"),
    (["-o", "x", "mpi", "false"], "did not compile"),
    (["-o", "x", "fortran", "false"], "did not compile"),
    (["-o", "/dev/null/x", "mpi", "gcc"], "cannot write")])
def test_site_mistakes_are_named(prefix, scratch, words, cause):
    result = run(prefix / "bin/hookline-site", *words)
    assert result.returncode == 2 and cause in result.stderr
    assert not list(scratch.glob("x/*"))


def test_the_module_file_also_through_a_link(prefix, scratch):
    require("modulecmd")
    (module,) = prefix.glob("share/modulefiles/hookline/*")
    (scratch / "hookline").mkdir()
    (scratch / "hookline" / module.name).symlink_to(module)
    for folder in (prefix / "share/modulefiles", scratch):
        script = 'eval "$(modulecmd bash load hookline)"; type -P hookline; man -w hookline-run'
        found = succeed("bash", "-ec", script, env={"MODULEPATH": str(folder), "LC_ALL": "C.UTF-8"})
        assert found.stdout.splitlines() == [f"{prefix}/bin/hookline",
                                             f"{prefix}/share/man/man1/hookline-run.1"]


def test_man_pages_have_every_command_and_option(prefix):
    require("groff")

    def page(name):
        result = succeed("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n",
                         prefix / f"share/man/man1/{name}.1")
        assert result.stderr == ""
        return result.stdout

    overview = page("hookline")
    for command in commands():
        assert f"hookline-{command}(1)" in overview
        assert set(options_of(command)) <= set(page(f"hookline-{command}").split())
    assert "HOOKLINE_RATE" in page("hookline-run") and "disassembly" in page("hookline-report")


def test_bash_completion(prefix):
    def offers(*words):
        script = ('source "$0"; COMP_WORDS=(hookline "$@"); COMP_CWORD=$#; _hookline; '
                  'echo "${COMPREPLY[@]}"')
        file = prefix / "share/bash-completion/completions/hookline"
        return succeed("bash", "-c", script, file, *words).stdout.split()

    assert offers("") == ["--help", "--version", *commands()]
    for command in commands():
        assert offers(command, "--") == options_of(command)
    assert offers("report", "--view", "=", "wa") == ["waits"]
    assert offers("export", "--to", "pp") == ["pprof"]
    assert offers("run", "--heap", "") == ["sampled", "exact", "off"]
    assert offers("diff", "--format", "") == ["text", "json", "markdown", "html"]
    assert offers("report", "--rank", "") == []
    assert "gfortran" in offers("run", "-o", "x", "gfortra")
    assert offers("run", "./solver", "--") == []


def test_zsh_completion(prefix):
    require("zsh")
    pathlib.Path(".zshrc").write_text(
        f"fpath=('{prefix}/share/zsh/site-functions' $fpath); autoload compinit; compinit -u -D\n"
        "finish() { print -r -- $BUFFER >line; exit }; zle -N finish\n"
        "bindkey '^M' finish '^J' finish\n"
        "zle-line-init() { print ready }; zle -N zle-line-init\n")
    script = ('zmodload zsh/zpty; zpty z zsh -d -i; zpty -r z seen "*ready*"; zpty -w z "$0"; '
              'zpty -r z')
    typed = "hookline repo\t--view wai\t; hookline run --kill-o\t-o x modulecm\t"
    run("zsh", "-fc", script, typed, env={"ZDOTDIR": os.getcwd(), "TERM": "xterm"})
    assert pathlib.Path("line").read_text().replace(";", " ").split() == (
        "hookline report --view waits hookline run --kill-on-hang -o x modulecmd".split())


def test_the_debian_package(scratch):
    """Its dependencies take long to find, so `make package-test` tries those."""
    require("dpkg-deb")
    # Told of Make, CPack would first update the build, under the other tests' feet.
    succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", scratch,
            "-D", "CPACK_CMAKE_GENERATOR=Ninja", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none",
            "-D", "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF")
    (package,) = scratch.glob("hookline_*.deb")
    assert "libncursesw" in succeed("dpkg-deb", "-f", package, "Recommends").stdout
    succeed("dpkg-deb", "-x", package, "root")
    assert os.listdir("root") == ["usr"]
    assert (scratch / "root/usr/share/man/man1/hookline-run.1.gz").exists()
    succeed(scratch / "root/usr/bin/hookline", "run", "-o", "run", "true")
    assert report("run")["run"]["ranks"] == 1
