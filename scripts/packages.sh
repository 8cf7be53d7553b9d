# Packages and builds, for ./run, ./test and scripts/wheel to source.

# Debian 12's default Boost shares one precision between threads; later releases have a newer one.
boost=libboost-dev
if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then boost=libboost1.81-dev; fi

# shellcheck disable=SC2034 # the scripts that source this one use it
build_packages=(g++ cmake ninja-build pkg-config "$boost" libmpfr-dev libmpfi-dev libgmp-dev
  libeigen3-dev libhwy-dev libfmt-dev libcli11-dev nlohmann-json3-dev libzip-dev librapidcheck-dev)

list_requirements() {
  cat <<'LIST'
truestep needs a C++20 compiler with OpenMP, CMake 3.25, Ninja, pkg-config, and the development
files of Boost 1.81, MPFR, MPFI, GMP, Eigen 3.4, Highway 1.0.3, fmt 9, CLI11 2.1,
nlohmann-json 3.11, libzip and RapidCheck; or later versions.
LIST
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Makes a virtual environment, unless it already has these requirements.
python_environment() {
  local folder=$1 requirements=$2
  if cmp -s "$requirements" "$folder/installed.txt"; then return; fi
  python3 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet -r "$requirements"
  cp "$requirements" "$folder/installed.txt"
}

# conda_environment FOLDER PACKAGE...: unless it already has these.
conda_environment() {
  local folder=$1
  shift
  if grep -qsxF "$*" "$folder/requested.txt"; then return; fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge "$@"
  echo "$*" >"$folder/requested.txt"
}

# Prints the path of nvcc, and takes NVIDIA's wheels if there is none.
find_nvcc() {
  local nvcc
  if command -v nvcc; then return; fi
  python_environment build/nvcc tests/fast/nvcc-requirements.txt >&2 || return
  nvcc=$(echo "$PWD"/build/nvcc/lib/python*/site-packages/nvidia/cu13/bin/nvcc)
  ln -sfn lib "${nvcc%/bin/nvcc}/lib64" # where nvcc looks for its runtime
  echo "$nvcc"
}

# A compiler can take 1 GB on one file, so a small machine gets fewer jobs than cores.
build_jobs() {
  local cores gigabytes
  cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  gigabytes=$(awk '/^MemTotal/ {print int($2 / 1e6)}' /proc/meminfo 2>/dev/null || true)
  echo $((${gigabytes:-0} > 0 && gigabytes < cores ? gigabytes : cores))
}

# Whether a preset is configured, and the checkout has not moved since.
is_configured() {
  grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "build/$1/CMakeCache.txt" &&
    [[ -f build/$1/build.ninja ]]
}

# build_preset PRESET [BUILD OPTION...]
build_preset() {
  local preset=$1
  shift
  is_configured "$preset" || cmake --preset "$preset" --fresh --log-level=WARNING || return
  cmake --build --preset "$preset" -j "$(build_jobs)" "$@"
}

# Prints where apt gets Debian's own packages from, which is nothing on another system.
debian_mirror() {
  grep -qsx ID=debian /etc/os-release || return 0
  apt-get indextargets --no-release-info --format "\$(REPO_URI) \$(RELEASE) \$(COMPONENT)" |
    awk '$2 !~ /-/ && $3 == "main" && !found++ {print $1}'
}
