#include "store/capture_reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>

#include "store/capture_archive.hpp"
#include "store/files.hpp"

namespace reckon {
namespace {

using Cause = StoreError::Cause;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";
constexpr std::string_view skippable_magic = "\x50\x2A\x4D\x18";  // What pzstd begins with.
constexpr std::string_view blanks = " \t\r";
constexpr std::size_t read_bytes = 128 << 10;

bool is_json(std::string_view text) {
  try {
    return parse_json(text, Json::object()).is_object();
  } catch (const JsonError&) {
    return false;
  }
}

// From a capture's text, in pieces of any size, to its records.
class Parser {
 public:
  Parser(std::string name, const capture::Limits& limits) : name_(std::move(name)), limits_(limits) {}

  void feed(std::string_view text) {
    text_bytes_ += text.size();
    if (text_bytes_ > limits_.text_bytes)
      refuse(fmt::format("the capture has more than the limit of {} bytes of text", limits_.text_bytes));
    while (!text.empty()) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      line_ += text.substr(0, end);
      if (!header_) require_object();
      if (line_.size() > limits_.line_bytes)
        refuse(fmt::format("it is longer than the limit of {} bytes", limits_.line_bytes));
      if (end == text.size()) return;
      take_line();
      text.remove_prefix(end + 1);
    }
  }

  std::unique_ptr<Archive> finish() && {
    // No beginning of a line is JSON, so this one lacks at most its newline.
    if (ended_ || is_json(content())) take_line();
    if (!header_) {
      throw StoreError(Cause::damaged, fmt::format("{} is empty, or was cut short before its first line ends", name_));
    }
    archive_->close(header_, ended_ ? "" : describe_cut());
    return std::move(archive_);
  }

  std::uint64_t text_bytes() const { return text_bytes_; }

  [[noreturn]] void refuse(std::string_view why, Cause cause = Cause::damaged) const {
    throw StoreError(cause, fmt::format("{}, line {}: {}", name_, line_number_, why));
  }

 private:
  [[noreturn]] void refuse_as_foreign() const {
    refuse("this is neither a data directory nor a capture, which begins with a header that `reckon export` writes",
           Cause::foreign);
  }

  std::string_view content() const {
    std::string_view text = line_;
    if (line_number_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
  }

  // Any other file is refused by its first bytes.
  void require_object() const {
    if (line_.starts_with("\xFF\xFE") || line_.starts_with("\xFE\xFF"))
      refuse("the text is UTF-16, as Windows PowerShell's > makes it; convert it to UTF-8", Cause::foreign);
    if (!byte_order_mark.starts_with(line_) && !content().empty() && !content().starts_with('{')) refuse_as_foreign();
  }

  void take_line() {
    if (const std::string_view text = content(); !text.empty()) {
      take(text);
      last_whole_line_ = line_number_;
    } else if (blank_bytes_ += line_.size() + 1; blank_bytes_ > limits_.line_bytes) {
      refuse(fmt::format("the blank lines exceed the limit of {} bytes", limits_.line_bytes));
    }
    line_.clear();
    ++line_number_;
  }

  void take(std::string_view text) {
    if (ended_) refuse("there is more after the capture's last line");
    // The version comes first, since a later format may be sealed in another way.
    if (!header_) take_header(text);
    if (!chain_.accept(text))
      refuse("the checksum does not match: this line was edited or damaged, or lines were moved, added or removed");
    if (last_whole_line_ == 0) return;
    try {
      take_entry(parse_json(text));
    } catch (const JsonError& error) {
      refuse(error.what());
    }
  }

  void take_header(std::string_view text) {
    const Json header = is_json(text) ? parse_json(text) : Json();
    if (header["format"].str() != capture::format_name) refuse_as_foreign();
    if (const std::int64_t version = header["version"].integer(); version > capture::format) {
      refuse(fmt::format("the capture has format {}, which is newer than the format {} that this build of reckon reads",
                         version, capture::format),
             Cause::newer);
    }
    if (header["version"] != capture::format) refuse("the header has no valid version");
    header_ = header.with("sum", {});
  }

  void take_entry(const Json& line) {
    if (line["end"]) {
      ended_ = true;
      if (line["records"] == archive_->summary().size) return;
      refuse(fmt::format("its count is not the {} records that came before it", archive_->summary().size));
    }
    const Record record = capture::record_in(line);
    if (!archive_->add(record, !line["seen"].boolean()))
      refuse(fmt::format("record {} is out of order, or comes twice", number(record.seq)));
  }

  std::string describe_cut() const {
    const std::string cut = fmt::format("{} was cut short after line {}", name_, last_whole_line_);
    const Fact last = archive_->get(archive_->summary().last);
    if (!last) return cut + ", before its first record";
    return fmt::format("{}: it ends with record {}, of {}", cut, number(last->seq), format_time(last->time, 3));
  }

  std::string name_;
  capture::Limits limits_;
  std::unique_ptr<CaptureArchive> archive_ = std::make_unique<CaptureArchive>();
  capture::Chain chain_;
  Json header_;
  std::string line_;
  std::uint64_t line_number_ = 1;
  std::uint64_t last_whole_line_ = 0;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t blank_bytes_ = 0;
  bool ended_ = false;
};

void decompress(std::string_view piece, const ByteSource& more, const capture::Limits& limits, Parser& parser) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(ZSTD_DStreamOutSize(), '\0');
  for (std::uint64_t earlier_bytes = 0; !piece.empty(); earlier_bytes += piece.size(), piece = more()) {
    ZSTD_inBuffer input{piece.data(), piece.size(), 0};
    for (bool is_full = false; input.pos < input.size || is_full;) {
      ZSTD_outBuffer output{text.data(), text.size(), 0};
      const std::size_t result = ZSTD_decompressStream(context.get(), &output, &input);
      if (ZSTD_isError(result) != 0)
        parser.refuse(fmt::format("the zstd data is damaged here or further on: {}", ZSTD_getErrorName(result)));
      parser.feed({text.data(), output.pos});
      if (parser.text_bytes() > limits.free_text_bytes + (earlier_bytes + input.pos) * limits.expansion) {
        parser.refuse(fmt::format("it expands more than {} times; if you trust it, unpack it with `zstd -d` first",
                                  limits.expansion));
      }
      is_full = output.pos == output.size;
    }
  }
}

}  // namespace

std::unique_ptr<Archive> read_capture(const std::string& name, const ByteSource& bytes, const capture::Limits& limits) {
  std::string head;
  bool has_more = true;
  while (has_more && head.size() < zstd_magic.size()) {
    const std::string_view piece = bytes();
    head += piece;
    has_more = !piece.empty();
  }
  const ByteSource rest = [&] { return has_more ? bytes() : std::string_view(); };
  Parser parser(name, limits);
  if (const std::string magic = head.substr(0, zstd_magic.size());
      zstd_magic.starts_with(magic) || magic == skippable_magic) {
    decompress(head, rest, limits, parser);
  } else {
    for (std::string_view piece = head; !piece.empty(); piece = rest()) parser.feed(piece);
  }
  return std::move(parser).finish();
}

std::unique_ptr<Archive> read_capture_file(const std::string& path, const JournalReader::OnProgress& progress) {
  const bool is_input = path == "-";
  const std::string name = is_input ? "standard input" : path;
  if (is_input && ::isatty(STDIN_FILENO) != 0)
    throw StoreError(Cause::system, "standard input is a terminal; pipe a capture into it, or name a file");
  const File file = is_input ? File::duplicate(STDIN_FILENO, name) : File(path, O_RDONLY);
  const std::uint64_t total = file.size();
  std::uint64_t done = 0;
  std::string buffer(read_bytes, '\0');
  return read_capture(name, [&] {
    const std::string_view piece = file.read(buffer);
    if (progress) progress(done += piece.size(), total);
    return piece;
  });
}

}  // namespace reckon
