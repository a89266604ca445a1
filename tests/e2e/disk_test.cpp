// The disk under the journal fails.
#include "tests/e2e/rig/small_disk.hpp"
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

// Of the journal's files with that ending.
std::string largest_file(const Operator& reckon, std::string_view ending) {
  const std::string folder = reckon.data_dir() + "/journal/";
  const std::string by_size = output_of({"ls", "-S", folder});
  for (const std::string_view name : whole_lines(by_size)) {
    if (name.ends_with(ending)) return folder + std::string(name);
  }
  throw RigError(fmt::format("the journal has no {} file", ending));
}

// The journal's files may hold some room of their own.
void run_out_of_room(const SmallDisk& disk, Sandbox& box, const Operator& reckon) {
  int edits = 0;
  eventually("the journal has no room", [&] {
    disk.fill();
    const Json label = Json().with_path("metadata.labels.edit", std::to_string(++edits));
    box.client.patch({"Namespace", "", box.ns}, label);
    return !reckon.ready();
  });
}

}  // namespace

TEST_CASE("a full disk stops all effects and says so, until there is room again", "[disk]") {
  const SmallDisk disk;
  if (!disk.refusal().empty()) {
    WARN("skipped: " << disk.refusal());
    return;
  }
  Sandbox box;
  Operator reckon(box.plane, {.data_dir = disk / "data"});
  add_workspaces(box, 2);
  settle(box, reckon, 2);

  run_out_of_room(disk, box, reckon);
  await_log(reckon, "the journal cannot be written, so nothing is changed in the cluster");
  CHECK_THAT(reckon.log(), Contains("No space left on device"));
  const ControlPlane::Mark mark = box.plane.mark();
  set_image(box, "w0", "two");
  box.client.create(box.workspace("late"));
  box.client.remove(box.key("Workspace", "w1"));
  const auto holds_still = [&] { return box.plane.writes(mark).empty() && !reckon.ready(); };
  consistently("nothing is written", holds_still, 3s);
  CHECK(metric(reckon, "reckon_journal_writable") == 0);

  disk.make_room();
  reckon.await_ready();
  await_running(box, "w0", image_two);
  settle(box, reckon, 2);
  check_one_child_each(box);
  check_replays(reckon);
  reckon.kill();
  reckon.start();
  CHECK_THAT(reckon.log(), !Contains("set aside"));
}

TEST_CASE("a leader whose disk is full gives way to the standby, and stands again later", "[disk]") {
  const SmallDisk disk;
  if (!disk.refusal().empty()) {
    WARN("skipped: " << disk.refusal());
    return;
  }
  Sandbox box;
  const Arguments flags = lease_flags(box, "1h", "30m", "2s");
  Operator first(box.plane, {.flags = flags, .data_dir = disk / "data"});
  add_workspaces(box, 1);
  settle(box, first, 1);
  Operator second(box.plane, {.flags = flags});

  run_out_of_room(disk, box, first);
  set_image(box, "w0", "two");
  await_running(box, "w0", image_two);

  disk.make_room();
  first.await_ready();
  second.stop();
  set_image(box, "w0", "one");
  await_running(box, "w0", image_one);
  check_replays(first);
}

TEST_CASE("a truncated or bit-flipped journal is set aside, and reckon carries on", "[disk]") {
  Sandbox box;
  Operator reckon(box.plane);
  add_workspaces(box, 2);
  settle(box, reckon, 2);

  int round = 0;
  for (const char* ending : {".log", ".sst"}) {
    for (const bool truncate : {true, false}) {
      CAPTURE(ending, truncate);
      if (ending == std::string_view(".sst")) {  // A start moves the log into tables.
        reckon.kill();
        reckon.start();
      }
      reckon.kill();
      const std::string path = largest_file(reckon, ending);
      std::string bytes = read_file(path);
      const std::size_t early = bytes.size() / 4;
      bytes[early] = static_cast<char>(bytes[early] ^ 1);
      if (truncate) bytes.resize(early);
      write_file(path, bytes);
      CHECK(reckon.replay().status == 2);

      const ControlPlane::Mark mark = box.plane.mark();
      reckon.start();
      const std::string aside = fmt::format("{}/set-aside-{}", reckon.data_dir(), ++round);
      REQUIRE_THAT(reckon.log(), Contains("the old journal was set aside") && Contains(aside));
      CHECK((read_file(aside + path.substr(path.rfind('/'))) == bytes));
      reckon.await_rest(500ms);
      check_no_writes(box.plane, mark);

      set_image(box, "w0", truncate ? "two" : "one");
      await_running(box, "w0", truncate ? image_two : image_one);
      settle(box, reckon, 2);
      check_replays(reckon);
    }
  }
}

}  // namespace reckon::rig
