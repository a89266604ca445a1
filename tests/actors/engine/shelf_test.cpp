#include "actors/engine/shelf.hpp"

#include <fmt/core.h>

#include <random>

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

std::string noise(std::mt19937& random, std::size_t size) {
  std::string text(size, '\0');
  for (char& byte : text) byte = static_cast<char>(random());
  return text;
}

Fact observation(std::uint64_t seq, const std::string& source, const Json& spec) {
  const std::string name = fmt::format("object-{}", seq);
  return std::make_shared<const Record>(Record{.seq = Seq{seq},
                                               .time = from_unix_micros(static_cast<std::int64_t>(seq)),
                                               .type = RecordType::observation,
                                               .object = Key("Thing", "team", name),
                                               .topic = source,
                                               .causes = {Seq{seq / 2}},
                                               .body = Json::object({{"name", name}, {"spec", spec}}),
                                               .note = Json::object({{"version", std::to_string(seq)}})});
}

TEST_CASE("a shelf gives back what was put on it, however little it keeps at hand") {
  Shelf shelf(GENERATE(std::size_t{0}, std::size_t{8} << 10U, Shelf::default_bytes_at_hand));
  std::mt19937 random(1);
  std::vector<std::pair<Place, Fact>> held;
  for (std::uint64_t seq = 1; seq <= 1500; ++seq) {
    const std::size_t size = seq % 500 == 1 ? 100'000 : random() % 300;
    const Fact fact = observation(seq, fmt::format("source-{}", random() % 3), noise(random, size));
    held.emplace_back(shelf.put(fact), fact);
    const auto chosen = held.begin() + static_cast<std::ptrdiff_t>(random() % held.size());
    REQUIRE(*shelf.get(chosen->first) == *chosen->second);
    if (random() % 2 == 0) continue;
    shelf.remove(chosen->first);
    held.erase(chosen);
  }
  for (const auto& [place, fact] : held) {
    REQUIRE(*shelf.get(place) == *fact);
    shelf.remove(place);
  }
  CHECK(shelf.compressed_bytes() == 0);
  CHECK(shelf.get({}) == nullptr);
}

TEST_CASE("a shared fact stays until its last holder gives it up") {
  Shelf shelf(0);
  const Fact fact = observation(1, "things", "shared");
  const Place place = shelf.share(shelf.share(shelf.put(fact)));
  shelf.remove(place);
  shelf.remove(place);
  CHECK(shelf.put(observation(2, "things", "other")) != place);
  CHECK(*shelf.get(place) == *fact);
  shelf.remove(place);
  CHECK(shelf.put(observation(3, "things", "next")) == place);
}

TEST_CASE("facts that are alike are stored as little more than their names, even if the first was an odd one") {
  Shelf shelf(0);
  std::mt19937 random(1);
  shelf.put(observation(1, "things", "odd"));
  const Json usual = noise(random, 2000);
  std::uint64_t seq = 2;
  for (; seq < 100; ++seq) shelf.put(observation(seq, "things", usual));
  const std::size_t before = shelf.compressed_bytes();
  shelf.put(observation(seq, "things", usual));
  CHECK(shelf.compressed_bytes() - before < 100);
}

}  // namespace
}  // namespace reckon
