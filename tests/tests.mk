# The tests and the linters. Included by the Makefile.
# Other releases of these format and lint differently.
CLANG_RELEASE ?= -14
CLANG := clang$(CLANG_RELEASE)
# The tests are short, so a quick build counts for more than quick code.
SANITISE_LEVEL ?= -O0
# Undefined behaviour traps, and AddressSanitizer shows where. Its own messages would slow each start.
SANITISE := $(SANITISE_LEVEL) -g1 -fno-pie -fsanitize=address,undefined,fuzzer-no-link -fsanitize-trap=undefined
LINK_SANITISED := $(CLANG) $(SANITISE) -no-pie
SANITISED := $(SOURCES:%.c=build/sanitised/%.o)
UNIT_TESTS := $(patsubst tests/unit/%.c,build/unit/%,$(wildcard tests/unit/*.c))
MODEL := tests/model/scoreboard.c tests/model/report.c
LIBRARY := $(filter-out %/main.o,$(SOURCES:%.c=build/obj/%.o))
FUZZERS := $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))
SLURM_TEST := tests/cli/slurm.bats
# How far clang-tidy follows the paths of one function. Its own default, 225000, takes minutes longer.
ANALYZER_NODES ?= 25000
# The longest start first, so that no core waits at the end.
SLOWEST := tests/cli/series.bats tests/cli/grade.bats tests/cli/setup.bats tests/cli/grade-resume.bats \
	tests/fuzz/run.sh tests/cli/install.bats tests/cli/refresh.bats tests/cli/micro.bats \
	build/unit/intake_test build/unit/source_score_test build/unit/term_test tests/static.sh
TESTS ?= $(SLOWEST) $(filter-out $(SLOWEST) $(SLURM_TEST),$(UNIT_TESTS) $(wildcard tests/cli/*.bats)) \
	tests/logs/run.sh
C_FILES := $(shell find verify microtests examples packaging tests -name released -prune -o \( -name '*.[ch]' -o -name '*.cpp' \) -print)
SCRIPTS := apply.sh .ci/run grading/run_autograder tests/standin/tree/configure \
	$(shell find scripts tests bench grading packaging -name '*.sh' -o -name '*.ba[st][hs]')

# The compilers and linters spend less time on fresh pages if malloc asks for huge ones.
lint check: export GLIBC_TUNABLES := glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304:glibc.malloc.tcache_count=65535

.PHONY: bench fuzz test test-slurm test-guides check lint format
.SECONDARY:

test:
	@scripts/deps.sh test
	@$(MAKE) -s $(JOBS) lint
	@$(MAKE) -s $(JOBS) check

# This one installs and starts Slurm and munge.
test-slurm:
	@scripts/deps.sh slurm
	@$(MAKE) -s $(JOBS) build/vxstall build/vxstall-sanitised build/model
	@tests/run.sh $(SLURM_TEST)

# This one needs VORTEX, a checkout that you have built. tests/README.md has its settings.
test-guides:
	@scripts/deps.sh test
	@$(MAKE) -s $(JOBS) build/static/vxstall
	@VXSTALL='$(CURDIR)/build/static/vxstall' VORTEX='$(realpath $(VORTEX))' MAKEFLAGS= MAKELEVEL= \
		bats --print-output-on-failure --timing --filter '$(GUIDES)' tests/guides

check: build/vxstall build/vxstall-sanitised build/static/vxstall build/static/vxstall-student \
		build/model build/importer build/mutate build/unit/term_test $(UNIT_TESTS) $(FUZZERS)
	@tests/run.sh $(TESTS)

check test-slurm: WARNINGS += -Werror

# Reading the libraries' headers would take half of each file's time.
build/sanitised.pch: PCH_FLAGS := $(SANITISE)
build/sanitised.pch build/lint.pch: tests/libraries.h | libraries
	@mkdir -p $(@D)
	$(CLANG) $(INCLUDES) $(PCH_FLAGS) -x c-header $< -o $@

build/sanitised/%.o: %.c build/sanitised.pch
	@mkdir -p $(@D)
	$(CLANG) $(INCLUDES) $(WARNINGS) $(SANITISE) -include-pch build/sanitised.pch -MMD -MP -c $< -o $@

build/vxstall-sanitised: $(SANITISED)
	$(LINK_SANITISED) $^ $(LIBS) -o $@

# A program in a folder of build/ looks for the shipped files here, as an installed one would.
build/share/vxstall:
	@mkdir -p $@ && ln -s $(addprefix ../../../,grading microtests patches series) $@

$(UNIT_TESTS) $(FUZZERS): | build/share/vxstall

build/unit/%: build/sanitised/tests/unit/%.o $(MODEL:%.c=build/sanitised/%.o) \
		$(filter-out %/main.o,$(SANITISED))
	@mkdir -p $(@D)
	$(LINK_SANITISED) $^ $(LIBS) -lcmocka -o $@

# These score every pair of faults, which takes a minute under the sanitisers. The command-line tests
# run the same code under them.
build/unit/%_score_test: build/obj/tests/unit/%_score_test.o $(MODEL:%.c=build/obj/%.o) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

build/unit/term_test: $(patsubst %.c,build/obj/%.o,$(wildcard tests/term/*.c)) $(LIBRARY) | build/share/vxstall
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

build/model: build/obj/tests/model/main.o $(MODEL:%.c=build/obj/%.o) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

build/importer: $(patsubst %.c,build/obj/%.o,$(wildcard tests/importer/*.c))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

build/mutate: build/obj/tests/mutation/mutate.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

FUZZ_SECONDS ?= 600

fuzz: $(FUZZERS)
	@tests/fuzz/run.sh $(FUZZ_SECONDS)

build/fuzz/%: build/sanitised/tests/fuzz/%.o $(filter-out %/main.o,$(SANITISED))
	@mkdir -p $(@D)
	$(LINK_SANITISED) -fsanitize=fuzzer $^ $(LIBS) -o $@

# Verilator lints the series' RTL with -Wall in tests/cli/series.bats.
lint: build/lint/scripts $(addprefix build/lint/,$(filter %.c,$(C_FILES)))
	clang-format$(CLANG_RELEASE) --dry-run --Werror $(C_FILES)

build/lint/scripts: $(SCRIPTS)
	@mkdir -p $(@D)
	shellcheck -x $(SCRIPTS)
	tests/lint-bats.sh tests/cli/* tests/guides/*
	@touch $@

# One file at a time: clang-tidy 14 misreads va_start in every file but its first.
build/lint/%.c: %.c .clang-tidy build/lint.pch $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	clang-tidy$(CLANG_RELEASE) --quiet $< -- $(INCLUDES) -Itests/standin/tree/sw/runtime/include \
		$(if $(filter verify/% tests/unit/% tests/term/% tests/fuzz/%,$<),-include-pch build/lint.pch) $(WARNINGS) \
		-Wreserved-identifier -Werror -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

bench: build/vxstall
	@scripts/deps.sh bench
	@bench/speed.sh

format:
	clang-format$(CLANG_RELEASE) -i $(C_FILES)
