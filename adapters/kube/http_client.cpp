#include "adapters/kube/http_client.hpp"

#include <curl/curl.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "adapters/kube/curl_connection.hpp"

namespace reckon {
namespace {

constexpr std::size_t max_spare_handles = 32;
constexpr Duration late_sweep = 250ms;
// Each time that a stream's buffer fills, libcurl has to visit every stream of the connection again.
constexpr std::size_t stream_buffer_bytes = 128 << 10;
constexpr std::size_t buffer_bytes = CURL_MAX_WRITE_SIZE;
constexpr long max_idle_connections = 64;
constexpr curl_off_t max_retry_after_seconds = 3600;

using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void append(List& list, const std::string& line) { list.reset(curl_slist_append(list.release(), line.c_str())); }

bool has_unread(int socket) {
  int count = 0;
  return ioctl(socket, FIONREAD, &count) == 0 && count > 0;
}

void set_cork(int socket, int corked) { setsockopt(socket, IPPROTO_TCP, TCP_CORK, &corked, sizeof corked); }

std::optional<std::size_t> moved(CURLcode result, std::size_t count) {
  if (result == CURLE_AGAIN) return 0;
  return result == CURLE_OK && count > 0 ? std::optional(count) : std::nullopt;
}

}  // namespace

std::string_view user_agent() { return "reckon/" RECKON_VERSION; }

std::string system_authorities_path() {
  const char* path = curl_version_info(CURLVERSION_NOW)->cainfo;
  return path != nullptr ? path : "";
}

struct HttpClient::Transfer {
  HttpClient* client = nullptr;
  RequestId id{};
  HttpRequest request;
  Api::Chunk chunk;
  Done done;

  CURL* handle = nullptr;
  List headers{nullptr, curl_slist_free_all};
  List connect_to{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_text{};
  HttpResponse response;
  bool announced = false;  // Whether `chunk` knows that the stream has begun.
  bool finished = false;
  std::size_t bytes_in_turn = 0;  // Since the last call to libcurl began.

  std::size_t buffer_size() const { return chunk ? stream_buffer_bytes : buffer_bytes; }
  bool streaming() const { return chunk && response.code == 200; }

  void report() {
    if (client->with_news_.empty() || client->with_news_.back() != id) client->with_news_.push_back(id);
  }

  static std::size_t on_header(char* line, std::size_t /*one*/, std::size_t size, Transfer* self) {
    if (size > 2 || (line[0] != '\r' && line[0] != '\n')) return size;
    long code = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &code);
    if (code >= 200) self->response.code = static_cast<int>(code);
    if (self->streaming()) self->report();
    return size;
  }

  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, Transfer* self) {
    std::string& body = self->response.body;
    const std::size_t taken = self->streaming() ? size : std::min(size, self->request.body_limit - body.size());
    body.append(bytes, taken);
    self->client->bytes_received_ += size;
    self->bytes_in_turn += size;
    self->report();
    if (taken < size) self->response.oversized = true;
    return taken;
  }

  static curl_socket_t on_dial(Transfer* self, curlsocktype /*purpose*/, curl_sockaddr* target) {
    std::array<char, NI_MAXHOST> address{};
    if (getnameinfo(&target->addr, target->addrlen, address.data(), address.size(), nullptr, 0, NI_NUMERICHOST) != 0)
      return CURL_SOCKET_BAD;
    if (!self->request.access->bars(address.data()))
      return socket(target->family, target->socktype | SOCK_CLOEXEC, target->protocol);
    self->response.barred = true;
    return CURL_SOCKET_BAD;
  }

  // No Accept-Encoding is sent: libcurl 7.88 cannot read a gzipped watch, and inflating lists would cost CPU.
  void configure() {
    curl_easy_setopt(handle, CURLOPT_URL, (request.access->base_url + request.path).c_str());
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, static_cast<long>(buffer_size()));
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, static_cast<long>(buffer_bytes));
    curl_easy_setopt(handle, CURLOPT_USERAGENT, std::string(user_agent()).c_str());
    if (request.method != "GET") curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (!request.body.empty()) {
      curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      curl_easy_setopt(handle, CURLOPT_POSTFIELDS, &request.body.front());
      append(headers, "Expect:");
    }
    for (const std::string& line : request.access->headers) append(headers, line);
    for (const std::string& line : request.headers) append(headers, line);
    if (!request.access->connect_to.empty()) append(connect_to, "::" + request.access->connect_to);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, connect_to.get());
    curl_easy_setopt(handle, CURLOPT_PRIVATE, this);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, error_text.data());
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, this);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, this);
    if (request.access->bars != nullptr) {
      curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, on_dial);
      curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, this);
    }
    set_connection(handle, request);
  }

  void finish(CURLcode result) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
    response.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, max_retry_after_seconds));
    char* redirect = nullptr;
    curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response.redirect = redirect;
    if (response.oversized) {
      response.error = fmt::format("the answer is larger than {} bytes", request.body_limit);
    } else if (result != CURLE_OK) {
      response.error = error_text[0] != '\0' ? error_text.data() : curl_easy_strerror(result);
    }
    finished = true;
    report();
  }
};

HttpClient::HttpClient(EventLoop& loop, std::optional<Gatherer> gatherer)
    : loop_(loop), gatherer_(gatherer), curl_timer_(loop), sweep_(loop) {
  [[maybe_unused]] static const CURLcode initialised = [] {
    std::signal(SIGPIPE, SIG_IGN);  // CURLOPT_NOSIGNAL leaves this to the program.
    return curl_global_init(CURL_GLOBAL_DEFAULT);
  }();
  open_pool();
}

HttpClient::~HttpClient() {
  close_pool();
  for (CURL* handle : spare_handles_) curl_easy_cleanup(handle);
}

void HttpClient::open_pool() {
  pool_ = curl_multi_init();
  if (pool_ == nullptr) throw std::bad_alloc();
  const curl_socket_callback on_socket = [](CURL*, curl_socket_t socket, int what, void* self, void*) {
    static_cast<HttpClient*>(self)->follow_socket(socket, what);
    return 0;
  };
  const curl_multi_timer_callback on_timer = [](CURLM*, long milliseconds, void* self) {
    static_cast<HttpClient*>(self)->follow_timer(milliseconds);
    return 0;
  };
  curl_multi_setopt(pool_, CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(pool_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(pool_, CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(pool_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(pool_, CURLMOPT_MAXCONNECTS, max_idle_connections);
}

void HttpClient::close_pool() {
  for (const auto& [id, transfer] : transfers_) detach(*transfer);
  for (const auto& [socket, what] : std::exchange(sockets_, {})) loop_.unwatch(socket);
  curl_multi_cleanup(pool_);
  curl_timer_.cancel();
}

void HttpClient::follow_socket(int socket, int what) {
  if (what == CURL_POLL_REMOVE) {
    if (sockets_.erase(socket) > 0) loop_.unwatch(socket);
    return;
  }
  sockets_[socket] = what;
  watch(socket, what);
}

void HttpClient::watch(int socket, int what) {
  loop_.watch(socket, {.read = (what & CURL_POLL_IN) != 0, .write = (what & CURL_POLL_OUT) != 0},
              [this, socket](EventLoop::Readiness ready) {
                if (ready.read) last_heard_ = loop_.uptime();
                drive(socket, (ready.read ? CURL_CSELECT_IN : 0) | (ready.write ? CURL_CSELECT_OUT : 0));
              });
}

void HttpClient::follow_timer(long milliseconds) {
  if (milliseconds < 0) return curl_timer_.cancel();
  curl_timer_.start(std::chrono::milliseconds(milliseconds), [this] {
    std::exchange(unsent_, 0) > 1 && sockets_.size() == 1 ? send_together() : drive(CURL_SOCKET_TIMEOUT, 0);
  });
}

// libcurl writes each request's head by itself, and its body when it next hears that the socket is writable. In one
// packet they cost the kernel, and the server, one delivery.
void HttpClient::send_together() {
  const int socket = sockets_.begin()->first;
  // A copy of the descriptor still names this socket if libcurl closes its own meanwhile.
  const Descriptor corked(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  set_cork(corked.get(), 1);
  drive(CURL_SOCKET_TIMEOUT, 0);
  if (const auto found = sockets_.find(socket); found != sockets_.end() && found->second == CURL_POLL_INOUT)
    drive(socket, CURL_CSELECT_OUT);
  set_cork(corked.get(), 0);
}

RequestId HttpClient::start(HttpRequest request, Api::Chunk chunk, Done done) {
  // A handle that has been used keeps its buffer, and cannot be given a larger one.
  if (spare_handles_.empty() || chunk) spare_handles_.push_back(curl_easy_init());
  const auto transfer = std::make_shared<Transfer>(
      Transfer{this, RequestId{++last_id_}, std::move(request), std::move(chunk), std::move(done)});
  transfer->handle = spare_handles_.back();
  spare_handles_.pop_back();
  transfer->configure();
  if (curl_multi_add_handle(pool_, transfer->handle) != CURLM_OK) throw std::bad_alloc();
  transfers_.emplace(transfer->id, transfer);
  ++unsent_;
  return transfer->id;
}

void HttpClient::cancel(RequestId id) {
  const auto entry = transfers_.extract(id);
  if (!entry) return;
  if (!entry.mapped()->finished) {
    owes_sweep_ = true;
    sweep_after(0s);
  }
  detach(*entry.mapped());
}

void HttpClient::detach(Transfer& transfer) {
  CURL* handle = std::exchange(transfer.handle, nullptr);
  if (handle == nullptr) return;
  curl_multi_remove_handle(pool_, handle);
  if (spare_handles_.size() >= max_spare_handles || transfer.chunk) return curl_easy_cleanup(handle);
  curl_easy_reset(handle);
  spare_handles_.push_back(handle);
}

// Rebuilding the pool is the only way to make libcurl 7.88 let go of a connection that it takes for healthy.
void HttpClient::discard_connections(const std::string& error) {
  close_pool();
  open_pool();
  std::vector<RequestId> ended;
  for (const auto& [id, transfer] : transfers_) {
    if (!transfer->finished) transfer->response.error = error;
    transfer->finished = true;
    ended.push_back(id);
  }
  for (const RequestId id : ended) deliver(id);
}

void HttpClient::drive(int socket, int events) {
  int running = 0;
  bytes_received_ = 0;
  curl_multi_socket_action(pool_, socket, events, &running);
  bool filled_a_buffer = false;
  for (const RequestId id : with_news_) {
    const auto found = transfers_.find(id);
    if (found == transfers_.end()) continue;
    Transfer& transfer = *found->second;
    // The answer's head takes a part of the buffer too.
    if (std::exchange(transfer.bytes_in_turn, 0) >= transfer.buffer_size() * 3 / 4) filled_a_buffer = true;
  }
  plan_next_read(filled_a_buffer);
  collect_finished();
  for (const RequestId id : std::exchange(with_news_, {})) deliver(id);
}

void HttpClient::plan_next_read(bool filled_a_buffer) {
  const bool heard = bytes_received_ > 0;
  if (heard) last_heard_ = loop_.uptime();
  if (heard && gatherer_) gatherer_->heard(last_heard_, bytes_received_);
  owes_sweep_ = owes_sweep_ || filled_a_buffer;
  if (owes_sweep_ && heard) return sweep_after(0s);
  const auto is_drained = [](const auto& socket) { return socket.second == CURL_POLL_IN && !has_unread(socket.first); };
  if (heard && gatherer_ && gatherer_->rest() > 0s && std::all_of(sockets_.begin(), sockets_.end(), is_drained)) {
    resting_ = true;
    for (const auto& [socket, what] : sockets_) loop_.unwatch(socket);
    return sweep_after(gatherer_->rest());
  }
  if ((heard || !sweeping_) && !sweep_.pending()) sweep_after(late_sweep);
}

// When one HTTP/2 stream fills its buffer, libcurl 7.88 sets the rest of what it has read aside, and may not return to
// it until the socket is ready again, which on a quiet watch is minutes later. So every transfer is run once more: at
// once after a full buffer or a cancellation, until that brings nothing, and as a precaution a little after any other
// activity.
void HttpClient::sweep_after(Duration delay) {
  if (sockets_.empty()) return;
  sweep_.start(delay, [this] {
    if (std::exchange(resting_, false)) {
      for (const auto& [socket, what] : sockets_) watch(socket, what);
    }
    sweeping_ = true;
    for (const auto& [socket, what] : std::map(sockets_)) drive(socket, CURL_CSELECT_IN);
    sweeping_ = false;
    if (!sweep_.pending()) owes_sweep_ = false;
  });
}

void HttpClient::collect_finished() {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(pool_, &left)) {
    Transfer* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->finish(message->data.result);
  }
}

// Any callback may cancel this transfer, so each step looks for it again.
void HttpClient::deliver(RequestId id) {
  const auto found = transfers_.find(id);
  if (found == transfers_.end()) return;
  const std::shared_ptr<Transfer> transfer = found->second;
  if (transfer->streaming()) {
    if (!std::exchange(transfer->announced, true)) transfer->chunk({});
    const std::string bytes = std::exchange(transfer->response.body, {});
    if (!bytes.empty() && transfers_.contains(id)) transfer->chunk(bytes);
  }
  if (!transfer->finished || !transfers_.contains(id) || !transfer->done) return;
  if (transfer->request.connection != HttpRequest::Connection::raw) cancel(id);
  std::exchange(transfer->done, {})(std::move(transfer->response));
}

std::optional<std::size_t> HttpClient::read(RequestId id, std::span<char> buffer) {
  std::size_t count = 0;
  const CURLcode result = curl_easy_recv(transfers_.at(id)->handle, buffer.data(), buffer.size(), &count);
  return moved(result, count);
}

std::optional<std::size_t> HttpClient::write(RequestId id, std::string_view bytes) {
  std::size_t count = 0;
  const CURLcode result = curl_easy_send(transfers_.at(id)->handle, bytes.data(), bytes.size(), &count);
  return moved(result, count);
}

int HttpClient::socket_of(RequestId id) const {
  curl_socket_t socket = CURL_SOCKET_BAD;
  curl_easy_getinfo(transfers_.at(id)->handle, CURLINFO_ACTIVESOCKET, &socket);
  return socket;
}

}  // namespace reckon
