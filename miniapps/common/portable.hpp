#pragma once

/// Marks the physics, which is written once and compiled for the host and for the device.
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline
#endif

/// Before a loop. UNROLL is for a constant count of at most 32, and UNROLL_BY is only for a GPU.
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll(count))
#elif defined(__CUDACC__)
#define UNROLL
#define NO_UNROLL
#define UNROLL_BY(count)
#else
#define UNROLL _Pragma("GCC unroll 32")
#define NO_UNROLL _Pragma("GCC unroll 1")
#define UNROLL_BY(count)
#endif
