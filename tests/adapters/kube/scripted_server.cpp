#include "tests/adapters/kube/scripted_server.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "events/text.hpp"

namespace reckon {
namespace {

template <class Value>
std::unique_ptr<Value, void (*)(Value*)> own(Value* value, void (*release)(Value*)) {
  return {value, release};
}

std::string printed(const std::function<void(BIO*)>& print) {
  const auto memory = own(BIO_new(BIO_s_mem()), BIO_vfree);
  print(memory.get());
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

template <class Value, class Reader>
auto parsed(const std::string& pem, Reader reader, void (*release)(Value*)) {
  const auto memory = own(BIO_new_mem_buf(pem.c_str(), -1), BIO_vfree);
  return own(reader(memory.get(), nullptr, nullptr, nullptr), release);
}

// Returns "127.0.0.1:port".
std::string bind_to_loopback(const Descriptor& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  checked(bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  return fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
}

bool read_request(ScriptedExchange& exchange) {
  std::string head;
  while (!head.ends_with("\r\n\r\n")) {
    const std::string byte = exchange.read(1);
    if (byte.empty()) return false;
    head += byte;
  }
  const std::vector<std::string> lines = text::split(head, '\n');
  exchange.line = lines[0].substr(0, lines[0].rfind(' '));
  exchange.headers.clear();
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::size_t colon = lines[index].find(':');
    exchange.headers[text::lowered(lines[index].substr(0, colon))] = text::trimmed(lines[index].substr(colon + 1));
  }
  const auto length = exchange.headers.find("content-length");
  exchange.body = exchange.read(length == exchange.headers.end() ? 0 : std::stoul(length->second));
  return true;
}

}  // namespace

KeyPair::KeyPair(const std::string& subject_alt_name) {
  const auto pair = own(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto made = own(X509_new(), X509_free);
  X509_set_version(made.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(made.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(made.get()), 3600);
  X509_NAME* name = X509_get_subject_name(made.get());
  X509_NAME_add_entry_by_txt(name, "O", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("test"), -1, -1, 0);
  X509_set_issuer_name(made.get(), name);
  const auto names =
      own(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, subject_alt_name.c_str()), X509_EXTENSION_free);
  X509_add_ext(made.get(), names.get(), -1);
  X509_set_pubkey(made.get(), pair.get());
  X509_sign(made.get(), pair.get(), EVP_sha256());
  certificate = printed([&](BIO* out) { PEM_write_bio_X509(out, made.get()); });
  key = printed([&](BIO* out) { PEM_write_bio_PrivateKey(out, pair.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

void ScriptedExchange::reply(int code, const std::string& text, const std::string& more_headers) const {
  write(fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\n{}\r\n{}", code, text.size(), more_headers, text));
}

void ScriptedExchange::begin_chunks(int code) const {
  write(fmt::format("HTTP/1.1 {} X\r\nTransfer-Encoding: chunked\r\n\r\n", code));
}

void ScriptedExchange::chunk(const std::string& bytes) const {
  write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

ScriptedServer::ScriptedServer(Script script, const KeyPair* tls, const KeyPair* client)
    : script_(std::move(script)),
      tls_(tls != nullptr ? SSL_CTX_new(TLS_server_method()) : nullptr, SSL_CTX_free),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)),
      url_((tls_ ? "https://" : "http://") + bind_to_loopback(listener_)) {
  std::signal(SIGPIPE, SIG_IGN);
  if (tls != nullptr) {
    SSL_CTX_use_certificate(tls_.get(), parsed(tls->certificate, PEM_read_bio_X509, X509_free).get());
    SSL_CTX_use_PrivateKey(tls_.get(), parsed(tls->key, PEM_read_bio_PrivateKey, EVP_PKEY_free).get());
    SSL_CTX_set_num_tickets(tls_.get(), 0);
  }
  if (client != nullptr) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(tls_.get()),
                        parsed(client->certificate, PEM_read_bio_X509, X509_free).get());
    SSL_CTX_set_verify(tls_.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  checked(listen(listener_.get(), SOMAXCONN), "listen");
  acceptor_ = std::thread([this] { accept_connections(); });
}

ScriptedServer::~ScriptedServer() {
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  for (const Descriptor& socket : sockets_) shutdown(socket.get(), SHUT_RDWR);
  for (std::thread& worker : workers_) worker.join();
}

std::vector<ScriptedExchange> ScriptedServer::seen() const {
  const std::lock_guard lock(mutex_);
  return seen_;
}

void ScriptedServer::accept_connections() {
  for (int socket = 0; (socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    sockets_.emplace_back(socket);
    workers_.emplace_back([this, socket, number = static_cast<int>(sockets_.size())] { serve(socket, number); });
  }
}

void ScriptedServer::serve(int socket, int number) {
  const auto stream = own(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all);
  const auto secured = own(tls_ ? BIO_new_ssl(tls_.get(), 0) : nullptr, BIO_vfree);
  BIO* end = secured ? BIO_push(secured.get(), stream.get()) : stream.get();
  ScriptedExchange exchange{.connection = number};
  exchange.hang_up = [socket] { shutdown(socket, SHUT_WR); };
  exchange.write = [end](std::string_view bytes) {
    for (std::size_t count = 0; !bytes.empty() && BIO_write_ex(end, bytes.data(), bytes.size(), &count) == 1;) {
      bytes.remove_prefix(count);
    }
  };
  exchange.read = [end](std::size_t size) {
    std::string bytes(size, '\0');
    std::size_t filled = 0;
    for (std::size_t count = 0; filled < size && BIO_read_ex(end, &bytes[filled], size - filled, &count) == 1;) {
      filled += count;
    }
    return bytes.substr(0, filled);
  };
  while (read_request(exchange)) {
    {
      const std::lock_guard lock(mutex_);
      seen_.push_back({exchange.line, exchange.headers, exchange.body, number});
    }
    script_(exchange);
  }
  exchange.hang_up();
}

ClosedPort::ClosedPort()
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), url_("http://" + bind_to_loopback(socket_)) {}

Surroundings::Surroundings() : folder_(std::filesystem::temp_directory_path() / "reckon-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) checked(-1, "mkdtemp");
  for (const char* variable : {"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY",
                               "http_proxy", "NO_PROXY", "no_proxy"}) {
    set(variable, "");
  }
  set("HOME", folder_);
  set("RECKON_SERVICE_ACCOUNT_DIR", path("account"));
}

Surroundings::~Surroundings() {
  for (const auto& [variable, value] : saved_) {
    value ? setenv(variable.c_str(), value->c_str(), 1) : unsetenv(variable.c_str());
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Surroundings::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::ofstream(path(name)) << text;
  return path(name);
}

void Surroundings::set(const std::string& variable, const std::string& value) {
  const char* old = std::getenv(variable.c_str());
  saved_.emplace(variable, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
  setenv(variable.c_str(), value.c_str(), 1);
}

}  // namespace reckon
