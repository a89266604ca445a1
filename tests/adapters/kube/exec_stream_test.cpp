#include "adapters/kube/exec_stream.hpp"

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

// The key and its acceptance are the example of RFC 6455.
const char* const key = "dGhlIHNhbXBsZSBub25jZQ==";
const char* const handshake =
    "HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"
    "Sec-WebSocket-Protocol: v5.channel.k8s.io\r\n\r\n";

// The connection stays open, and the server reads nothing.
std::optional<Outcome> outcome_of(std::string_view answer, std::size_t piece_size) {
  ExecStream stream("", key, "");
  for (std::size_t start = 0; start < answer.size(); start += piece_size) {
    if (auto outcome = stream.receive(answer.substr(start, piece_size), false)) return outcome;
  }
  return std::nullopt;
}

TEST_CASE("a refused exec has the same message however its answer is split") {
  const std::size_t piece_size = GENERATE(1, 1000);
  for (const std::string rest : {"Content-Length: 4\r\n\r\nnopeand more",
                                 "Transfer-Encoding: chunked\r\n\r\n02\r\nno\r\n02\r\npe\r\n0\r\n\r\n"}) {
    CAPTURE(rest, piece_size);
    CHECK(outcome_of("HTTP/1.1 403 Forbidden\r\n" + rest, piece_size) == Outcome{.code = 403, .message = "nope"});
  }
}

TEST_CASE("an exec fails at once when the server passes a limit") {
  using namespace std::string_literals;
  std::string pings = handshake;
  for (int count = 0; count < 10'000; ++count) pings += "\x89\x7D" + std::string(0x7D, 'p');
  const std::vector<std::pair<std::string, std::string>> rows{
      {"HTTP/1.1 4030 Odd\r\nContent-Length: 0\r\n\r\n", "did not open a WebSocket"},
      {std::string(100'000, 'H'), "did not answer"},
      {handshake + "\x82\x7F\0\0\0\0\0\x40\0\1x"s, "ended before"},
      {pings, "reads nothing"}};
  for (const auto& [answer, cause] : rows) {
    CHECK_THAT(outcome_of(answer, 16384).value_or(Outcome()).message, Contains(cause));
  }
}

}  // namespace
}  // namespace reckon
