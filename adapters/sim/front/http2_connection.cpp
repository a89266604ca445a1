#include "adapters/sim/front/http2_connection.hpp"

#include <fmt/core.h>
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace reckon::sim {
namespace {

constexpr std::uint32_t max_streams = 1000;
constexpr std::int32_t receive_window = 1 << 20;
constexpr std::size_t bytes_per_flush = 128U << 10U;  // So that one long answer cannot hold up the loop.

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv header(std::string_view name, std::string_view value) {
  // nghttp2 only copies them, though its type does not say so.
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.begin()));  // NOLINT(*-const-cast)
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts))};
}

}  // namespace

struct Http2Connection::Callbacks {
  static Http2Connection& self(void* connection) { return *static_cast<Http2Connection*>(connection); }

  static int begin(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* connection) {
    self(connection).streams_[frame->hd.stream_id].call.stream = frame->hd.stream_id;
    return 0;
  }

  static int take_header(nghttp2_session* /*session*/, const nghttp2_frame* frame, const std::uint8_t* name_bytes,
                         std::size_t name_size, const std::uint8_t* value_bytes, std::size_t value_size,
                         std::uint8_t /*flags*/, void* connection) {
    Stream* stream = self(connection).find(frame->hd.stream_id);
    if (stream == nullptr) return 0;
    const std::string_view name = as_text(name_bytes, name_size);
    const std::string_view value = as_text(value_bytes, value_size);
    if (name == ":method") stream->call.request.method = value;
    if (name == ":path") stream->call.request.path = value;
    if (name == "content-type") stream->call.request.content_type = value;
    if (name == "authorization") stream->call.authorization = value;
    return 0;
  }

  static int take_data(nghttp2_session* /*session*/, std::uint8_t /*flags*/, StreamId id, const std::uint8_t* bytes,
                       std::size_t size, void* connection) {
    if (Stream* stream = self(connection).find(id)) {
      std::string& body = stream->call.request.body;
      body += as_text(bytes, size).substr(0, max_body_bytes + 1 - body.size());
    }
    return 0;
  }

  static int end_frame(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* connection) {
    const bool has_content = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    if (!has_content || (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) == 0) return 0;
    if (Stream* stream = self(connection).find(frame->hd.stream_id))
      self(connection).arrived_.push_back(std::move(stream->call));
    return 0;
  }

  static int end_stream(nghttp2_session* /*session*/, StreamId id, std::uint32_t /*error*/, void* connection) {
    self(connection).streams_.erase(id);
    return 0;
  }

  // Fills one DATA frame. nghttp2 asks for no more than the client's windows allow.
  static ssize_t give_data(nghttp2_session* /*session*/, StreamId id, std::uint8_t* buffer, std::size_t room,
                           std::uint32_t* flags, nghttp2_data_source* /*source*/, void* connection) {
    Stream* stream = self(connection).find(id);
    if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    if (stream->feed && stream->sent == stream->text.size()) {
      stream->text.clear();
      stream->sent = 0;
      if (!stream->feed->next(stream->text) && !stream->feed->ended()) return NGHTTP2_ERR_DEFERRED;
    }
    const std::size_t size = stream->text.copy(reinterpret_cast<char*>(buffer), room, stream->sent);
    stream->sent += size;
    if (stream->sent == stream->text.size() && (!stream->feed || stream->feed->ended()))
      *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(size);
  }

  static nghttp2_session* new_session(Http2Connection* connection) {
    nghttp2_session_callbacks* callbacks = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) != 0) throw std::bad_alloc();
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, begin);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, take_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, take_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, end_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, end_stream);
    nghttp2_session* session = nullptr;
    const int error = nghttp2_session_server_new(&session, callbacks, connection);
    nghttp2_session_callbacks_del(callbacks);
    if (error != 0) throw std::bad_alloc();
    return session;
  }
};

Http2Connection::Http2Connection(EventLoop& loop, TlsChannel channel, std::function<void(Call)> on_call)
    : loop_(loop),
      channel_(std::make_unique<TlsChannel>(std::move(channel))),
      on_call_(std::move(on_call)),
      session_(Callbacks::new_session(this), nghttp2_session_del),
      flush_(loop) {
  const auto settings = std::to_array<nghttp2_settings_entry>({
      {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, max_streams},
      {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, receive_window},
      {NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, 1},  // Or nghttp2 would keep closed streams in a tree of priorities.
  });
  nghttp2_submit_settings(session_.get(), NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(session_.get(), NGHTTP2_FLAG_NONE, 0, receive_window);
  follow_socket(false);
}

Http2Connection::Stream* Http2Connection::find(StreamId stream) {
  const auto found = streams_.find(stream);
  return found == streams_.end() ? nullptr : &found->second;
}

void Http2Connection::answer(StreamId stream, ApiResponse response) {
  Stream* open = find(stream);
  if (open == nullptr) return;
  open->text = std::move(response.body);
  submit(stream, response.code, std::to_string(open->text.size()));
}

void Http2Connection::stream(StreamId stream, std::shared_ptr<Feed> feed) {
  Stream* open = find(stream);
  if (open == nullptr) return;
  open->feed = std::move(feed);
  open->feed->on_ready = [this, stream] {
    nghttp2_session_resume_data(session_.get(), stream);
    flush_soon();
  };
  submit(stream, 200, {});
}

// These are the headers of a real API server, since a client pays for each.
void Http2Connection::submit(StreamId stream, int code, const std::string& length) {
  constexpr std::string_view some_uid = "00000000-0000-4000-8000-000000000000";
  const std::string status = std::to_string(code);
  const std::string audit_id = fmt::format("{}{:012x}", some_uid.substr(0, 24), loop_.random() >> 16U);
  const std::string date = http_date();
  const std::array headers{header(":status", status),
                           header("audit-id", audit_id),
                           header("cache-control", "no-cache, private"),
                           header("content-type", "application/json"),
                           header("x-kubernetes-pf-flowschema-uid", some_uid),
                           header("x-kubernetes-pf-prioritylevel-uid", some_uid),
                           header("date", date),
                           header("content-length", length)};
  const nghttp2_data_provider provider{.read_callback = Callbacks::give_data};
  nghttp2_submit_response(session_.get(), stream, headers.data(), headers.size() - (length.empty() ? 1 : 0), &provider);
  flush_soon();
}

void Http2Connection::follow_socket(bool blocked) {
  blocked_ = blocked;
  loop_.watch(channel_->socket(), {.read = true, .write = blocked}, [this](EventLoop::Readiness ready) {
    if (ready.read) receive();
    if (!closed()) flush();
  });
}

void Http2Connection::receive() {
  const bool is_open = channel_->receive([this](std::string_view text) {
    return nghttp2_session_mem_recv(session_.get(), reinterpret_cast<const std::uint8_t*>(text.data()), text.size()) >=
           0;
  });
  // A request that has arrived whole is served even if its sender has died since.
  for (Call& call : std::exchange(arrived_, {})) on_call_(std::move(call));
  if (is_open) return;
  channel_->flush();  // TLS's alert, which tells the client why.
  close();
}

void Http2Connection::flush_soon() {
  if (!flush_.pending() && !blocked_) flush_.start(0s, [this] { flush(); });
}

void Http2Connection::flush() {
  flush_.cancel();
  while (channel_->established() && channel_->unsent() < bytes_per_flush) {
    const std::uint8_t* frame = nullptr;
    const ssize_t size = nghttp2_session_mem_send(session_.get(), &frame);
    if (size == 0) break;
    if (size < 0 || !channel_->queue(as_text(frame, static_cast<std::size_t>(size)))) return close();
  }
  const bool has_more = channel_->unsent() >= bytes_per_flush;
  if (!channel_->flush()) return close();
  const bool blocked = has_more || channel_->unsent() > 0;
  const bool is_over =
      nghttp2_session_want_read(session_.get()) == 0 && nghttp2_session_want_write(session_.get()) == 0;
  if (is_over && !blocked) return close();
  if (blocked != blocked_) follow_socket(blocked);
}

void Http2Connection::close() {
  if (closed()) return;
  flush_.cancel();
  streams_.clear();
  loop_.unwatch(channel_->socket());
  channel_.reset();
}

}  // namespace reckon::sim
