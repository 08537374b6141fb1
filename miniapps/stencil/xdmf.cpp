#include "miniapps/stencil/xdmf.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace stencil {
namespace {

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    result +=
        has("&<>\t\n\r", {&letter, 1}) ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

/// XML 1.0 has no way to write other control characters, or bytes that are not UTF-8.
bool fits_xml(std::string text) {
  std::ranges::replace_if(
      text,
      [](char letter) {
        return has("\\\t\n\r\x7f", {&letter, 1});
      },
      ' ');
  return sonde::support::printable(text) == text && !has(text, "\uFFFE") && !has(text, "\uFFFF");
}

/// A reference is `[DOMAIN:]FILE:DATASET`, so a colon in the file's name needs the domain spelled
/// out. Without `./`, VTK strips leading spaces and non-ASCII letters, and takes a file named
/// `core` for a domain.
std::string reference_to(const std::filesystem::path& hdf5_file) {
  const std::string name = hdf5_file.filename();
  return (has(name, ":") ? "FILE:./" : "./") + escaped(name);
}

}  // namespace

std::filesystem::path xdmf_beside(const std::filesystem::path& hdf5_file) {
  std::filesystem::path name = hdf5_file;
  if (name.extension() == ".h5" || name.extension() == ".hdf5") name.replace_extension();
  return name += ".xdmf";
}

bool has_xdmf(const std::filesystem::path& hdf5_file) { return fits_xml(hdf5_file.filename()); }

std::string_view xdmf_caveat(const std::filesystem::path& hdf5_file) {
  if (!has_xdmf(hdf5_file))
    return "no XDMF file is written, since XML cannot hold a name with a control character or "
           "with bytes that are not UTF-8";
  if (has(hdf5_file.native(), "\\"))
    return "VTK cannot open an XDMF file with a backslash in its path; rename or move the XDMF "
           "file";
  if (hdf5_file.filename().native().find_first_of(":|") != std::string::npos)
    return "with ':' or '|' in the name, open the XDMF file with ParaView's XDMF Reader, not with "
           "its Xdmf3 readers";
  return {};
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
    const std::size_t axes = frame.shape.size();
    text += fmt::format(R"(      <Grid Name="frame" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="{}DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDY{}">
          <DataItem Dimensions="{}" Precision="8" Format="XML">{}</DataItem>
          <DataItem Dimensions="{}" Precision="8" Format="XML">{}</DataItem>
        </Geometry>
)",
                        frame.time, axes, sides, axes == 3 ? "DZ" : "", axes,
                        fmt::join(std::vector(axes, 0), " "), axes, fmt::join(frame.spacing, " "));
    for (const auto& [name, dataset] : frame.quantities) {
      text += fmt::format(R"(        <Attribute Name="{}" AttributeType="Scalar" Center="Node">
          <DataItem Dimensions="{}" NumberType="Float" Precision="{}" Format="HDF">{}:{}</DataItem>
        </Attribute>
)",
                          name, sides, element_bytes, reference_to(hdf5_file), dataset);
    }
    text += "      </Grid>\n";
  }
  return text + "    </Grid>\n  </Domain>\n</Xdmf>\n";
}

}  // namespace stencil
