#ifndef SONDE_CALI_DEFINITIONS_H
#define SONDE_CALI_DEFINITIONS_H

#include <caliper/common/cali_types.h>

typedef enum { CALI_FLUSH_CLEAR_BUFFERS = 1 } cali_flush_opt;

#endif
