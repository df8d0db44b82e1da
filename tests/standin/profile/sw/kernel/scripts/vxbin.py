"""Stands for the program that turns a kernel's ELF file into what the device loads."""

import os
import sys


def main() -> None:
    os.stat(sys.argv[1])
    print("This stands for create_vxbin_binary of", sys.argv[1])


main()
