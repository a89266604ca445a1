#include "tests/e2e/rig/webhooks.hpp"

#include "events/digest.hpp"
#include "tests/e2e/rig/files.hpp"
#include "tests/e2e/rig/process.hpp"

namespace reckon::rig {

void make_certificate(const std::string& folder) {
  output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "30",
             "-subj", "/CN=reckon rig", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost", "-keyout",
             folder + "/tls.key", "-out", folder + "/tls.crt"});
}

Json on_loopback(const Json& configuration, int port, const std::string& certificate_file) {
  const std::string authority = base64_encode(read_file(certificate_file));
  Items hooks = configuration["webhooks"].to_items();
  for (Json& hook : hooks) {
    const std::string url = "https://" + loopback(port) + hook.get("clientConfig.service.path").string();
    hook = hook.with("clientConfig", Json::object({{"url", url}, {"caBundle", authority}}));
  }
  return configuration.with("webhooks", hooks);
}

}  // namespace reckon::rig
