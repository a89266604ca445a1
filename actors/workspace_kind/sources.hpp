#pragma once

#include "events/source.hpp"

namespace reckon {

const Source& workspace_kind_source();
// Labelled ConfigMaps that hold icons and logos, each reduced to {sha256: {key: digest}}.
const Source& kind_image_source();

}  // namespace reckon
