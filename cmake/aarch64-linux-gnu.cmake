# A toolchain file: cross-compiles for 64-bit Arm with Debian's GCC, and runs tests under qemu-user.
# Libraries for Arm come from CMAKE_PREFIX_PATH, or from packages such as zlib1g-dev:arm64.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu)
