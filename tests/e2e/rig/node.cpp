#include "tests/e2e/rig/node.hpp"

#include <atomic>
#include <set>
#include <thread>

#include "events/object.hpp"
#include "tests/e2e/rig/client.hpp"
#include "tests/e2e/rig/files.hpp"

namespace reckon::rig {
namespace {

std::string now() { return format_time(std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now())); }

Json condition(std::string_view type, bool holds) {
  return Json::object({{"type", type}, {"status", holds ? "True" : "False"}, {"lastTransitionTime", now()}});
}

Json container_statuses(const Json& containers, const Json& state, bool ready = true) {
  Items statuses;
  for (const Json& container : containers.items()) {
    statuses.push_back(Json::object({{"name", container["name"]},
                                     {"image", container["image"]},
                                     {"imageID", ""},
                                     {"ready", ready},
                                     {"restartCount", 0},
                                     {"state", state}}));
  }
  return statuses;
}

Json running_status(const Json& pod) {
  const Json running = Json().with_path("running.startedAt", now());
  const Json completed = parse_json(R"({"terminated": {"exitCode": 0, "reason": "Completed"}})");
  return Json::object({{"phase", "Running"},
                       {"startTime", now()},
                       {"podIP", annotation(pod, address_annotation) ? Json("127.0.0.1") : Json()},
                       {"conditions", Json::array({condition("PodScheduled", true), condition("Initialized", true),
                                                   condition("ContainersReady", true), condition("Ready", true)})},
                       {"initContainerStatuses", container_statuses(pod.get("spec.initContainers"), completed)},
                       {"containerStatuses", container_statuses(pod.get("spec.containers"), running)}});
}

Json status_of(const Json& pod) {
  const Json containers = pod.get("spec.containers");
  const auto image_has = [&](std::string_view word) {
    return containers.at(0)["image"].str().find(word) != std::string_view::npos;
  };
  const auto not_running = [&](std::string_view phase, const Json& state) {
    return Json::object({{"phase", phase},
                         {"conditions", Json::array({condition("PodScheduled", true), condition("Ready", false)})},
                         {"containerStatuses", container_statuses(containers, state, false)}});
  };
  if (image_has("broken")) return not_running("Pending", Json().with_path("waiting.reason", "ImagePullBackOff"));
  if (controller_of(pod)["kind"] != "Job") return running_status(pod);
  const bool fails = image_has("crashing");
  return not_running(fails ? "Failed" : "Succeeded", Json().with_path("terminated.exitCode", fails ? 1 : 0));
}

}  // namespace

// Each step is taken from the object alone, so a watch that starts over, and so lists everything, repairs any gap.
class Node::Worker {
 public:
  explicit Worker(const ClusterConfig& config) : network_(config, telemetry_), client_(config) {
    network_.loop().post([this] {
      watch("pods", &Worker::tend_pod);
      watch("persistentvolumeclaims", &Worker::tend_claim);
    });
    thread_ = std::thread([this] { network_.run(); });
  }

  ~Worker() {
    stopping_ = true;
    network_.loop().post([this] { network_.stop(); });
    thread_.join();
  }

 private:
  using Tend = void (Worker::*)(const Json&);
  struct Watch {
    RequestId request = RequestId::none;
    std::string unread;
  };

  void watch(const std::string& resource, Tend tend) {
    const auto state = std::make_shared<Watch>();
    const auto start_over = [=, this] { network_.loop().after(200ms, [=, this] { watch(resource, tend); }); };
    const auto receive = [=, this](std::string_view chunk) {
      state->unread += chunk;
      for (const std::string_view line : whole_lines(state->unread)) {
        if (handle(parse_json(line), tend)) continue;
        start_over();
        network_.api().cancel(state->request);
        return;
      }
      state->unread.erase(0, state->unread.rfind('\n') + 1);
    };
    // With no version the server first waits for its cache to reach etcd's latest, which on a quiet resource it may
    // not.
    const std::string path = "/api/v1/" + resource + "?watch=true&resourceVersion=0&timeoutSeconds=30";
    state->request =
        network_.api().stream({.path = path, .timeout = 1h}, receive, [=](const ApiResponse&) { start_over(); });
  }

  // False if the step failed and no later event will bring the object up again.
  bool handle(const Json& event, Tend tend) {
    if (stopping_ || (event["type"] != "ADDED" && event["type"] != "MODIFIED")) return true;
    try {
      (this->*tend)(event["object"]);
      return true;
    } catch (const ApiError& error) {
      return error.code == 404 || error.code == 409;
    }
  }

  void tend_pod(const Json& pod) {
    if (is_terminating(pod)) {
      if (pod.get("metadata.deletionGracePeriodSeconds").integer() == 0) return;
      client_.remove(key_of(pod), Json().with("gracePeriodSeconds", 0).with_path("preconditions.uid", object_uid(pod)));
    } else if (!pod.get("spec.nodeName")) {
      schedule(pod);
    } else if (!pod.get("status.containerStatuses")) {
      report(pod, status_of(pod));
    }
  }

  void schedule(const Json& pod) {
    const std::string obstacle = find_obstacle(pod);
    if (obstacle.empty()) {
      const Json metadata = Json::object({{"name", object_name(pod)}, {"uid", object_uid(pod)}});
      client_.call("POST", client_.path(key_of(pod), "binding"),
                   Json::object({{"metadata", metadata}}).with_path("target.name", "rig-node"));
      return;
    }
    unschedulable_.insert(key_of(pod));
    if (pod.get("status.conditions").find("type", "PodScheduled")["message"] == obstacle) return;
    const Json refusal = condition("PodScheduled", false).with("reason", "Unschedulable").with("message", obstacle);
    report(pod, Json::object({{"conditions", Json::array({refusal})}}));
  }

  std::string find_obstacle(const Json& pod) {
    for (const Json& volume : pod.get("spec.volumes").items()) {
      const std::string name = volume.get("persistentVolumeClaim.claimName").string();
      if (name.empty()) continue;
      const Json claim = client_.get({"PersistentVolumeClaim", object_namespace(pod), name});
      if (!claim) return "persistentvolumeclaim \"" + name + "\" not found";
      if (is_terminating(claim)) return "persistentvolumeclaim \"" + name + "\" is being deleted";
    }
    return {};
  }

  void tend_claim(const Json& claim) {
    for (const Key& key : std::set(unschedulable_)) {
      if (key.ns() != object_namespace(claim)) continue;
      const Json pod = client_.get(key);
      if (pod && !pod.get("spec.nodeName")) {
        tend_pod(pod);
      } else {
        unschedulable_.erase(key);
      }
    }
    if (claim.get("status.phase") != "Pending") return;
    report(claim, Json::object({{"phase", "Bound"},
                                {"accessModes", claim.get("spec.accessModes")},
                                {"capacity", claim.get("spec.resources.requests")}}));
  }

  // The version makes a report about a stale object, or about a predecessor of the same name, fail.
  void report(const Json& object, const Json& status) {
    if (annotation(object, manual_annotation)) return;
    const Json version = Json().with_path("metadata.resourceVersion", object.get("metadata.resourceVersion"));
    client_.patch(key_of(object), version.with("status", status), "status");
  }

  Telemetry telemetry_;
  Network network_;
  Client client_;
  std::set<Key> unschedulable_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

Node::Node(const ClusterConfig& config) : worker_(std::make_unique<Worker>(config)) {}
Node::~Node() = default;

}  // namespace reckon::rig
