# One build into $(BUILD), laid out as it is installed.
#
#   make [all]    dsoforge and the run-time library     make lint     every linter
#   make setup    install missing Debian packages       make format   reformat the C sources
#   make demo     write the 2.3 GB set and run it       make bench    time gen against the floor
#   make test     unit and command-line tests           make fuzz     libFuzzer on each parser
#   make install  into PREFIX (/usr/local), or DESTDIR  make uninstall
#   make dist     a tarball of the last commit          make clean
#
#   PYTHON=, MPICC=, MPIEXEC=   a site's own tools
#   CHART_JS=FILE               chart.min.js of Chart.js 3, for results report
#   PYNAMIC=FOLDER              bench runs that set of Pynamic's beside ours instead
#   FUZZ_SECONDS=, FUZZ=        the time for each fuzz target (30), and which to run (all)
#   SANITIZE=1, WERROR=1        checked builds, each in a folder of its own
#   SANITIZE=thread             likewise, for `make test-workers`, which then finds races

PACKAGES := build-essential pkg-config libelf-dev libdwarf-dev libjansson-dev zlib1g-dev libzstd-dev
PACKAGES += mpich libmpich-dev python3-dev libsqlite3-dev libmariadb-dev libjs-chart.js
PACKAGES += libnuma-dev libmemkind-dev
# For the tests
PACKAGES += libcmocka-dev bats elfutils binutils llvm gdb strace git lld mold
PACKAGES += musl clang lldb libclang-rt-dev
PACKAGES += mariadb-server slurmctld slurmd slurm-client iproute2
PACKAGES += libfuse3-dev fuse3 python3-scipy
PACKAGES += qemu-system-x86 busybox cpio
PACKAGES += chromium chromium-driver python3-selenium fonts-dejavu-core
# For the linters
PACKAGES += clang-format clang-tidy shellcheck flake8 mypy

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# What setup installs changes what can be built, so the other goals wait for a fresh look.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup packages after-setup $(LATER_GOALS)

# The test guest's kernel is only unpacked, and serves every variant of the build.
setup: packages
	@[ -f build/guest/vmlinuz ] || tests/guest/fetch-kernel build/guest/vmlinuz

packages:
	@command -v apt-get >/dev/null || { \
	    echo "make setup needs apt-get; install this system's equivalents of: $(PACKAGES)" >&2; \
	    exit 1; }
	@missing=; for package in $(PACKAGES); do \
	    dpkg-query -W -f '$${Status}\n' $$package 2>/dev/null | grep -q 'ok installed' || \
	        missing="$$missing $$package"; \
	done; \
	[ -n "$$missing" ] || exit 0; \
	echo "Installing$$missing"; \
	sudo=; [ "$$(id -u)" = 0 ] || sudo=sudo; \
	$$sudo apt-get update && $$sudo env DEBIAN_FRONTEND=noninteractive \
	    apt-get install -y --no-install-recommends $$missing

$(LATER_GOALS): after-setup ; @:
after-setup: setup ; @$(MAKE) $(LATER_GOALS)

else

# ---- Tools and flags

VARIANT := $(if $(filter 1,$(SANITIZE)),/sanitize)$(if $(filter thread,$(SANITIZE)),/thread)
VARIANT := $(VARIANT)$(if $(filter 1,$(WERROR)),/werror)
BUILD ?= build$(VARIANT)

# Debian's plain mpicc may be either MPI. One that comes earlier on PATH is the user's choice.
debian_mpich = $(wildcard $(addsuffix .mpich,$(shell command -v mpicc)))
embeddable = $(shell $1 pyglue/probe.py >/dev/null 2>&1 && echo $1)

# A plain `make install`, perhaps with sudo's PATH, must not rebuild for another MPI or Python.
built_with = $(if $(filter install,$(MAKECMDGOALS)),$(shell sed -n 's/^$1=//p' $2 2>/dev/null))

ifndef PYTHON
PYTHON := $(or $(call built_with,executable,$(BUILD)/lib/dsoforge/python.conf), \
               $(call embeddable,python3),$(call embeddable,/usr/bin/python3),python3)
endif
ifndef MPICC
MPICC := $(or $(call built_with,compiler,$(BUILD)/obj/runtime.flags),$(debian_mpich),mpicc)
endif
ifndef MPIEXEC
MPIEXEC := $(if $(findstring mpicc,$(MPICC)),$(subst mpicc,mpiexec,$(firstword $(MPICC))),mpiexec)
endif
ifndef CHART_JS
CHART_JS := $(or $(call built_with,path,$(BUILD)/obj/chart.flags), \
                 /usr/share/javascript/chart.js/chart.min.js)
endif

NO_PYTHON := $(shell $(PYTHON) pyglue/probe.py 2>&1 >/dev/null | tail -n 1)
NO_MPI := $(shell $(MPICC) -E -include mpi.h -x c /dev/null >/dev/null 2>&1 || \
                  echo '$(MPICC) is missing or cannot find mpi.h')

NO_SQLITE := $(shell pkg-config --exists sqlite3 || echo 'pkg-config does not find sqlite3')
NO_MARIADB := $(shell pkg-config --exists libmariadb || echo 'pkg-config does not find libmariadb')
NO_CHART_JS = $(if $(shell test -s $(call quote,$(CHART_JS)) || echo no),$(CHART_JS) is missing)

MPI_COMPILER := $(strip $(shell command -v $(firstword $(MPICC))) $(wordlist 2,99,$(MPICC)))
MPI_FLAGS := $(shell $(MPICC) -show 2>/dev/null)

# The run-time library is copied into sets, and must find its MPI from there.
LOADER_FOLDERS := /lib /lib64 /usr/lib /usr/lib64 /usr/lib/%-linux-gnu
MPI_FOLDERS := $(filter-out $(LOADER_FOLDERS),$(abspath $(patsubst -L%,%,$(filter -L%,$(MPI_FLAGS)))))
RUNTIME_LDFLAGS := $(foreach folder,$(MPI_FOLDERS),-Wl,-rpath,$(folder)) $(LDFLAGS)

# Not every system has a pkg-config file for each of these.
library_flags = $(shell pkg-config $1 $2 2>/dev/null || echo $3)
LIBRARY_CFLAGS := $(foreach name,libelf libdwarf jansson zlib libzstd sqlite3 libmariadb cmocka fuse3, \
                            $(patsubst -I%,-isystem %,$(call library_flags,--cflags,$(name))))
LIBRARIES := $(call library_flags,--libs,libelf,-lelf) \
             $(call library_flags,--libs,libdwarf,-ldwarf) \
             $(call library_flags,--libs,jansson,-ljansson) \
             $(call library_flags,--libs,zlib,-lz) \
             $(call library_flags,--libs,libzstd,-lzstd) -lm

CFLAGS ?= -O2 -g
LANGUAGE := -I. -D_GNU_SOURCE -std=c11 -pthread -Wall -Wextra $(LIBRARY_CFLAGS) $(CPPFLAGS)
LANGUAGE += $(if $(NO_MARIADB),-DWITHOUT_MARIADB)
COMMON_FLAGS := $(LANGUAGE) $(CFLAGS) $(if $(filter 1,$(WERROR)),-Werror)
TOOL_FLAGS := $(COMMON_FLAGS)
RUNTIME_FLAGS := $(COMMON_FLAGS) -fPIC -fvisibility=hidden
# For code that runs inside other people's programs: it may have no libc, defines what fortified
# headers redefine, and must pass on a null pointer that its caller should not have given.
GUEST_FLAGS := $(RUNTIME_FLAGS) -fno-stack-protector -fno-lto -U_FORTIFY_SOURCE
GUEST_FLAGS += -fno-delete-null-pointer-checks
ifeq ($(SANITIZE),1)
GUEST_FLAGS += -fsanitize=undefined -fno-sanitize=nonnull-attribute -fsanitize-undefined-trap-on-error
TOOL_FLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# ASan must be first in a process, and an emitted executable does not load it. UBSan need not be.
RUNTIME_FLAGS += -fsanitize=undefined -fno-sanitize-recover=all
endif
ifeq ($(SANITIZE),thread)
TOOL_FLAGS += -fsanitize=thread
endif
LINK = $(CC) $(TOOL_FLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIBRARIES) $(LDLIBS)

# ---- Files

files_under = $(sort $(shell find $(wildcard $1) -type f -name '$2'))
objects_of = $(1:%.c=$(BUILD)/obj/%.o)

MAIN := driver/cli/main.c
CORE := $(filter-out $(MAIN), \
            $(call files_under,elfgen dwarfgen pyglue $(addprefix driver/,cli plan build model),*.c))
RUNTIME_SOURCES := $(wildcard driver/mpi/*.c)
RUN_SOURCES := $(wildcard driver/run/*.c)
RESULTS_SOURCES := $(filter-out $(if $(NO_MARIADB),%/mariadb.c),$(wildcard driver/results/*.c))
RELAY_SOURCES := driver/relay/control.c $(wildcard driver/relay/front/*.c)
SERVER_SOURCES := $(addprefix driver/relay/,control.c form.c board.c) $(wildcard driver/relay/server/*.c)
TIERS_SOURCES := $(filter-out driver/tiers/guest/%,$(call files_under,driver/tiers,*.c))
TIERS_SOURCES += driver/results/csv.c
UNIT_SOURCES := $(wildcard tests/unit/*.c)
BENCH_SOURCES := $(wildcard tests/bench/*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/targets/*.c)
SOURCES := $(MAIN) $(CORE) $(RUNTIME_SOURCES) $(UNIT_SOURCES) $(BENCH_SOURCES)
SOURCES += $(RUN_SOURCES) $(RESULTS_SOURCES) $(FUZZ_SOURCES) $(wildcard tests/fuzz/*.c)
SOURCES += $(call files_under,driver/relay driver/tiers tests/hosts,*.c)

DSOFORGE := $(BUILD)/bin/dsoforge
DROP_IN := $(BUILD)/bin/config_pynamic.py
RUNTIME := $(BUILD)/lib/dsoforge/libdsoforge-mpi.so
PYTHON_CONF := $(BUILD)/lib/dsoforge/python.conf
RUN := $(BUILD)/lib/dsoforge/dsoforge-run
RESULTS := $(BUILD)/lib/dsoforge/dsoforge-results
RELAY := $(BUILD)/lib/dsoforge/dsoforge-relay
RELAY_SERVER := $(RELAY)-server
RELAY_START := $(RELAY)-start
RELAY_AUDIT := $(BUILD)/lib/dsoforge/libdsoforge-relay-audit.so
RELAY_LIBC := $(BUILD)/lib/dsoforge/libdsoforge-relay-libc.so
RELAY_PARTS := $(RELAY) $(RELAY_SERVER) $(RELAY_START) $(RELAY_AUDIT) $(RELAY_LIBC)
TIERS := $(BUILD)/lib/dsoforge/dsoforge-tiers
TIERS_PROFILE := $(BUILD)/lib/dsoforge/libdsoforge-tiers-profile.so
TIERS_PLACE := $(BUILD)/lib/dsoforge/libdsoforge-tiers-place.so
TIERS_PARTS := $(TIERS) $(TIERS_PROFILE) $(TIERS_PLACE)
PRODUCTS := $(DSOFORGE) $(DROP_IN) $(if $(NO_MPI),,$(RUNTIME)) $(if $(NO_PYTHON),,$(PYTHON_CONF))
PRODUCTS += $(RUN) $(if $(NO_SQLITE),,$(RESULTS)) $(if $(NO_MPI),,$(RELAY_PARTS))
PRODUCTS += $(TIERS_PARTS)
ARCHIVE := $(BUILD)/obj/libdsoforge.a
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)
BENCH_TOOLS := $(BENCH_SOURCES:tests/bench/%.c=$(BUILD)/bench/%)
FILE_SERVER := $(BUILD)/bench/file_server
FUZZ_TARGETS := $(FUZZ_SOURCES:tests/fuzz/targets/%.c=$(BUILD)/fuzz/%)
FUZZ_TARGETS := $(filter-out $(if $(NO_SQLITE),%/expression),$(FUZZ_TARGETS))

# ---- Building

quote = '$(subst ','\'',$1)'
left_out = @echo $(call quote,Left out $(notdir $1): $2. Run "make setup" or set $3.) >&2

# Keeps a command's output in the target, which looks newer only when that output changes.
define remember
@mkdir -p $(@D) && $1 >$@.new
@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
endef

.PHONY: all always
all: $(PRODUCTS)
	$(if $(NO_MPI),$(call left_out,$(RUNTIME),$(NO_MPI),MPICC=))
	$(if $(NO_MPI),$(call left_out,$(RELAY),$(NO_MPI),MPICC=))
	$(if $(NO_PYTHON),$(call left_out,$(PYTHON_CONF),$(NO_PYTHON),PYTHON=))
	$(if $(NO_SQLITE),$(call left_out,$(RESULTS),$(NO_SQLITE),PKG_CONFIG_PATH=))
	$(if $(NO_MARIADB),$(call left_out,stores on MariaDB and MySQL,$(NO_MARIADB),PKG_CONFIG_PATH=))
	$(if $(NO_CHART_JS),$(call left_out,results report,$(NO_CHART_JS),CHART_JS=))

$(BUILD)/obj/tool.flags: always
	$(call remember,echo $(call quote,$(CC) $(TOOL_FLAGS) $(LDFLAGS) $(LIBRARIES) $(LDLIBS)))

$(BUILD)/obj/runtime.flags: always
	$(call remember,printf 'compiler=%s\nflags=%s\n' $(call quote,$(MPI_COMPILER)) \
	                       $(call quote,$(RUNTIME_FLAGS) $(RUNTIME_LDFLAGS)))

$(BUILD)/obj/members: always
	$(call remember,echo $(CORE))

$(BUILD)/obj/chart.flags: always
	$(call remember,echo path=$(call quote,$(CHART_JS)))

$(BUILD)/obj/chart.min.js: $(BUILD)/obj/chart.flags always
	$(call remember,cat $(if $(NO_CHART_JS),/dev/null,$(call quote,$(CHART_JS))))

$(PYTHON_CONF): always
	$(call remember,$(PYTHON) pyglue/probe.py)

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/tool.flags
	@mkdir -p $(@D) && echo "CC    $<"
	@$(CC) $(TOOL_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/driver/mpi/%.o: driver/mpi/%.c $(BUILD)/obj/runtime.flags
	@mkdir -p $(@D) && echo "MPICC $<"
	@$(MPICC) $(RUNTIME_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/driver/relay/server/links.o: driver/relay/server/links.c $(BUILD)/obj/runtime.flags
	@mkdir -p $(@D) && echo "MPICC $<"
	@$(MPICC) $(TOOL_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/guest/%.o: %.c $(BUILD)/obj/tool.flags
	@mkdir -p $(@D) && echo "CC    $<"
	@$(CC) $(GUEST_FLAGS) -MMD -MP -c -o $@ $<

# Or the compiler turns the loop of memset into a call of memset.
$(BUILD)/obj/guest/driver/relay/client/bare.o: private GUEST_FLAGS += -ffreestanding

# The compiler's dependency files do not list what EMBED_TEXT takes in.
$(BUILD)/obj/pyglue/script.o: pyglue/driver.py
$(BUILD)/obj/pyglue/interpreter.o: pyglue/probe.py
$(BUILD)/obj/driver/mpi/module.o: driver/mpi/mpi.py driver/mpi/record.py
$(BUILD)/obj/driver/results/report_page.o: $(wildcard driver/results/page/*) $(BUILD)/obj/chart.min.js
$(BUILD)/obj/driver/results/report_page.o: private TOOL_FLAGS += -Wa,-I$(BUILD)/obj

# Appended, not replaced by name: files in different folders may share one.
$(ARCHIVE): $(call objects_of,$(CORE)) $(BUILD)/obj/members
	@rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(DSOFORGE): $(call objects_of,$(MAIN)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK)

$(RUN): $(call objects_of,$(RUN_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK)

$(RESULTS): $(call objects_of,$(RESULTS_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK) $(call library_flags,--libs,sqlite3) $(call library_flags,--libs,libmariadb)

$(RELAY): $(call objects_of,$(RELAY_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK)

$(RELAY_SERVER): $(call objects_of,$(SERVER_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(MPICC) $(TOOL_FLAGS) $(RUNTIME_LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIBRARIES)

guests_of = $(1:%.c=$(BUILD)/obj/guest/%.o)
relay_guests = $(call guests_of,$(patsubst %,driver/relay/%.c,form board $(addprefix client/,node environment $1)))
LINK_GUEST = $(CC) $(filter-out -pthread,$(GUEST_FLAGS)) $(LDFLAGS) -Wl,-z,defs,-z,now -o $@ $^

$(RELAY_START): $(call relay_guests,start launch bare)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK_GUEST) -static -nostdlib

$(RELAY_AUDIT): $(call relay_guests,audit process bare)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK_GUEST) -shared -nostdlib

$(RELAY_LIBC): $(call relay_guests,launch) $(call guests_of,$(wildcard driver/relay/libc/*.c))
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK_GUEST) -shared -Wl,-z,initfirst -ldl

$(TIERS): $(call objects_of,$(TIERS_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK)

tiers_guests = $(call guests_of,$(wildcard driver/tiers/guest/*.c driver/tiers/guest/$1/*.c))
$(TIERS_PROFILE): $(call tiers_guests,profile)
$(TIERS_PLACE): $(call tiers_guests,place)
$(TIERS_PROFILE) $(TIERS_PLACE):
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK_GUEST) -shared -pthread -ldl

$(DROP_IN): driver/cli/config_pynamic.py
	@install -D $< $@

# Python's symbols stay undefined: each set's executables choose the libpython.
$(RUNTIME): $(call objects_of,$(RUNTIME_SOURCES))
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(MPICC) $(RUNTIME_FLAGS) $(RUNTIME_LDFLAGS) -shared -Wl,-soname,$(@F) -o $@ $^

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK) $(call library_flags,--libs,cmocka,-lcmocka)

$(BENCH_TOOLS): $(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK)

$(FILE_SERVER): $(call objects_of,$(wildcard tests/hosts/*.c)) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK) $(call library_flags,--libs,fuse3)

# With LIBFUZZER, its main takes the place of the one that only replays files.
FUZZ_SHARED := $(call objects_of,tests/fuzz/fuzz.c tests/fuzz/$(if $(LIBFUZZER),mutator,replay).c)
$(FUZZ_TARGETS): $(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/targets/%.o $(FUZZ_SHARED) $(ARCHIVE)
	@mkdir -p $(@D) && echo "LINK  $@"
	@$(LINK) $(ARCHIVE) $(LIBRARIES) $(FUZZ_LIBRARIES) $(LIBFUZZER)

$(BUILD)/fuzz/placement $(BUILD)/fuzz/allocators: \
    $(call objects_of,$(patsubst %,driver/tiers/place/%.c,placement allocators lines))
$(addprefix $(BUILD)/fuzz/,tiers tables lifetimes profile): \
    $(call objects_of,$(wildcard driver/tiers/advise/*.c) driver/results/csv.c)

results_objects = $(call objects_of,$(filter $(1:%=driver/results/%.c),$(RESULTS_SOURCES)))
$(addprefix $(BUILD)/fuzz/,log sheet records expression): \
    $(call results_objects,import_file import_log import_csv import_json intake log_line \
                           sheet_header csv dates record value grid tags)
$(BUILD)/fuzz/expression: $(call results_objects,expression expression_parser selection table \
                                                 store replaced schema database sqlite mariadb server_url)
$(BUILD)/fuzz/expression: private FUZZ_LIBRARIES = $(call library_flags,--libs,sqlite3) \
                                                   $(call library_flags,--libs,libmariadb)

-include $(SOURCES:%.c=$(BUILD)/obj/%.d) $(SOURCES:%.c=$(BUILD)/obj/guest/%.d)

.PHONY: clean
clean:
	rm -rf $(addprefix $(BUILD)/,bin lib obj unit bench fuzz libfuzzer sanitize thread werror dsoforge-*.tar.gz)

# ---- Installing

PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*define DSOFORGE_VERSION "\(.*\)"/\1/p' elfgen/base/version.h)
MAN_PAGE := share/man/man1/dsoforge.1
COMPLETION := share/bash-completion/completions/dsoforge
DOCS := share/doc/dsoforge
PAGES := README.md LICENSE $(wildcard docs/*.md docs/*.png)

# Paths below the prefix, as words for the shell.
installed = $(foreach path,$(1:$(BUILD)/%=%),$(call quote,$(DESTDIR)$(PREFIX)/$(path)))

# copy MODE,FILE,PATH is one line of a recipe.
define copy
install -D -m $1 $2 $(call installed,$3)

endef

.PHONY: install uninstall dist
install: all
	$(foreach file,$(filter-out $(PYTHON_CONF),$(PRODUCTS)),$(call copy,755,$(file),$(file)))
	$(foreach file,$(filter $(PYTHON_CONF),$(PRODUCTS)),$(call copy,644,$(file),$(file)))
	$(call copy,644,docs/dsoforge.1,$(MAN_PAGE))
	$(call copy,644,driver/cli/completion.bash,$(COMPLETION))
	@$(foreach page,$(PAGES),$(call copy,644,$(page),$(DOCS)/$(page)))

uninstall:
	rm -f $(call installed,$(DSOFORGE) $(DROP_IN) $(RUNTIME) $(PYTHON_CONF) $(RUN) $(RESULTS))
	rm -f $(call installed,$(RELAY_PARTS) $(TIERS_PARTS))
	rm -f $(call installed,$(MAN_PAGE) $(COMPLETION))
	@rm -f $(call installed,$(addprefix $(DOCS)/,$(PAGES)))
	@for folder in $(call installed,lib/dsoforge $(DOCS)/docs $(DOCS)); do \
	    [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done

dist:
	@[ -e .git ] || { echo "make dist packs the last commit, so run it in a git clone" >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed stay out of the tarball." >&2
	@mkdir -p $(BUILD)
	git archive --prefix=dsoforge-$(VERSION)/ -o $(BUILD)/dsoforge-$(VERSION).tar.gz HEAD

# ---- Running

ENVIRONMENT = BUILD=$(call quote,$(abspath $(BUILD))) MPIEXEC=$(call quote,$(MPIEXEC))

.PHONY: demo test test-workers bench fuzz
demo: all
	$(DSOFORGE) gen --preset llnl -o set
	@echo "The run takes about 40 s, nearly all of it symbol lookup: that is the benchmark."
	$(MPIEXEC) -n 2 set/pynamic-mpi4py $$(date +%s)

test: all $(UNIT_TESTS) $(BENCH_TOOLS) $(FILE_SERVER) $(FUZZ_TARGETS)
	@$(ENVIRONMENT) tests/run $(UNIT_TESTS) $(wildcard tests/cli/*.bats)

# ThreadSanitizer before gcc 14 cannot start among the random addresses of a recent kernel.
test-workers: all
	@$(ENVIRONMENT) setarch -R tests/run tests/cli/workers.bats

bench: all $(BENCH_TOOLS) $(FILE_SERVER)
	@$(ENVIRONMENT) $(if $(PYNAMIC),tests/bench/pynamic $(call quote,$(PYNAMIC)),tests/bench/run $(CASES))

FUZZ_SECONDS ?= 30
FUZZ ?= $(notdir $(FUZZ_TARGETS))
FUZZERS = $(FUZZ:%=$(BUILD)/libfuzzer/fuzz/%)

fuzz: all
	@$(MAKE) BUILD=$(BUILD)/libfuzzer CC=clang SANITIZE=1 LIBFUZZER=-fsanitize=fuzzer \
	         CFLAGS='-O1 -g -fsanitize=fuzzer-no-link -DPOISON_ARENAS' $(FUZZERS)
	@$(ENVIRONMENT) FUZZ_SECONDS=$(FUZZ_SECONDS) tests/fuzz/run $(FUZZERS)

# ---- Linting

ROOMS := elfgen dwarfgen pyglue driver
C_FILES = $(call files_under,$(ROOMS) tests,*.[ch])
SHELL_FILES = $(sort $(call files_under,tests,*.bats) $(call files_under,driver tests,*.bash) \
                     $(shell grep -rlE '^.!.*\b(ba)?sh$$' .ci tests))
PYTHON_SOURCE = $(call files_under,$(ROOMS),*.py) $(call files_under,$(ROOMS),*.pyi)
PYTHON_FILES = $(sort $(PYTHON_SOURCE) $(call files_under,tests,*.py) \
                      $(shell grep -rlE '^.!.*python3$$' tests))
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(MPI_FLAGS)))
TIDY := $(sort $(SOURCES:%=tidy/%))

.PHONY: lint lint-format lint-shell lint-python format $(TIDY)
lint: lint-format lint-shell lint-python $(TIDY)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck --external-sources $(SHELL_FILES)

lint-python:
	@flake8 --max-line-length 100 $(PYTHON_FILES)
	@mypy --strict --python-version 3.8 --cache-dir $(BUILD)/obj/mypy $(PYTHON_SOURCE)

$(TIDY): tidy/%:
	@echo "TIDY  $*"
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics $(MPI_INCLUDES)

format:
	clang-format -i $(C_FILES)

endif
