// Paths with slashes, as text: no file is looked at.
#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

Value cleaned(std::string_view path) {
  const bool absolute = path.starts_with('/');
  std::vector<std::string_view> kept;
  for (const std::string_view part : split(path, "/")) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!part.empty() && part != "." && !(part == ".." && absolute)) {
      kept.push_back(part);
    }
  }
  if (kept.empty()) return Value(absolute ? "/" : ".");
  std::string output;
  for (const std::string_view part : kept) output.append(absolute || !output.empty() ? "/" : "").append(part);
  return Value(std::move(output));
}

Value base(Arguments arguments) {
  std::string_view path = arguments[0].string();
  if (path.empty()) return Value(".");
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return text_value(path.empty() ? "/" : path.substr(path.rfind('/') + 1));
}

Value extension(Arguments arguments) {
  const std::string& path = arguments[0].string();
  const std::size_t mark = path.find_last_of("./");
  return Value(mark != npos && path[mark] == '.' ? path.substr(mark) : "");
}

}  // namespace

void add_paths(Table& table) {
  table.add("base osBase", {string_type}, base);
  table.add("dir osDir", {string_type},
            [](Arguments a) { return cleaned(a[0].string().substr(0, a[0].string().rfind('/') + 1)); });
  table.add("clean osClean", {string_type}, [](Arguments a) { return cleaned(a[0].string()); });
  table.add("ext osExt", {string_type}, extension);
  table.add("isAbs osIsAbs", {string_type}, [](Arguments a) { return Value(a[0].string().starts_with('/')); });
}

}  // namespace reckon::tmpl::sprig
