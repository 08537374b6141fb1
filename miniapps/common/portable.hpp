#pragma once

/// Marks the physics, which is written once and compiled for the host and for the device.
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline
#endif
