// Writes the viewer's story into a data directory, for the browser's tests. With --empty, a journal with no records.
#include "tests/adapters/http/viewer/story.hpp"

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const bool empty = argc > 2 && std::string_view(argv[2]) == "--empty";
  reckon::viewer::write_journal(argv[1], empty ? std::vector<reckon::Fact>() : reckon::viewer::story());
  return 0;
}
