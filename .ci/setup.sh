# shellcheck shell=bash
# The part of ./dev that installs things. Each function returns at once when there is nothing to do.

# shellcheck disable=SC2034 # ./dev reads it.
build_packages=(
  g++ cmake ninja-build pkg-config ccache mold ca-certificates openssl
  libcaf-dev libcli11-dev libcpp-httplib-dev libcurl4-openssl-dev libfmt-dev librocksdb-dev libsimdjson-dev
  libre2-dev libspdlog-dev libssl-dev libwslay-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev prometheus-cpp-dev
  liblz4-dev libnghttp2-dev libboost1.81-dev libunistring-dev libyaml-dev libzstd-dev catch2 librapidcheck-dev
)
# shellcheck disable=SC2034 # ./dev reads it.
lint_packages=(clang-format-14 clang-tidy-22 clang-tools-22 git jq node-typescript shellcheck)
# shellcheck disable=SC2034 # .ci/sanitize.sh reads it.
sanitizer_packages=(clang-14 libclang-rt-14-dev llvm-14)

kubernetes_version=1.34.3
kubernetes_programs=(kube-apiserver kube-controller-manager kubectl)
# tests/e2e/rig/process.cpp looks for programs in the same places.
control_plane=${cache:?}/control-plane
search_path=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$control_plane/bin:$PATH

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || fail "there is no sudo; run this as root: $*"
    sudo "$@"
  fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian, so these packages are taken to be installed: $*" >&2
    return
  fi
  local installed package missing=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

have_programs() {
  local program
  for program in "$@"; do
    PATH=$search_path command -v "$program" >/dev/null || return 1
  done
}

install_browser_tests() {
  [[ -n ${CHROMIUM:-} ]] || have_programs chromium || install_packages chromium
  have_programs node || install_packages nodejs
  # npm writes the first file last, so an interrupted run starts again.
  [[ ! tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]] || return 0
  have_programs npm || install_packages npm
  npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund --loglevel error
}

# Installing the package would start a system service, so only its program is unpacked.
fetch_etcd() {
  echo "Unpacking Debian's etcd-server into $control_plane"
  as_root apt-get update -qq
  (cd "$1" && apt-get download -qq etcd-server && dpkg-deb --extract etcd-server_*.deb etcd)
  mv "$1/etcd/usr/bin/etcd" "$control_plane/bin/"
}

fetch_kubernetes_from_conda() {
  echo "Installing Kubernetes $kubernetes_version from conda-forge into $control_plane"
  local program prefix=$control_plane/conda-$kubernetes_version
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version" || return
  for program in "${kubernetes_programs[@]}"; do
    ln -sf "$prefix/bin/$program" "$control_plane/bin/"
  done
}

fetch_kubernetes_release() {
  install_packages ca-certificates curl
  local program architecture release
  architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  release=${KUBERNETES_RELEASES:-https://dl.k8s.io/release}/v$kubernetes_version/bin/linux/$architecture
  for program in "${kubernetes_programs[@]}"; do
    echo "Downloading $release/$program"
    curl --fail --silent --show-error --location --output-dir "$1" --remote-name-all \
      "$release/$program" "$release/$program.sha256" ||
      fail "cannot download $program; set KUBEBUILDER_ASSETS to a folder that holds ${kubernetes_programs[*]}"
    echo "$(<"$1/$program.sha256")  $1/$program" | sha256sum --check --status ||
      fail "the download of $program does not match its checksum"
    chmod +x "$1/$program"
    mv "$1/$program" "$control_plane/bin/"
  done
}

install_control_plane() {
  have_programs etcd "${kubernetes_programs[@]}" && return
  # A program reaches bin/ only when it is whole, so an interrupted run leaves nothing to mistrust.
  local downloads=$control_plane/downloads
  rm -rf "$downloads"
  mkdir -p "$downloads" "$control_plane/bin"
  have_programs etcd || fetch_etcd "$downloads"
  if ! have_programs "${kubernetes_programs[@]}"; then
    { command -v micromamba >/dev/null && fetch_kubernetes_from_conda; } || fetch_kubernetes_release "$downloads"
  fi
  rm -rf "$downloads"
}
