/* Sonde does not follow single allocations, so these only warn, once. */
#ifndef SONDE_CALI_DATATRACKER_H
#define SONDE_CALI_DATATRACKER_H

#include <sonde/sonde.h>

#ifdef __cplusplus
extern "C" {
#endif

SONDE_API void cali_datatracker_track(const void* address, const char* label, size_t size);
SONDE_API void cali_datatracker_track_dimensional(const void* address, const char* label,
                                                  size_t element_size, const size_t* extents,
                                                  size_t rank);
SONDE_API void cali_datatracker_untrack(const void* address);

#ifdef __cplusplus
}
#endif

#define CALI_DATATRACKER_TRACK(address, size) cali_datatracker_track(address, #address, size)
#define CALI_DATATRACKER_TRACK_DIMENSIONAL(address, element_size, extents, rank) \
  cali_datatracker_track_dimensional(address, #address, element_size, extents, rank)
#define CALI_DATATRACKER_UNTRACK(address) cali_datatracker_untrack(address)

#endif
