#include "adapters/http/viewer/viewer.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "adapters/http/viewer/api.hpp"
#include "embedded/viewer_page.hpp"
#include "events/text.hpp"

namespace reckon::viewer {
namespace {

using Answer = std::function<Reply(const ServedRequest&)>;

// With trusted types and no policy, the browser itself refuses to turn any text into markup.
constexpr const char* security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

// Another site can point a name of its own at 127.0.0.1, and would then be allowed to read our answers. The port is
// not checked, since a tunnel may have another.
bool names_loopback(const std::string& host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  const bool has_port = colon != std::string::npos && host[colon] == ':';
  const std::string name = text::lowered(has_port ? host.substr(0, colon) : host);
  return name == "127.0.0.1" || name == "localhost" || name == "[::1]";
}

Reply failure(int code, std::string_view cause) {
  return {code, Json::object({{"error", cause}}).dump(), "application/json"};
}

Reply answer_or_refuse(const Answer& answer, const ServedRequest& request) {
  if (!names_loopback(request.host)) return failure(403, "the viewer answers only as 127.0.0.1 or localhost");
  try {
    return answer(request);
  } catch (const std::invalid_argument& error) {
    return failure(400, error.what());
  } catch (const NotFound& error) {
    return failure(404, error.what());
  } catch (const std::exception& error) {
    return failure(500, error.what());
  }
}

Route guarded(std::string path, Answer answer) {
  return {"GET", std::move(path), [answer = std::move(answer)](const ServedRequest& request) {
            Reply reply = answer_or_refuse(answer, request);
            reply.headers = {{"Content-Security-Policy", security_policy},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             {"X-Content-Type-Options", "nosniff"},
                             {"Referrer-Policy", "no-referrer"},
                             {"Cache-Control", "no-store"}};
            return reply;
          }};
}

const char* content_type_of(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

class SharedApi {
 public:
  using Call = Json (Api::*)(const Query&);

  SharedApi(JournalReader reader, Options options)
      : options_(std::move(options)), api_(std::make_unique<Api>(std::move(reader), options_)) {}

  // If the source cannot be opened again, what was read before stays on show.
  Reply answer(Call call, const Query& query) {
    const std::lock_guard lock(mutex_);
    if (call == &Api::source && query.has("refresh") && api_->can_grow())
      api_ = std::make_unique<Api>(JournalReader::open(options_.source), options_);
    return {200, std::invoke(call, *api_, query).dump(), "application/json"};
  }

 private:
  const Options options_;
  std::mutex mutex_;
  std::unique_ptr<Api> api_;
};

}  // namespace

std::vector<Route> routes(JournalReader reader, Options options) {
  std::vector<Route> all;
  for (const auto& file : embedded::viewer_page()) {
    all.push_back(guarded(file.first == "index.html" ? "/" : "/" + std::string(file.first),
                          [file](const ServedRequest& /*request*/) {
                            return Reply{200, std::string(file.second), content_type_of(file.first)};
                          }));
  }
  const auto api = std::make_shared<SharedApi>(std::move(reader), std::move(options));
  const auto add = [&](const char* path, SharedApi::Call call) {
    all.push_back(
        guarded(path, [api, call](const ServedRequest& request) { return api->answer(call, Query(request)); }));
  };
  add("/api/source", &Api::source);
  add("/api/overview", &Api::overview);
  add("/api/search", &Api::search);
  add("/api/family", &Api::family);
  add("/api/marks", &Api::marks);
  add("/api/rows", &Api::rows);
  add("/api/record", &Api::record);
  add("/api/why", &Api::why);
  add("/api/state", &Api::state);
  return all;
}

}  // namespace reckon::viewer
