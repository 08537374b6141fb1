#include "miniapps/stencil/xdmf.hpp"

#include <fmt/format.h>

namespace stencil {
namespace {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    result += letter == '&'   ? "&amp;"
              : letter == '<' ? "&lt;"
              : letter == '>' ? "&gt;"
                              : std::string(1, letter);
  }
  return result;
}

}  // namespace

std::filesystem::path xdmf_beside(const std::filesystem::path& hdf5_file) {
  std::filesystem::path name = hdf5_file;
  if (name.extension() == ".h5" || name.extension() == ".hdf5") name.replace_extension();
  return name += ".xdmf";
}

std::string to_xdmf(const std::filesystem::path& hdf5_file, const std::vector<Frame>& frames,
                    std::size_t element_bytes) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="frames" GridType="Collection" CollectionType="Temporal">
)";
  for (const Frame& frame : frames) {
    const std::string sides = fmt::to_string(fmt::join(frame.shape, " "));
    text += fmt::format(R"(      <Grid Name="frame" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Dimensions="3" Precision="8" Format="XML">0 0 0</DataItem>
          <DataItem Dimensions="3" Precision="8" Format="XML">{}</DataItem>
        </Geometry>
)",
                        frame.time, sides, fmt::join(frame.spacing, " "));
    for (const auto& [name, dataset] : frame.quantities) {
      text += fmt::format(R"(        <Attribute Name="{}" AttributeType="Scalar" Center="Node">
          <DataItem Dimensions="{}" NumberType="Float" Precision="{}" Format="HDF">{}:{}</DataItem>
        </Attribute>
)",
                          name, sides, element_bytes, escaped(hdf5_file.filename()), dataset);
    }
    text += "      </Grid>\n";
  }
  return text + "    </Grid>\n  </Domain>\n</Xdmf>\n";
}

}  // namespace stencil
