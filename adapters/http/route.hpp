// What an HTTP server serves.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace reckon {

// A server cannot start: a bad or taken address, or an unusable certificate. The message is fit for the user.
struct ServeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ServedRequest {
  std::string_view body;
  std::string host;                               // The Host header; empty unless there is exactly one.
  std::multimap<std::string, std::string> query;  // Decoded.
};

struct Reply {
  int code = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

struct Route {
  std::string method;  // GET answers HEAD too.
  std::string path;    // Matched exactly, without the query.
  // Runs on the server's threads, several at once. An exception becomes a 500.
  std::function<Reply(const ServedRequest& request)> answer;
  std::size_t max_body_bytes = 0;
};

}  // namespace reckon
