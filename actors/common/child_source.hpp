// The sources of objects that we converge, and the resources that several systems make.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "events/source.hpp"

namespace reckon {

inline constexpr Resource service_resource{"v1", "Service", "services"};
inline constexpr Resource deployment_resource{"apps/v1", "Deployment", "deployments"};

// How an owner finds its children. Without a label, every object of the resource is watched, and is found by name.
struct Family {
  std::string_view label;
  std::vector<std::string> (*topics)(const Json& child) = nullptr;
};

// Keeps what `content`, the text of a shape, names, and the metadata that converging needs.
Source child_source(std::string_view id, const Resource& resource, const Family& family, std::string_view content,
                    Json (*refine)(const Json& child) = nullptr);

// For a `refine`: the name, namespace and uid, which are all that is left of an object's metadata if none is read.
Json identity_of(const Json& object);

}  // namespace reckon
