// The cleanup Job's script, run by sh on a folder that stands for the shared claim.
#include "actors/devworkspace/cleanup.hpp"
#include "tests/e2e/rig/files.hpp"
#include "tests/e2e/rig/process.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {
namespace {

// The claim lies two levels down, so that even a script that escapes it stays in the temporary folder.
class Volume {
 public:
  Volume() {
    for (const char* path : {"beside", "claim/other/projects", "claim/a", "claim/b"}) make(folder_ / "mount/" + path);
  }

  static void make(const std::string& path) { output_of({"mkdir", "-p", path}); }
  std::string root() const { return folder_ / "mount/claim/"; }
  std::string contents() const { return output_of({"sh", "-c", R"(find "$0" | sort)", folder_.path()}); }
  int clean(const std::string& id) const {
    return run({"sh", "-c", R"(cd "$0" && exec sh -c "$1")", root(), devworkspace::cleanup_script(root(), id)}).status;
  }

 private:
  Folder folder_;
};

}  // namespace

TEST_CASE("the cleanup script removes its workspace's folder and nothing else", "[script]") {
  const std::string id = GENERATE("workspace0a1b2c3d4e5f6071", "a b", "*", "?", "-rf", "it's", "a'; touch made; '",
                                  "`touch made`", "a\nb", "\\", "...");
  CAPTURE(id);
  const Volume volume;
  const std::string before = volume.contents();
  Volume::make(volume.root() + id + "/projects/.git");
  output_of({"ln", "-s", volume.root() + "other", volume.root() + id + "/link"});
  CHECK(volume.clean(id) == 0);
  CHECK(volume.contents() == before);
  CHECK(volume.clean(id) == 0);
}

TEST_CASE("the cleanup script fails for an id that names no folder of its own, and removes nothing", "[script]") {
  const std::string id = GENERATE("", ".", "..", "../beside", "other/projects", "a/", "$(touch made)");
  CAPTURE(id);
  const Volume volume;
  const std::string before = volume.contents();
  CHECK(volume.clean(id) != 0);
  CHECK(volume.contents() == before);
}

}  // namespace reckon::rig
