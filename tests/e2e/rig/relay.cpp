#include "tests/e2e/rig/relay.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <list>
#include <vector>

#include "adapters/http/listener.hpp"

namespace reckon::rig {
namespace {

constexpr int stop_check_interval_ms = 100;

struct Link {
  std::array<Descriptor, 2> ends;
  int era = 0;
};

Descriptor connect_to(int port) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(static_cast<in_port_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return Descriptor();
  return socket;
}

// Moves what has arrived, and returns false once either end has closed. Sending blocks, which suits peers that read.
bool carry(const Descriptor& from, const Descriptor& to) {
  std::array<char, 65536> bytes{};
  const ssize_t count = recv(from.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count <= 0) return count < 0 && errno == EAGAIN;
  return send(to.get(), bytes.data(), static_cast<std::size_t>(count), MSG_NOSIGNAL) == count;
}

}  // namespace

Relay::Relay(int target_port)
    : target_port_(target_port), listener_(listen_on("127.0.0.1:0", "the relay")), thread_([this] { serve(); }) {}

Relay::~Relay() {
  stopping_ = true;
  thread_.join();
}

int Relay::port() const { return port_of(listener_); }

void Relay::black_hole() {
  closed_ = true;
  ++era_;
}

void Relay::serve() const {
  std::list<Link> links;
  while (!stopping_) {
    std::vector<pollfd> watched{{.fd = listener_.get(), .events = POLLIN}};
    for (const Link& link : links) {
      if (link.era != era_) continue;
      for (const Descriptor& end : link.ends) watched.push_back({.fd = end.get(), .events = POLLIN});
    }
    poll(watched.data(), watched.size(), stop_check_interval_ms);

    const int era = era_;
    Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (client.get() >= 0 && !closed_) links.push_back({{std::move(client), connect_to(target_port_)}, era});
    links.remove_if([era](const Link& link) {
      return link.era == era && !(carry(link.ends[0], link.ends[1]) && carry(link.ends[1], link.ends[0]));
    });
  }
}

}  // namespace reckon::rig
