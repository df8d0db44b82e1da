# Builds the microtests in this folder and runs them. Vortex's launcher calls it as an app:
#   ./ci/blackbox.sh --driver=rtlsim --perf=1 --app=THIS_FOLDER
# It uses the runtime that the launcher has built, and builds nothing of Vortex.

# make leaves PWD at the folder that the launcher was started in.
VORTEX_BUILD ?= $(PWD)
include $(VORTEX_BUILD)/config.mk

RUNTIME := $(VORTEX_BUILD)/sw/runtime
# The kernels are assembly without a library, so the toolchain of either XLEN will do.
COMPILERS := $(wildcard $(RISCV_TOOLCHAIN_PATH)/bin/$(RISCV_PREFIX)-gcc \
	$(TOOLDIR)/riscv*-gnu-toolchain/bin/riscv*-unknown-elf-gcc)
CROSS ?= $(patsubst %-gcc,%,$(firstword $(COMPILERS) riscv64-unknown-elf-gcc))
TARGET_32 := -march=rv32imaf -mabi=ilp32f
TARGET_64 := -march=rv64imafd -mabi=lp64d
JOBS ?= $(shell OMP_THREAD_LIMIT=$${OMP_NUM_THREADS:-8} nproc)
KERNELS := $(patsubst %.S,%.bin,$(wildcard *.S))

.PHONY: kernels
.DELETE_ON_ERROR:

kernels: $(KERNELS)
	@:

%.bin: %.S
	@$(CROSS)-gcc $(TARGET_$(XLEN)) -x assembler -Wa,-W -nostdlib -Wl,-Ttext=0x80000000 $< -o $*.elf
	@$(CROSS)-objcopy -O binary -j .text $*.elf $@ && rm $*.elf

LINK = $(CC) -O1 -D_GNU_SOURCE -I'$(VORTEX_HOME)/sw/runtime/include' $(filter %.c,$^) \
	-L'$(RUNTIME)' -lvortex -ldl -lrt -o $@
# Near the moved tag SimX reads freed instructions. With this cache, glibc gives a freed block only to
# another of its size, so what is read does not depend on what else a solution allocates.
RUN = GLIBC_TUNABLES=glibc.malloc.tcache_count=65535 LD_LIBRARY_PATH='$(RUNTIME)':"$$LD_LIBRARY_PATH"

host: host.c carry.c carry.h poller.c poller.h waits.c waits.h
	@$(LINK)

printer: printer.c
	@$(LINK) -rdynamic

# The grader sets VXSTALL_ONLY_COMPILE to see whether the launcher's own build passes. It adds the
# file figures to test the runtime's printer.
ifdef VXSTALL_ONLY_COMPILE
run-%:
	@:
else
run-%: host $(if $(wildcard figures),printer)
	@MAKEFLAGS= $(MAKE) -s -j$(JOBS) kernels VORTEX_BUILD='$(VORTEX_BUILD)'
	$(RUN) VORTEX_DRIVER=$* ./host plan $(JOBS)
	$(if $(wildcard figures),$(RUN) ./printer <figures)
endif
