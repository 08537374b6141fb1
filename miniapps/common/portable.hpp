#pragma once

/// Marks the physics, which is written once and compiled for the host and for the device.
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline
#endif

/// Before a loop. UNROLL is for a constant count of at most 32.
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define UNROLL
#define NO_UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#define NO_UNROLL _Pragma("GCC unroll 1")
#endif
