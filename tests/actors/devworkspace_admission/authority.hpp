// The API server's answers to inquiries, and the users that these tests are about.
#pragma once

#include <set>
#include <string>

#include "actors/devworkspace_admission/clearance.hpp"
#include "events/inquiry.hpp"
#include "events/yaml.hpp"
#include "tests/support/fake_lookup.hpp"

namespace reckon::devworkspace {

inline Json yaml(std::string_view text) { return parse_yaml_documents(text, "the test").at(0); }
inline Json user(const std::string& name) { return Json::object({{"username", name}, {"uid", name + "-uid"}}); }

inline Json component_with(std::string_view inlined, bool is_deployed = true) {
  return Json::object(
      {{"name", "extra"}, {"kubernetes", Json::object({{"inlined", inlined}, {"deployByDefault", is_deployed}})}});
}

// Everybody may do everything, but for what is `forbidden`. reckon is the user "operator".
struct Authority : FakeLookup {
  std::set<std::string> forbidden;  // As "bob: delete configmaps".
  bool is_openshift = true;
  int reviews = 0;

  Json inquire(const Effect& inquiry) override {
    static const Json served = yaml(R"(
      v1:
        ConfigMap: {plural: configmaps, namespaced: true}
        Namespace: {plural: namespaces, namespaced: false}
        PersistentVolumeClaim: {plural: persistentvolumeclaims, namespaced: true}
        Pod: {plural: pods, namespaced: true}
        Secret: {plural: secrets, namespaced: true}
      networking.k8s.io/v1: {Ingress: {plural: ingresses, namespaced: true}}
      route.openshift.io/v1: {Route: {plural: routes, namespaced: true}}
      security.openshift.io/v1: {SecurityContextConstraints: {plural: securitycontextconstraints}})");
    if (inquiry.source == identity_source) return user("operator");
    if (inquiry.source == discovery_source) {
      const std::string version = inquiry.body["apiVersion"].string();
      return is_openshift || version.find("openshift") == std::string::npos ? served[version] : Json();
    }
    ++reviews;
    const Json spec = inquiry.body["spec"];
    return Json().with("allowed",
                       !forbidden.contains(spec["user"].string() + ": " + describe_right(spec["resourceAttributes"])));
  }
};

}  // namespace reckon::devworkspace
