#include "adapters/http/listener.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <charconv>
#include <memory>
#include <system_error>

#include "adapters/http/route.hpp"

namespace reckon {
namespace {

struct HostAndPort {
  std::string host, port;
};

HostAndPort split_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (colon == std::string_view::npos || (!bracketed && host.find(':') != std::string_view::npos)) {
    throw ServeError("expected :PORT, HOST:PORT, [IPV6]:PORT, or 0 for off");
  }
  const std::string_view port = address.substr(colon + 1);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || end != port.data() + port.size()) throw ServeError("the port is not from 0 to 65535");
  return {std::string(host), std::string(port)};
}

void set_option(const Descriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

Descriptor bind_to(const HostAndPort& address) {
  // One IPv6 socket serves both families. A name with addresses in both means its IPv4 address, as in Go.
  const bool everywhere = address.host.empty();
  std::string problem;
  for (const int family : {everywhere ? AF_INET6 : AF_INET, everywhere ? AF_INET : AF_INET6}) {
    const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_family = family, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(everywhere ? nullptr : address.host.c_str(), address.port.c_str(), &hints, &found)) {
      problem = gai_strerror(error);
      continue;
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    Descriptor socket(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket.get() >= 0) {
      set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);  // A killed predecessor's connections linger on the port.
      set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted sockets inherit it.
      if (family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
      if (bind(socket.get(), found->ai_addr, found->ai_addrlen) == 0 && listen(socket.get(), SOMAXCONN) == 0)
        return socket;
    }
    const int error = errno;
    problem = std::generic_category().message(error);
    if (!everywhere || error == EADDRINUSE) break;
  }
  throw ServeError(problem);
}

}  // namespace

Descriptor listen_on(std::string_view address, std::string_view purpose) {
  try {
    return bind_to(split_address(address));
  } catch (const ServeError& error) {
    throw ServeError(fmt::format("cannot serve {} on \"{}\": {}", purpose, address, error.what()));
  }
}

int port_of(const Descriptor& socket) {
  sockaddr_in6 address{};  // An IPv4 address is smaller, and has its port in the same place.
  socklen_t size = sizeof address;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace reckon
