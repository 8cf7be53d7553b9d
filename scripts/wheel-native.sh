# For scripts/wheel to source: the wheel that Debian's compiler and libraries give.

build_native() {
  local tools library original package
  install_packages "${build_packages[@]}" python3-venv python3-dev
  tools=$PWD/build/wheel-tools-$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
  python_environment "$tools" scripts/wheel-requirements.txt
  PATH=$tools/bin:$PATH
  export CXX=${CXX-c++} # as CMake names it elsewhere, so that ccache shares the objects
  python -m pip wheel --no-deps --no-build-isolation --wheel-dir "$work/plain" .
  bundle_libraries "$work"/plain/*.whl "$("$CXX" -print-file-name=libgomp.so.1)"

  # The packages of the bundled libraries, and of those that are compiled in.
  local licensed=("$boost" libeigen3-dev libcli11-dev nlohmann-json3-dev librapidcheck-dev)
  for library in "$contents"/truestep.libs/*; do
    original=$(basename "$library" | sed -E 's/-[0-9a-f]{8}\././')
    licensed+=("$(dpkg-query --search "*/$("$CXX" -print-multiarch)/$original" | cut -d: -f1)")
  done
  for package in "${licensed[@]}"; do
    cp -L "/usr/share/doc/$package/copyright" "$licences/$package"
  done
  dpkg-query --show --showformat='${Package}: apt-get source ${source:Package}=${source:Version}\n' \
    "${licensed[@]}" >"$licences/SOURCES"
}
