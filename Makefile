# A thin front for CMake. Plain `make` installs nothing; `make help` lists the rest.

BUILD ?= build
PREFIX ?= /usr/local
SETUP ?= yes
CMAKE_FLAGS ?=
ONLY ?=
# Debian's modules are invisible to a pyenv or conda Python that comes first on the PATH.
PYTHON ?= $(if $(wildcard /etc/debian_version),/usr/bin/python3,python3)

# Some shells leave the tilde of PREFIX=~/dir alone, and the quotes below would keep it.
override BUILD := $(patsubst ~/%,$(HOME)/%,$(BUILD))
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
export SETUP PYTHON

build_with_tests = scripts/build "$(BUILD)" -DHOOKLINE_TESTS=$(1) $(CMAKE_FLAGS)

.PHONY: all demo test bench lint install clean help
.NOTPARALLEL:
.SILENT:

all:
	$(call build_with_tests,OFF)

demo:
	scripts/setup build demo
	$(call build_with_tests,OFF)
	scripts/demo "$(BUILD)"

test:
	scripts/setup build demo workloads test cluster consumers browser
	$(call build_with_tests,ON)
	scripts/test "$(BUILD)"

bench:
	scripts/setup build demo workloads bench
	$(call build_with_tests,OFF)
	"$(PYTHON)" -m bench --build "$(BUILD)" $(ONLY)

lint:
	scripts/setup build demo test browser lint cross
	$(call build_with_tests,ON)
	BUILD="$(BUILD)" scripts/lint

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	scripts/clean "$(BUILD)"

help:
	echo 'make           build into BUILD; installs nothing'
	echo 'make demo      profile a small Fortran MPI + OpenMP solver'
	echo 'make test      run the unit and scenario tests'
	echo 'make bench     measure costs beside floors and peers; ONLY=regions picks a topic'
	echo 'make lint      check formatting, lint and types'
	echo 'make install   copy the build to PREFIX'
	echo 'make clean     remove BUILD'
	echo
	echo 'demo, test, bench and lint first install the Debian packages they lack; SETUP=no skips that.'
	echo 'Variables: BUILD=$(BUILD) PREFIX=$(PREFIX) PYTHON=$(PYTHON) CMAKE_FLAGS= JOBS='
