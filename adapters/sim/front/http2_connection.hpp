// One client's HTTP/2 connection: requests in; whole answers, or streams that obey flow control, out.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "adapters/kube/event_loop.hpp"
#include "adapters/kube/scoped.hpp"
#include "adapters/sim/front/tls_channel.hpp"

struct nghttp2_session;

namespace reckon::sim {

// A body that is made as the client takes it.
class Feed {
 public:
  virtual ~Feed() = default;
  // Appends the next piece, which shares no DATA frame with another. False if there is none yet.
  virtual bool next(std::string& text) = 0;
  virtual bool ended() const = 0;

  std::function<void()> on_ready;  // The feed calls it when it has more, or has ended.
};

class Http2Connection {
 public:
  using StreamId = std::int32_t;
  struct Call {
    StreamId stream = 0;
    ApiRequest request;  // A body over `max_body_bytes` is cut short, to one byte more than that.
    std::string authorization;
  };
  static constexpr std::size_t max_body_bytes = 3U << 20U;

  // `on_call` may answer at once, and must not destroy this.
  Http2Connection(EventLoop& loop, TlsChannel channel, std::function<void(Call)> on_call);
  Http2Connection(const Http2Connection&) = delete;
  Http2Connection& operator=(const Http2Connection&) = delete;
  ~Http2Connection() { close(); }

  // Each does nothing if the client has cancelled the call or has gone. A feed is dropped when that happens.
  void answer(StreamId stream, ApiResponse response);
  void stream(StreamId stream, std::shared_ptr<Feed> feed);

  bool closed() const { return !channel_; }

 private:
  struct Callbacks;
  struct Stream {
    Call call;
    std::shared_ptr<Feed> feed;
    std::string text;  // The body, or the feed's latest piece.
    std::size_t sent = 0;
  };

  Stream* find(StreamId stream);
  void submit(StreamId stream, int code, const std::string& length);
  void follow_socket(bool blocked);
  void receive();
  void flush_soon();
  void flush();
  void close();

  EventLoop& loop_;
  std::unique_ptr<TlsChannel> channel_;
  std::function<void(Call)> on_call_;
  std::unique_ptr<nghttp2_session, void (*)(nghttp2_session*)> session_;
  std::unordered_map<StreamId, Stream> streams_;
  std::vector<Call> arrived_;
  bool blocked_ = false;
  ScopedTimer flush_;
};

}  // namespace reckon::sim
