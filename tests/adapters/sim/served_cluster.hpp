// The in-memory cluster behind its front, with a kubeconfig that leads to it.
#pragma once

#include <cstdlib>
#include <filesystem>

#include "adapters/sim/front/front.hpp"
#include "tests/support/run_until.hpp"

namespace reckon::sim {

class ServedCluster {
 public:
  explicit ServedCluster(Duration latency = 0s) : front(loop, server, latency) {
    if (mkdtemp(folder_.data()) == nullptr) checked(-1, "mkdtemp");
    front.write_kubeconfig(kubeconfig());
  }
  ServedCluster(const ServedCluster&) = delete;
  ServedCluster& operator=(const ServedCluster&) = delete;
  ~ServedCluster() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string kubeconfig() const { return folder_ + "/kubeconfig"; }
  void until(const std::function<bool()>& condition) { run_until(loop, condition); }

  EventLoop loop;
  ApiServer server{[this] { return loop.now(); }};
  Front front;

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "reckon-test-XXXXXX";
};

inline Json bare_object(std::string_view kind, std::string_view ns, std::string_view name) {
  return Json::object({{"apiVersion", find_type(kind)->resource.api_version},
                       {"kind", kind},
                       {"metadata", Json::object({{"namespace", Json(ns).unless_empty()}, {"name", name}})}});
}

}  // namespace reckon::sim
