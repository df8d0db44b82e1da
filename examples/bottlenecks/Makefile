# Built as examples/total is. --args names the kernel, and -DFIXED=1 mends it.
override ROOT_DIR := $(PWD)
include $(ROOT_DIR)/config.mk

PROJECT := bottlenecks
SRCS := $(CURDIR)/main.cpp
VX_SRCS := $(CURDIR)/kernel.cpp
KERNEL_LIB := vortex2

include $(ROOT_DIR)/tests/regression/common.mk
