# For scripts/wheel to source: one wheel for every CPython from 3.11, from conda-forge's compilers.
# macOS has Bash 3.2 and no GNU tools.

portable=$PWD/build/portable
toolchain=$portable/toolchain
architecture=$(uname -m | sed s/x86_64/64/) # as conda names it
header_packages=(libboost-headers=1.84 eigen=3.4 cli11=2.3 nlohmann_json=3.11)

# conda-forge's C++ libraries need a newer libstdc++ than old systems have, and its libzip brings
# OpenSSL. So Debian 12's versions are compiled in. Its RapidCheck is a static library already.
build_static_libraries() {
  local folder=$portable/sources keys=/usr/share/keyrings/debian-archive-keyring.gpg
  if [[ -s $toolchain/debian/licences/SOURCES ]]; then return; fi
  install_packages dpkg-dev debian-archive-keyring
  rm -rf "$folder" && mkdir -p "$folder/lists/partial" "$folder/cache"
  printf '%s\n' {deb,deb-src}" [signed-by=$keys] $(debian_mirror) bookworm main" >"$folder/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts=-
    -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder/cache"
    -o Dir::State::status=/dev/null)
  (cd "$folder" && "${apt[@]}" update && "${apt[@]}" source fmtlib highway libzip &&
    "${apt[@]}" download librapidcheck-dev)
  dpkg -x "$folder"/librapidcheck-dev_*.deb "$toolchain/debian"
  mkdir -p "$toolchain/debian/licences"
  cp "$toolchain/debian/usr/share/doc/librapidcheck-dev/copyright" "$toolchain/debian/licences/rapidcheck"
  static_library fmtlib -DFMT_{DOC,TEST}=OFF
  static_library highway -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  static_library libzip -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,LZMA}=OFF \
    -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF
  sed -i '/^Libs:/s/$/ -lbz2 -lz/' "$toolchain/lib/pkgconfig/libzip.pc" # as a static library needs
  {
    dpkg-deb --showformat="\${source:Package}_\${source:Version}\n" --show "$folder"/*.deb
    basename -s .dsc "$folder"/*.dsc
  } | sed -E 's/(.*)_(.*)/\1: apt-get source \1=\2/' >"$toolchain/debian/licences/SOURCES"
}

# static_library SOURCE-PACKAGE [CMAKE OPTION...]
static_library() {
  local build=$portable/sources/build/$1
  cmake -G Ninja -S "$portable/sources/$1"-*/ -B "$build" --log-level=WARNING -Wno-deprecated \
    -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_INSTALL_PREFIX="$toolchain" -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
  cmake --build "$build"
  cmake --install "$build" >/dev/null
  cp "$portable/sources/$1"-*/debian/copyright "$toolchain/debian/licences/$1"
}

set_up_toolchain() {
  local packages=("${header_packages[@]}" libboost-devel mpfi mpfr gmp cmake=3 ninja pkg-config ccache)
  export PATH=$toolchain/bin:$PATH CMAKE_PREFIX_PATH=$toolchain TRUESTEP_CUDA=OFF
  export PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR-$PWD/build/ccache} CCACHE_BASEDIR=$PWD
  if [[ $OSTYPE == darwin* ]]; then
    # The system's libc++ may have no from_chars for doubles, so conda-forge's is bundled.
    conda_environment "$toolchain" "${packages[@]}" clangxx=20 llvm-openmp rapidcheck fmt=10 \
      libhwy=1.1 libzip
    export CC=$toolchain/bin/clang CXX=$toolchain/bin/clang++ MACOSX_DEPLOYMENT_TARGET=13.0
    export CFLAGS="" CXXFLAGS="-D_LIBCPP_DISABLE_AVAILABILITY -include cstdio" # nanobind omits it
    export LDFLAGS="-L$toolchain/lib -Wl,-rpath,$toolchain/lib -Wl,-headerpad_max_install_names"
    SDKROOT=$(xcrun --show-sdk-path)
    export SDKROOT
  else
    conda_environment "$toolchain" "${packages[@]}" gxx=12.4 zlib bzip2 \
      "sysroot_linux-$architecture=2.17"
    export CC=$toolchain/bin/gcc CXX=$toolchain/bin/g++ CFLAGS="" CXXFLAGS=""
    export LDFLAGS="-s -static-libstdc++ -L$toolchain/lib -Wl,-rpath,$toolchain/lib"
    build_static_libraries
    rapidcheck_DIR=$(echo "$toolchain"/debian/usr/lib/*/cmake/rapidcheck)
    export rapidcheck_DIR
  fi
}

# build_for_python VERSION [PIP OPTION...]: leaves the files in $work/VERSION, and the tools on PATH.
build_for_python() {
  local python=$portable/python-$1
  conda_environment "$python" "python=$1" pip
  PATH=$python/bin:$PATH python_environment "$python-tools" scripts/wheel-requirements.txt
  PATH=$python-tools/bin:$PATH
  python -m pip wheel --no-deps --no-build-isolation --wheel-dir "$work/plain-$1" \
    -C build-dir="build/portable-$1" "${@:2}" .
  unpack "$work/plain-$1"/*.whl "$work/$1"
}

# nanobind has the stable ABI from Python 3.12; for 3.11 it would need another package, and the
# system's libstdc++. So the wheel holds each extension twice. Python 3.11 takes the one that is named
# for it, and later versions see only the other.
build_portable() {
  local joined
  set_up_toolchain
  build_for_python 3.11
  build_for_python 3.12 -C wheel.py-api=cp312
  cp "$work"/3.11/_truestep/*.so "$work/3.12/_truestep"
  mkdir "$work/joined"
  wheel pack --dest-dir "$work/joined" "$work/3.12"
  joined=$work/joined/$(wheel tags --remove --python-tag cp311 "$work"/joined/*.whl)

  local compiled_in=("${header_packages[@]%=*}")
  if [[ $OSTYPE == darwin* ]]; then
    DYLD_FALLBACK_LIBRARY_PATH=$toolchain/lib delocate-wheel --wheel-dir "$work/repaired" "$joined"
    unpack "$work"/repaired/*.whl "$contents"
  else
    LD_LIBRARY_PATH=$toolchain/lib bundle_libraries "$joined" "$toolchain/lib/libgomp.so.1" \
      --plat "manylinux_2_17_$(uname -m)" --only-plat
    compiled_in+=("gcc_impl_linux-$architecture") # for libstdc++
    cp "$toolchain"/debian/licences/* "$licences"
  fi
  python scripts/wheel_licences.py "$toolchain" "$contents" "$licences" "${compiled_in[@]}"
  python -m pip install --quiet abi3audit==0.0.26
  abi3audit --strict --assume-minimum-abi3 3.12 "$contents"/_truestep/*.abi3.so
}
