// The XDMF file that tells ParaView and VisIt what an HDF5 file holds.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "miniapps/common/hdf5/file.hpp"

namespace stencil {

/// Datasets of one shape at one time, on the points of a regular grid of two or three axes.
struct Frame {
  struct Quantity {
    std::string name;
    std::string dataset;
  };

  double time = 0;
  miniapp::hdf5::Shape shape;
  std::vector<double> spacing;  ///< along each axis of the shape
  std::vector<Quantity> quantities;
};

std::filesystem::path xdmf_beside(const std::filesystem::path& hdf5_file);

/// Whether an XDMF file can refer to a file of this name.
bool has_xdmf(const std::filesystem::path& hdf5_file);

/// What the user must know to view a file of this name; usually nothing.
std::string_view xdmf_caveat(const std::filesystem::path& hdf5_file);

std::string to_xdmf(const std::filesystem::path& hdf5_file, const std::vector<Frame>& frames,
                    std::size_t element_bytes);

}  // namespace stencil
