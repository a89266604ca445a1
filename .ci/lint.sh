# shellcheck shell=bash
# The part of ./dev that lints. It runs in the project's root, after build/ has been configured.

# The project's files that match any of the patterns, committed or not.
project_files() {
  git ls-files --cached --others --exclude-standard --deduplicate -- "$@" | while read -r file; do
    if [[ -f $file ]]; then echo "$file"; fi
  done
}

check_caf_includes() {
  if grep -HnE '^\s*#\s*include\s*[<"]caf/' "$@" | grep -v '^actors/runtime/'; then
    echo "CAF may be included only in actors/runtime/." >&2
    return 1
  fi
}

# Prints "DIGEST FILE" for each translation unit that is, or includes, one of the given files. The digest covers all
# that clang-tidy's verdict depends on, but not where the checkout is.
tidy_units() {
  local tool rules command file words
  local -A flags wanted
  tool=$({ clang-tidy-22 --version | grep -i version && cat .clang-tidy; } | sha256sum)
  while read -r file; do wanted[$file]=1; done < <(realpath "$@")
  while IFS=$'\t' read -r file command; do
    flags[$file]=${command//"$PWD"/}
  done < <(jq --raw-output '.[] | .file + "\t" + .command' build/compile_commands.json)

  # A unit that does not preprocess has no rule, and gets a digest that is never kept.
  rules=$(clang-scan-deps-22 --compilation-database build/compile_commands.json -j "${jobs:?}" 2>/dev/null || true)
  # shellcheck disable=SC2162 # The backslashes are make's: they join lines and escape spaces.
  while read -a words; do
    file=${words[1]:-}
    [[ -n $file && -v flags[$file] ]] || continue
    command=${flags[$file]}
    unset 'flags[$file]'
    realpath "${words[@]:1}" | grep -xF -f <(printf '%s\n' "${!wanted[@]}") >/dev/null || continue
    echo "$({ echo "$tool $command" && cat "${words[@]:1}"; } | b2sum --length 160 | cut -d ' ' -f 1) $file"
  done <<<"$rules"
  for file in "${!flags[@]}"; do echo "unknown $file"; done
}

# Takes the cache's folder and a line of tidy_units. Only a clean verdict is remembered.
tidy_unit() {
  local digest=${2%% *} file=${2#* } findings
  [[ ! -e $1/$digest ]] || return 0
  if findings=$(clang-tidy-22 -p build --quiet "$file" 2>&1); then
    echo "clang-tidy: ${file#"$PWD"/}"
    [[ $digest == unknown ]] || touch "$1/$digest"
  else
    grep -v 'warnings generated' <<<"$findings" | sed -E 's|/build/layers/[^/]+/|/|'
    return 1
  fi
}

check_tidy() {
  mkdir -p "${cache:?}/tidy"
  export -f tidy_unit
  tidy_units "$@" | xargs -r -d '\n' -n 1 -P "$jobs" bash -c 'tidy_unit "$@"' tidy_unit "$cache/tidy"
}

# Takes the folder that the files are named from, and the files; with none it checks all. Runs every check.
lint() {
  local from=$1 file files=() sources=() scripts=() page=() failed=()
  shift
  for file in "$@"; do
    [[ $file == /* ]] || file=$from/$file
    [[ -f $file ]] || fail "there is no file $file"
    files+=("$(realpath --relative-to . "$file")")
  done
  (($# > 0)) || mapfile -t files < <(project_files '*')
  ((${#files[@]} > 0)) || fail "git lists no files here; name those to check"
  for file in "${files[@]}"; do
    case $file in
      *.cpp | *.hpp) sources+=("$file") ;;
      *.sh | dev | .ci/run) scripts+=("$file") ;;
      adapters/http/viewer/page/*) page+=("$file") ;;
    esac
  done

  if ((${#scripts[@]} > 0)); then
    shellcheck --external-sources "${scripts[@]}" || failed+=(shellcheck)
  fi
  if ((${#page[@]} > 0)); then
    tsc --project adapters/http/viewer/page || failed+=(tsc)
  fi
  if ((${#sources[@]} > 0)); then
    clang-format-14 --dry-run --Werror "${sources[@]}" || failed+=("clang-format (run ./dev format)")
    check_caf_includes "${sources[@]}" || failed+=("CAF includes")
    check_tidy "${sources[@]}" || failed+=(clang-tidy)
  fi
  ((${#failed[@]} == 0)) || fail "lint failed: ${failed[*]}"
  echo "Lint found nothing in ${#sources[@]} C++ files, ${#scripts[@]} scripts and ${#page[@]} files of the viewer's page."
}
