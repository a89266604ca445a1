// What reckon relies on in Kubernetes, as tests that speak REST. They are linked into two programs: test_adapters_sim
// runs them against the simulated cluster, and test_e2e against the real API server and controller manager.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/engine/ports.hpp"
#include "events/object.hpp"
#include "events/source.hpp"
#include "tests/support/catch.hpp"

namespace reckon::contract {

// One of the two, with a new namespace.
class Side {
 public:
  virtual ~Side() = default;

  virtual std::string ns() const = 0;
  virtual ApiResponse send(const ApiRequest& request) = 0;
  virtual ApiResponse watch(const std::string& path) = 0;  // All that it says until its `timeoutSeconds` are over.
  virtual std::string forgotten_version() = 0;             // One from which no watch can start any more.

  // These let the controllers work, and fail the test unless `holds` comes to be true, or stays so.
  virtual void eventually(const std::string& what, const std::function<bool()>& holds) = 0;
  virtual void consistently(const std::string& what, const std::function<bool()>& holds) = 0;
};

std::unique_ptr<Side> open_side();  // Each program defines it.

Json operator""_yaml(const char* text, std::size_t size);

struct Reply {
  int code = 0;
  Json body;

  // "200", or a refusal's code and reason and the first field that it blames: "422 Invalid spec.selector".
  std::string verdict() const;
};

// Objects are named "Kind/name", and lie in the side's namespace. Calls that return an object require success.
class Cluster {
 public:
  std::string path(std::string_view object) const;  // "Kind/" names the collection.

  Reply send(const std::string& method, const std::string& path, const Json& body = {});
  Reply try_create(std::string_view object, const Json& content);
  Reply try_patch(std::string_view object, const Json& patch, std::string_view subresource = {});
  Reply try_remove(std::string_view object, const Json& options = {});

  Json get(std::string_view object);  // Null if there is none.
  Items list(std::string_view kind, const std::string& query = {});
  Json create(std::string_view object, const Json& content = Json::object());
  Json patch(std::string_view object, const Json& patch, std::string_view subresource = {});
  void remove(std::string_view object, std::string_view propagation = "Background");

  // The events of a watch on a kind, once it gives at least `count`.
  Items events(std::string_view kind, const std::string& query, std::size_t count);

  Json await(const std::string& object, std::string_view dotted_path, const Json& value);  // Returns the object.
  void await_gone(const std::string& object);
  Items await_count(std::string_view kind, std::size_t count);
  void require_staying(const std::string& object);

  const std::unique_ptr<Side> side = open_side();
  const std::string ns = side->ns();
};

Json merged(const Json& object, const Json& patch);
std::string version_of(const Json& object);
std::string names_of(const Items& objects);  // Joined by spaces.
Json condition_of(const Json& object, std::string_view type);

// Valid content for a kind, and no more than that.
Json sample(std::string_view kind);
Json running_image(std::string_view image);  // A patch for a workload.

}  // namespace reckon::contract
