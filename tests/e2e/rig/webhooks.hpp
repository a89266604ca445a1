// What it takes to have the API server call a webhook on loopback.
#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon::rig {

// Writes a new tls.crt and tls.key for 127.0.0.1. The certificate is its own authority.
void make_certificate(const std::string& folder);

// The configuration, with each hook's Service replaced by a port that presents that certificate.
Json on_loopback(const Json& configuration, int port, const std::string& certificate_file);

}  // namespace reckon::rig
