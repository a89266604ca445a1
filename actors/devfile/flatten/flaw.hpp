#pragma once

#include <stdexcept>

namespace reckon::devworkspace {

// Why a devfile cannot be flattened, in words for its owner. It leaves this folder only as far as `resolve`.
struct DevfileFlaw : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace reckon::devworkspace
