// A blocking client, for one thread at a time. Objects are named by Key: Key("Pod", ns, name), Key("Namespace/x").
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "adapters/kube/network.hpp"
#include "events/json.hpp"
#include "events/key.hpp"
#include "tests/e2e/rig/wait.hpp"

namespace reckon::rig {

// The server refused a request, or with code 0 did not answer.
struct ApiError : TransientError {
  ApiError(int status, const std::string& text) : TransientError(text), code(status) {}
  int code;
};

Key key_of(const Json& object);

// All but `send` throw ApiError for any answer that is not a success. Writes return the stored object.
class Client {
 public:
  explicit Client(const ClusterConfig& config);

  ApiResponse send(const ApiRequest& request);
  Json call(const std::string& method, const std::string& path, const Json& body = {},
            const std::string& content_type = "application/json");

  Json get(const Key& key);  // Null if there is none.
  // With no namespace, from all of them.
  Items list(std::string_view kind, std::string_view ns = {}, std::string_view label_selector = {});

  Json create(const Json& object);
  Json apply(const Json& object);  // Server-side and forced. An unknown field is an error.
  Items apply_yaml(std::string_view text, const std::string& origin = "the test's YAML");
  Items apply_file(const std::string& path);
  Json patch(const Key& key, const Json& merge_patch, std::string_view subresource = {});
  void remove(const Key& key, const Json& options = {});  // Does nothing if there is none.

  // The URL path of an object, or with an empty name of its collection.
  std::string path(const Key& key, std::string_view subresource = {});

 private:
  struct Resource {
    std::string prefix;  // "/api/v1" or "/apis/GROUP/VERSION".
    std::string plural;
  };
  const Resource& resource(std::string_view kind);
  void discover(const std::string& prefix);

  Telemetry telemetry_;
  Network network_;
  std::map<std::string, Resource, std::less<>> resources_;  // By kind. Of two with one name, the core group's wins.
};

// One GET of a plain HTTP server on a loopback port.
ApiResponse http_get(int port, const std::string& path);

}  // namespace reckon::rig
