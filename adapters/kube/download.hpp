// The rules for a `fetch` whose body has `download`: {maxBytes, maxRedirects, linkLocal, proxy, authorities}.
//
// Its URL is a user's, so it may lead anywhere. The certificate is verified against the system's authorities, those in
// SSL_CERT_FILE and SSL_CERT_DIR, and `authorities`, a list of PEM texts. `proxy` is {httpProxy, httpsProxy, noProxy};
// without it the environment's applies. An outcome with the reason "Refused" has broken a rule.
#pragma once

#include <string>

#include "adapters/kube/http_client.hpp"

namespace reckon {

// Why this URL, the first or one that a redirect names, may not be asked; empty if it may.
std::string download_refusal(const Json& rules, const std::string& url);

HttpRequest download_request(const Json& rules, const std::string& url);  // For a URL that is not refused.

// For an answer that is not followed further. It has an `output` only with the status 200.
Outcome download_outcome(const Json& rules, const HttpResponse& response);

}  // namespace reckon
