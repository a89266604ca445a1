#include "store/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "store/error.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

const char* const label_name = "/reckon.json";
const char* const verdict_name = "/DAMAGED";
const char* const synced_name = "/SYNCED";

Json parse_label(const std::string& text) {
  try {
    return parse_json(text);
  } catch (const JsonError&) {
    return {};
  }
}

// The file is never synced itself, so the complement tells a value from whatever a crash left there.
std::string encode_synced(Seq seq) { return keys::position(seq) + keys::position(Seq{~number(seq)}); }

}  // namespace

bool JournalFolder::is_marked() const { return path_exists(path_ + label_name); }

void JournalFolder::write_label(const std::string& cluster) const {
  replace_file(path_ + label_name, Json::object({{"format", journal_format}, {"cluster", cluster}}).dump() + "\n");
}

std::string JournalFolder::read_cluster() const {
  const Json label = parse_label(read_small_file(path_ + label_name).value_or(""));
  const std::int64_t format = label["format"].integer();
  if (format > journal_format) {
    throw StoreError(StoreError::Cause::newer,
                     fmt::format("the journal has format {}, which is newer than the format {} "
                                 "that this build of reckon reads",
                                 format, journal_format));
  }
  if (format < 1 || !label["cluster"].is_string()) throw StoreError::damage("reckon.json is missing or malformed");
  return label["cluster"].string();
}

void JournalFolder::condemn(const std::string& why) const {
  File(path_ + verdict_name, O_WRONLY | O_CREAT).overwrite(why);
}

void JournalFolder::refuse_if_condemned() const {
  const auto why = read_small_file(path_ + verdict_name);
  if (!why) return;
  // A full disk may have had room for the file but not for its text.
  throw why->empty() ? StoreError::damage("an earlier run found it so") : StoreError(StoreError::Cause::damaged, *why);
}

Seq JournalFolder::read_synced() const {
  const std::string bytes = read_small_file(path_ + synced_name).value_or("");
  const Seq seq = keys::read_position(bytes);
  return bytes == encode_synced(seq) ? seq : Seq::none;
}

File JournalFolder::open_synced() const { return {path_ + synced_name, O_WRONLY | O_CREAT}; }

void JournalFolder::write_synced(const File& file, Seq seq) { file.overwrite(encode_synced(seq)); }

}  // namespace reckon
