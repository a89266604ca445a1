// What the systems that route through an Istio gateway share: their settings, and the parts of a VirtualService.
#pragma once

#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/common/child_source.hpp"
#include "actors/common/system.hpp"

namespace reckon {

std::vector<Setting> with_istio_settings(std::vector<Setting> own);

Source virtual_service_source(std::string_view id, const Family& family, Json (*refine)(const Json&) = nullptr);
ChildKind virtual_service_kind(const Source& source);

struct Mesh {
  Json gateway;
  Json host;
  Json cluster_domain;

  // Leads the requests whose path starts with `prefix` to a Service's port.
  Json route(std::string_view prefix, const Key& service, const Json& port) const;
  Json spec(const Items& routes) const;
};

Mesh mesh_of(const View& view);

}  // namespace reckon
