// Listening sockets.
#pragma once

#include <string_view>

#include "adapters/kube/files.hpp"

namespace reckon {

// Whether a bind address asks for no server.
inline bool is_off(std::string_view address) { return address.empty() || address == "0"; }

// A non-blocking socket on ":8080" (every interface), "127.0.0.1:8080", "[::1]:8080" or "localhost:8080". Port 0 picks
// a free one. Throws ServeError, which says that the address was meant for `purpose`.
Descriptor listen_on(std::string_view address, std::string_view purpose);
int port_of(const Descriptor& socket);

}  // namespace reckon
