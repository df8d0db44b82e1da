CFLAGS ?= -O2 -g
JOBS := -j$(shell nproc)
LIBRARIES := glib-2.0 jansson zlib libarchive
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
INCLUDES := -std=c11 -D_GNU_SOURCE -Iverify \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm
SOURCES := $(wildcard verify/*/*.c verify/*/*/*.c)
RECORDED := expected/d76b7f24e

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

deps:
	@scripts/deps.sh build

demo: deps
	@$(MAKE) -s $(JOBS)
	build/vxstall verify --expect $(RECORDED)/scoreboard_attribution.csv $(RECORDED)

clean:
	rm -rf build

# The students' copy has neither.
-include packaging/packaging.mk
-include tests/tests.mk
-include $(wildcard build/*/*/*/*.d build/*/*/*/*/*.d)
