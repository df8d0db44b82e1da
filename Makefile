CFLAGS ?= -O2 -g
JOBS := -j$(shell nproc)
LIBRARIES := glib-2.0 jansson zlib libarchive yaml-0.1 sqlite3
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
GLIB_API = GLIB_VERSION_$(subst .,_,$(LEAST_GLIB))
INCLUDES = -std=c11 -D_GNU_SOURCE -Iverify $(LIBRARY_INCLUDES) \
	-DGLIB_VERSION_MIN_REQUIRED=$(GLIB_API) -DGLIB_VERSION_MAX_ALLOWED=$(GLIB_API)
LIBRARY_INCLUDES := \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm
SOURCES := $(wildcard verify/*/*.c verify/*/*/*.c)
RECORDED := expected/d76b7f24e
LEAST_GLIB := 2.68

.PHONY: all libraries deps demo clean
all: build/vxstall

build/vxstall: $(SOURCES:%.c=build/obj/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

build/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

libraries:
	@pkg-config --exists $(LIBRARIES) || \
		{ echo "missing one of pkg-config $(LIBRARIES); 'make deps' installs them" >&2; exit 1; }
	@pkg-config --atleast-version=$(LEAST_GLIB) glib-2.0 || \
		{ echo "GLib $(LEAST_GLIB) or later is needed; the single executable of 'make dist' needs none" >&2; exit 1; }

deps:
	@scripts/deps.sh build

demo: deps
	@$(MAKE) -s $(JOBS)
	build/vxstall $(if $(wildcard $(RECORDED)),verify --expect $(RECORDED)/scoreboard_attribution.csv $(RECORDED),check --help)

clean:
	rm -rf build

# The students' copy has neither.
-include packaging/packaging.mk
-include tests/tests.mk
-include $(wildcard build/*/*/*/*.d build/*/*/*/*/*.d)
