// What a server answers to pods/exec. An input that starts with "HTTP/" is the whole answer; any other is what follows
// a good handshake.
#include "adapters/kube/exec_stream.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

// The key and its acceptance are the example of RFC 6455.
const char* const key = "dGhlIHNhbXBsZSBub25jZQ==";
const std::string handshake =
    "HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"
    "Sec-WebSocket-Protocol: v5.channel.k8s.io\r\n\r\n";
constexpr std::size_t handshake_limit = 64 << 10;  // Beyond it, how much was read at once decides.

Outcome outcome_of(const std::vector<std::string_view>& pieces) {
  ExecStream stream("GET / HTTP/1.1\r\n", key, "input");
  for (const std::string_view piece : pieces) {
    if (auto outcome = stream.receive(piece, false)) return *outcome;
    stream.mark_sent(stream.unsent().size() / 2);
  }
  const auto outcome = stream.receive({}, true);
  require(outcome.has_value(), "a closed connection has an outcome");
  return *outcome;
}

void check_answer(std::string_view answer) {
  const Outcome outcome = outcome_of({answer});
  require(answer.size() > handshake_limit || outcome_of(pieces_of(answer, 24)) == outcome,
          "an answer means the same however it is split");
  require(outcome.ok() == static_cast<bool>(outcome.result["exitCode"]), "a command that ran has an exit code");
  require(outcome.code == Outcome::unknown || (outcome.code >= 200 && outcome.code < 600), "the code is HTTP's");
  require(outcome.result["output"].str().size() <= std::min(answer.size(), probe_output_limit), "output is bounded");
}

std::string frame(char first_byte, std::string_view payload) {
  std::string bytes{first_byte, static_cast<char>(std::min<std::size_t>(payload.size(), 126))};
  if (payload.size() >= 126) bytes += {static_cast<char>(payload.size() >> 8U), static_cast<char>(payload.size())};
  return bytes.append(payload);
}

// Each piece travels as a message of two fragments, with a ping between them and standard error after.
void check_as_output(std::string_view output) {
  std::string answer = handshake;
  for (const std::string_view piece : pieces_of(output, 600)) {
    answer += frame('\x02', "\x01") + frame('\x89', "ping") + frame('\x80', piece) + frame('\x82', "\x02noise");
  }
  answer += frame('\x82', "\x03{\"status\": \"Success\"}");
  const Json expected = Json::object({{"exitCode", 0}, {"output", output.substr(0, probe_output_limit)}});
  require(outcome_of(pieces_of(answer, 200)).result == expected, "any output arrives as it was sent");
}

void check(std::string_view input) {
  check_answer(input.starts_with("HTTP/") ? std::string(input) : handshake + std::string(input));
  check_as_output(input);
}

const Target target("websocket", check);

}  // namespace
}  // namespace reckon::fuzz
