#pragma once

#include <curl/curl.h>

#include "adapters/kube/http_client.hpp"

namespace reckon {

// Tells libcurl how to reach the request's server: the proxy, TLS, keepalive, and whether the connection is shared.
// The request must outlive the transfer.
void set_connection(CURL* handle, const HttpRequest& request);

}  // namespace reckon
