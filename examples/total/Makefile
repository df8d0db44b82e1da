# An app outside Vortex's tree. It is built by the rules of the build folder that the launcher runs in.
override ROOT_DIR := $(PWD)
include $(ROOT_DIR)/config.mk

PROJECT := total
SRCS := $(CURDIR)/main.cpp
VX_SRCS := $(CURDIR)/kernel.cpp
KERNEL_LIB := vortex2

include $(ROOT_DIR)/tests/regression/common.mk
