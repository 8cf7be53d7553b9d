// ensmallen_steps NAME [KEY=VALUE...]: steps one of ensmallen's optimizers on given gradients.
//
// It reads a length and x, and then for each step a step size and a gradient; a step size of 0
// leaves it as it is. It writes lines of JSON: the optimizer's settings, then its arrays after each
// step. Those are private, so compile this with -fno-access-control.

#include <ensmallen.hpp>
#include <iostream>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace {

using Matrix = arma::mat;

struct Step {
  double size = 0;
  Matrix gradient;
};

/// A separable function whose batches have the given gradients.
struct Replay {
  std::vector<Step> steps;
  std::size_t batch_size = 1;

  [[nodiscard]] std::size_t NumFunctions() const { return steps.size() * batch_size; }
  void Shuffle() {}
  double EvaluateWithGradient(const Matrix& /*x*/, std::size_t first, Matrix& gradient,
                              std::size_t /*count*/) {
    gradient = steps.at(first / batch_size).gradient;
    return 0;
  }
};

Matrix read_vector(std::size_t length) {
  Matrix values(length, 1);
  for (double& value : values) std::cin >> value;
  return values;
}

void print(const char* name, const Matrix& values) {
  std::cout << '"' << name << "\": [";
  for (std::size_t i = 0; i < values.size(); ++i) std::cout << (i == 0 ? "" : ", ") << values[i];
  std::cout << "], ";
}

/// So that the name which is printed is the member's own.
#define PRINT_IF_THERE(state, member) \
  if constexpr (requires { (state).member; }) print(#member, (state).member)

struct Recorder {
  const Replay& replay;
  std::size_t taken = 0;

  template <class Sgd, class Function, class Iterate>
  bool StepTaken(Sgd& sgd, Function& /*function*/, Iterate& x) {
    using Update = std::remove_reference_t<decltype(sgd.UpdatePolicy())>;
    using State = typename Update::template Policy<Matrix, Matrix>;
    const State& state = sgd.InstUpdatePolicy().template As<State>();
    std::cout << '{';
    print("param", x);
    PRINT_IF_THERE(state, m);
    PRINT_IF_THERE(state, v);
    PRINT_IF_THERE(state, vImproved);
    PRINT_IF_THERE(state, velocity);
    PRINT_IF_THERE(state, squaredGradient);
    PRINT_IF_THERE(state, meanSquaredGradient);
    std::cout << "\"step\": " << ++taken << "}\n";
    if (taken < replay.steps.size() && replay.steps[taken].size != 0)
      sgd.StepSize() = replay.steps[taken].size;
    return false;
  }
};

template <class Optimizer>
std::map<std::string, double*> settings_of(Optimizer& it) {
  std::map<std::string, double*> all{{"lr", &it.StepSize()}};
  if constexpr (requires { it.Beta1(); }) all["beta1"] = &it.Beta1();
  if constexpr (requires { it.Beta2(); }) all["beta2"] = &it.Beta2();
  if constexpr (requires { it.Alpha(); }) all["alpha"] = &it.Alpha();
  if constexpr (requires { it.Epsilon(); }) all["epsilon"] = &it.Epsilon();
  if constexpr (requires { it.Partial(); }) all["partial"] = &it.Partial();
  if constexpr (requires { it.UpdatePolicy().Momentum(); })
    all["momentum"] = &it.UpdatePolicy().Momentum();
  return all;
}

template <class Optimizer>
void run(const std::vector<std::string>& words) {
  Optimizer optimizer;
  const auto settings = settings_of(optimizer);
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    *settings.at(word.substr(0, equals)) = std::stod(word.substr(equals + 1));
  }
  std::cout << '{';
  for (const auto& [name, value] : settings) std::cout << '"' << name << "\": " << *value << ", ";
  std::cout << "\"batch_size\": " << optimizer.BatchSize() << ", \"version\": ["
            << ENS_VERSION_MAJOR << ", " << ENS_VERSION_MINOR << "]}\n";

  std::size_t length = 0;
  if (!(std::cin >> length)) return;
  Matrix x = read_vector(length);
  Replay replay{{}, optimizer.BatchSize()};
  for (double size = 0; std::cin >> size;) replay.steps.push_back({size, read_vector(length)});
  if (replay.steps.at(0).size != 0) optimizer.StepSize() = replay.steps[0].size;
  optimizer.MaxIterations() = replay.NumFunctions();
  optimizer.Optimize(replay, x, Recorder{replay});
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)(const std::vector<std::string>&)> all{
      {"Adam", run<ens::Adam>},
      {"AMSGrad", run<ens::AMSGrad>},
      {"Padam", run<ens::Padam>},
      {"MomentumSGD", run<ens::MomentumSGD>},
      {"NesterovMomentumSGD", run<ens::NesterovMomentumSGD>},
      {"AdaGrad", run<ens::AdaGrad>},
      {"RMSProp", run<ens::RMSProp>}};
  if (count < 2 || !all.contains(arguments[1])) {
    std::cerr << "usage: ensmallen_steps NAME [KEY=VALUE...]\n";
    return 2;
  }
  std::cout << std::scientific;
  std::cout.precision(16);
  all.at(arguments[1])({arguments + 2, arguments + count});
}
