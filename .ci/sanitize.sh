# shellcheck shell=bash
# The part of ./dev that runs sanitizers and fuzzers, through CMakePresets.json. It runs in the project's root.

# Takes a preset, and any targets to build instead of the preset's own.
build_preset() {
  local preset=$1
  shift
  install_packages "${build_packages[@]:?}" "${sanitizer_packages[@]:?}"
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "${jobs:?}" ${1:+--target} "$@"
}

sanitize() {
  local preset
  (($# > 0)) || set -- asan tsan
  for preset in "$@"; do
    [[ $preset == asan || $preset == tsan ]] || fail "sanitize takes asan or tsan, not '$preset'"
  done
  for preset in "$@"; do
    [[ $preset == tsan ]] || install_control_plane
    build_preset "$preset"
    ctest --preset "$preset" --parallel "$jobs"
  done
}

# Takes the seconds and a target. Its corpus, log and findings stay in build/fuzz/runs/TARGET.
fuzz_target() {
  local folder=build/fuzz/runs/$2 dictionary=tests/fuzz/dictionaries/$2.dict
  local flags=("-max_total_time=$1" -max_len=8192 -timeout=120 -print_final_stats=1 "-artifact_prefix=$folder/")
  [[ ! -f $dictionary ]] || flags+=("-dict=$dictionary")
  mkdir -p "$folder/corpus"
  if UBSAN_OPTIONS=print_stacktrace=1 "build/fuzz/tests/fuzz/fuzz_$2" "${flags[@]}" "$folder/corpus" \
    "tests/fuzz/seeds/$2" >"$folder/log" 2>&1; then
    echo "$2: no finding in $(awk '/number_of_executed_units/ { print $2 }' "$folder/log") inputs"
  else
    grep -av '^#[0-9]' "$folder/log" | tail -n 80
    echo "$2: a finding; all of the output is in $folder/log"
    return 1
  fi
}

fuzz() {
  local seconds=60 targets=() known=(tests/fuzz/seeds/*)
  known=("${known[@]##*/}")
  while (($# > 0)); do
    if [[ $1 == --seconds ]]; then
      [[ ${2:-} =~ ^[1-9][0-9]{0,8}$ ]] || fail "--seconds takes a whole number above zero"
      seconds=$2
      shift
    else
      printf '%s\n' "${known[@]}" | grep -xF -- "$1" >/dev/null || fail "there is no fuzz target '$1'; choose from: ${known[*]}"
      targets+=("$1")
    fi
    shift
  done
  ((${#targets[@]} > 0)) || targets=("${known[@]}")
  build_preset fuzz "${targets[@]/#/fuzz_}"
  export -f fuzz_target
  printf '%s\n' "${targets[@]}" | sort -u | xargs -n 1 -P "$jobs" bash -c 'fuzz_target "$@"' fuzz_target "$seconds" ||
    fail "fuzzing found something"
}
