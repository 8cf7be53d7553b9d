# The stages of ./test, to be sourced in the root of the checkout. They run side by side, so whatever
# two of them share is made beforehand, by set_up_tests and build_for_stages.

venv=$PWD/build/venv
package_path=$PWD/python:$PWD/build/dev/python # for the processes that tests start
export OMP_WAIT_POLICY=passive # tests run side by side, and spinning threads would starve them
export PYTHONDONTWRITEBYTECODE=1

need() {
  if has_apt; then install_packages "$@"; else echo "This needs the equivalents of: $*"; fi
}

declare -A stage_packages=(
  [proofs]="coq libcoq-flocq make"
  [lint]="clang-format clang-tidy libclang-dev llvm-dev libomp-dev shellcheck"
  [more_lint]="clang-tidy libclang-dev llvm-dev libomp-dev"
  [manual]="doxygen"
  [browser]="chromium chromium-driver"
  [compilers]="gcc clang"
  [fuzz]="clang libclang-rt-dev libomp-dev"
  [arm]="g++-aarch64-linux-gnu qemu-user"
  [more_arm]="g++-aarch64-linux-gnu qemu-user"
  [mutants]="coq libcoq-flocq make"
  [more_mutants]="coq libcoq-flocq make"
  [frameworks]="dataset-fashion-mnist"
  [bulk]="dataset-fashion-mnist"
  [kit]="debootstrap"
)

# Work that keeps only one core busy runs beside other work, and shows its output when it is done.
declare -A background=()
in_background() {
  local name=$1
  shift
  trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT
  "$@" >"build/$name.log" 2>&1 &
  background[$name]=$!
}

finish_background() {
  local code=0
  wait "${background[$1]}" || code=$?
  cat "build/$1.log"
  return "$code"
}

# set_up_tests STAGE...
set_up_tests() {
  local stage more packages=("${build_packages[@]}" libgtest-dev libgmock-dev python3-venv
    python3-dev ca-certificates git ccache)
  for stage in "$@"; do
    read -ra more <<<"${stage_packages[$stage]-}"
    packages+=("${more[@]}")
  done
  need "${packages[@]}"
  python_environment "$venv" tests/requirements.txt
  if command -v ccache >/dev/null; then # the stages build the same files in several folders
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$PWD/build/ccache CCACHE_BASEDIR=$PWD
    export CMAKE_CUDA_COMPILER_LAUNCHER=ccache CCACHE_IGNOREOPTIONS='-Werror* -Xptxas=--warn*'
  fi
}

# Configures the dev build with nvcc, from NVIDIA's wheels if need be.
require_nvcc() {
  local nvcc
  if is_configured dev && grep -q '^CMAKE_CUDA_COMPILER:.*/nvcc$' build/dev/CMakeCache.txt; then
    return
  fi
  nvcc=$(find_nvcc)
  cmake --preset dev --fresh --log-level=WARNING -DCMAKE_CUDA_COMPILER="$nvcc"
}

# build_for_stages STAGE...
build_for_stages() {
  if [[ $* =~ cuda|install|mutants|bulk ]]; then require_nvcc; fi
  if [[ " $* " =~ \ (proofs|mutants|more_mutants)\  ]]; then
    build_preset dev --target trace
    in_background coq env JOBS="$(build_jobs)" \
      proofs-notes/build-proofs build/dev/proofs-notes/traced build/proofs
    build_preset dev
    finish_background coq
  elif [[ ! $* =~ ^(sanitize|more_sanitize|kit|manual|fresh)$ ]]; then
    build_preset dev
  fi
}

# Elsewhere nvcc is optional.
stage_cuda() {
  ls build/dev/fast/libtruestep_cuda.a build/dev/tests/fast/ptx_tests
  "$venv/bin/python" -m pytest tests/cuda
}

stage_unit() {
  ctest --preset dev -j "$(build_jobs)"
}

stage_cli() {
  "$venv/bin/python" -m pytest tests/cli -m 'not bulk'
}

stage_python() {
  PYTHONPATH=$package_path "$venv/bin/python" -m pytest tests/python -m 'not bulk'
}

stage_proofs() {
  in_background audit "$venv/bin/python" proofs-notes/audit.py build/proofs build/dev/truestep
  "$venv/bin/python" -m pytest tests/proofs -m 'not long and not bulk'
  finish_background audit
}

stage_lint() {
  git ls-files -z --cached --others --exclude-standard '*.h' '*.c' '*.cpp' '*.cu' '*.cuh' |
    xargs -0 clang-format --dry-run --Werror
  shellcheck --external-sources --check-sourced run test .ci/run bench/run scripts/stage \
    kit/run scripts/{fresh,fuzz,gpu-kit,libraries,manual,tidy,wheel} \
    proofs-notes/build-proofs proofs-notes/verify studies/adamix/run
  "$venv/bin/python" -m ruff format --check .
  "$venv/bin/python" -m ruff check .
  "$venv/bin/python" -m mypy
  lint_workflows
  scripts/tidy
}

lint_workflows() {
  if ! command -v micromamba >/dev/null; then
    echo "The workflows are not linted: Debian has no actionlint, and there is no micromamba."
    return
  fi
  conda_environment "$PWD/build/actionlint" actionlint=1.7.12
  PATH=$PATH:$PWD/build/actionlint/bin "$venv/bin/python" -m pytest tests/workflows
}

stage_more_lint() {
  scripts/tidy --deep
}

# conda-forge has a CPU build of PyTorch; the wheel on PyPI brings gigabytes of CUDA libraries.
# Its Python has the version of the tests' own, so that one build of the extensions serves both.
set_up_frameworks() {
  local folder=$PWD/build/frameworks requirements=tests/frameworks/requirements.txt version
  version=$("$venv/bin/python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
  if ! command -v micromamba >/dev/null; then
    python_environment "$folder" "$requirements"
  elif ! cmp -s "$requirements" "$folder/installed.txt"; then
    rm -rf "$folder"
    sed -e 's/^torch==/pytorch-cpu==/' -e '/^triton/d' -e 's/^jax==\(.*\)/&\njaxlib=\1=cpu*/' \
      -e 's/^matplotlib/&-base/' "$requirements" |
      xargs micromamba create --quiet --yes --prefix "$folder" -c conda-forge "python=$version" pip
    # conda-forge's Triton would bring the CUDA toolkit.
    "$folder/bin/python" -m pip install --quiet --no-compile --no-deps "$(grep ^triton "$requirements")"
    cp "$requirements" "$folder/installed.txt"
  fi
  "$folder/bin/python" -m pip install --quiet -r tests/frameworks/trainers.txt
}

stage_frameworks() {
  set_up_frameworks
  PYTHONPATH=$package_path build/frameworks/bin/python -m pytest tests/frameworks -m 'not bulk'
}

stage_browser() {
  "$venv/bin/python" -m pytest tests/browser
}

stage_manual() {
  scripts/manual
  "$venv/bin/python" -m pytest tests/manual
}

stage_compilers() {
  "$venv/bin/python" -m pytest tests/compilers
}

stage_install() {
  "$venv/bin/python" -m pytest tests/install -m 'not bulk'
}

# What cli, python, install and frameworks leave out.
stage_bulk() {
  local code=0
  set_up_frameworks
  export PYTHONPATH=$package_path
  "$venv/bin/python" -m pytest tests/cli tests/python tests/install -m bulk || code=$?
  build/frameworks/bin/python -m pytest tests/frameworks -m bulk
  return "$code"
}

# truestep.optim on the oldest PyTorch that it supports, and on PyPI's newest.
stage_torches() {
  local folder=$PWD/build/torch torch code=0
  for torch in 'torch==2.7.1' torch; do
    python3 -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet "$torch" numpy pytest safetensors
    PYTHONPATH=$package_path "$folder/bin/python" -m pytest tests/frameworks \
      -o python_files='test_optim_*.py' --ignore-glob='*_trainers.py' || code=$?
  done
  return "$code"
}

# The rules on the axes that CI's libraries do not have, against PyPI's newest releases.
stage_libraries() {
  scripts/libraries
}

stage_more_unit() {
  build/dev/tests/probe_tests --gtest_also_run_disabled_tests --gtest_filter='*.DISABLED_*'
}

# Builds rules and fast alone for AArch64. Each of its targets must give this machine's bits.
stage_arm() {
  local folder=$PWD/build/arm
  if [[ ! -d $folder/root ]]; then
    mkdir -p "$folder/lists/partial" "$folder/cache"
    touch "$folder/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
      -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$folder/lists"
      -o Dir::State::status="$folder/status" -o Dir::Cache="$folder/cache")
    (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download libhwy-dev 'libhwy1*')
    for package in "$folder"/libhwy*.deb; do dpkg -x "$package" "$folder/unpacked"; done
    mv "$folder/unpacked" "$folder/root"
  fi
  local libraries=$folder/root/usr/lib/aarch64-linux-gnu
  local emulate=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries")
  cmake --preset kernels -B "$folder/build" --log-level=WARNING -DTRUESTEP_TESTS=ON \
    -DTRUESTEP_WERROR=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -Dhwy_DIR="$libraries/cmake/hwy"
  cmake --build "$folder/build" -j "$(build_jobs)"
  {
    build/dev/tests/fast/print_digests
    for cpu in max,sve128=on max,sve512=on; do
      "${emulate[@]}" -cpu "$cpu" "$folder/build/tests/fast/print_digests"
    done
  } | tee "$folder/digests"
  grep -q '^neon ' "$folder/digests"
  grep -q '^sve ' "$folder/digests"
  [[ $(cut -d' ' -f2 "$folder/digests" | sort -u | wc -l) == 1 ]]
}

# The oracle's NEON path, from just the files of the campaign, which need no other Arm library.
stage_more_arm() {
  stage_arm
  local folder=$PWD/build/arm
  local libraries=$folder/root/usr/lib/aarch64-linux-gnu
  local emulate=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries")
  aarch64-linux-gnu-g++ -std=c++20 -Og -ffp-contract=off -fopenmp -DFMT_HEADER_ONLY -Itests \
    -Ibuild/dev/include/{rules,program,reference,io,oracle} -isystem "$folder/root/usr/include" \
    -idirafter /usr/include tests/oracle/honest_campaign.cpp \
    tests/support/{campaign,honest_*,random_formula,scenarios}.cpp program/*.cpp oracle/envelope/*.cpp \
    oracle/trace/{array_pool,bind_*,chunks,coded_state,formats,trace}.cpp oracle/record.cpp \
    oracle/judge/{chunk_run,dense_matrices,judge,quantised_state,reductions,tally,tensor_model}.cpp \
    io/{array,atomic_file,bytes,safetensors}.cpp "$folder/build/rules/libtruestep_rules.a" \
    -L"$libraries" -lhwy -o "$folder/honest_campaign"
  "${emulate[@]}" "$folder/honest_campaign" 3e5
  "${emulate[@]}" "$folder/honest_campaign" formulas 1e5
  "${emulate[@]}" "$folder/honest_campaign" codecs 1e5
}

# run_sanitized COMMAND NAMES LABELS [PYTEST OPTION...]: tests/cli on that program of build/sanitize,
# and ctest without the names and the labels that match.
# Always left out are most of the zoo and of the dialects, the campaign, and the claims' long cases
# and runs on the kernels. They run the same code as the rest, many more times.
run_sanitized() {
  local repeats='Each/(Zoo|HonestProbe).*[1-9]$|ZooKernel|EachKernel.Passes.*[1-9]$'
  repeats+='|Bound\.(Still|Rejects|HoldsOnTheCpu)|ShortTightCase|MeetsEveryClaim|EveryDialectMeets'
  repeats+="|Each/Library.*[1-9]$|HonestProgramsRaiseNoAlarm|FindsOneWrongValue${2:+|$2}"
  in_background sanitize-cli env TRUESTEP="$PWD/build/sanitize/$1" \
    "$venv/bin/python" -m pytest tests/cli -k 'not memory' -m 'not long and not bulk' "${@:4}"
  RC_PARAMS="seed=1 max_success=25" ctest --preset sanitize -j "$(build_jobs)" -E "$repeats" \
    ${3:+-LE "$3"}
  finish_background sanitize-cli
}

# All that reads a file or a subject, and a case or a few of each long family. The claims, and
# the commands and tests that need them, are not even compiled.
stage_sanitize() {
  local slow='(Each/HonestProbe|EachKernel.PassesAProbe).*[1-9]0$|Each/Zoo.*/[^3]?0$'
  slow+='|UnlessTheBudgetsAreQuartered|FormulaProbe\.(TakesLate|HoldsASubject|FindsTheStep)'
  slow+='|Each/(SomeOfThe)?Library.*/([1-9]|[1-9].)$|Surroundings\.|AProbeCatchesRandomMutants'
  slow+='|AnyNumberOfThreads.*[1-9]$|^Huge\.|EveryTargetGives|KahanSummationPasses|EverySibling'
  slow+='|Profiles\.(AdafactorIsHeld|AProbeFindsOne)|TheExactAdafactor|MyRmsProp\.IsNot'
  slow+='|Iterations\.HonestSpellings|properties_tests_NOT_BUILT'
  slow+='|^Sets/EachSet|^Noise\.IsFair|^Agreement\.EachPaper|^GeneralPower\.|^Rounding\.'
  local computing=(basis claims claims_snippet compare concepts conjectures errata formulas help
    manual narrow_product refute reproduce rules solve solve_figures solve_rules verdicts)
  computing=("${computing[@]/#/--ignore=tests/cli/test_}")
  build_preset sanitize --target truestep_up_to_solve truestep_tests probe_tests fast_tests \
    check_a_kernel
  run_sanitized cli/truestep_up_to_solve "$slow" claims "${computing[@]/%/.py}" \
    --deselect tests/cli/test_probe.py::test_an_output_does_not_replace_the_subject \
    --deselect 'tests/cli/test_regressions.py::test_a_past_failure[muon-direction-rounded-twice]'
}

stage_more_sanitize() {
  build_preset sanitize
  run_sanitized truestep '' ''
}

stage_mutants() {
  "$venv/bin/python" -m pytest tests/mutants tests/proofs -k 'mutants or long' -m 'not bulk'
}

stage_more_mutants() {
  "$venv/bin/python" -m pytest tests/mutants tests/proofs -m bulk
}

# The wheel that is published, on each Python and on glibc 2.17; then a newcomer's first minutes.
stage_fresh() {
  if ((EUID != 0)) || ! command -v micromamba; then
    echo "This stage needs root, for chroot, and micromamba, for the wheel's compiler."
    return 1
  fi
  "$venv/bin/python" -m pytest tests/portable
  scripts/fresh wheel
  scripts/fresh clone
}

# The GPU kit's bundle, offline in a minimal Debian that has only Python and the frameworks.
stage_kit() {
  local system=$PWD/build/kit-root bundle mirror code=0
  if ((EUID != 0)) || ! command -v micromamba; then
    echo "This stage needs root, for chroot, and micromamba, for Python 3.12."
    return 1
  fi
  bundle=$(scripts/gpu-kit 3.12)
  if [[ ! -f $system/ready ]]; then
    rm -rf "$system"
    mirror=$(debian_mirror)
    debootstrap --variant=minbase bookworm "$system" "$mirror" >/dev/null
    micromamba create --quiet --yes --prefix "$system/python" -c conda-forge python=3.12 pip
    "$system/python/bin/python" -m pip install --quiet torch==2.11.0 jax
    touch "$system/ready"
  fi
  rm -rf "$system/work" && mkdir "$system/work" && tar -xzf "$bundle" -C "$system/work"
  (($(stat -c %s "$bundle") < 50 * 10 ** 6))
  unshare --net --mount --pid --fork --mount-proc=/proc --root="$system" --wd=/work \
    /usr/bin/env -i PATH=/python/bin:/usr/bin truestep-gpu-kit/run || code=$?
  cat "$system/work/gpu-report/report.md"
  ((code == 3)) # no part failed, and there was no GPU
  for part in bits graphs optim watch triton torch optax steps; do
    grep -E "^\\| $part \\|.*\\| (pass|measured) \\|" "$system/work/gpu-report/report.md"
  done
}
