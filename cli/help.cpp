#include "truestep/cli/help.h"

#include <map>

namespace truestep::cli {
namespace {

// tests/cli/test_help.py runs each line that begins with a $.
const std::map<std::string_view, std::string_view>& footers() {
  static const std::map<std::string_view, std::string_view> texts{
      {"", R"help(A rule names an optimizer's equations and settings, as in 'torch.adamw lr=1e-3'.
Start with `check` if you have recorded some steps, or `probe` if you have code to run.
Each command has examples of its own: truestep check --help

Examples:
  # What does PyTorch's AdamW compute, and how does Keras's differ?
  $ truestep rules torch.adamw
  $ truestep diff torch.adamw keras.adamw

Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive, 4 our own failure.)help"},

      {"check",
       R"help(A trace is a recording of an optimizer: the array `param` has the parameter before the first
step and after each, and `grad` has each step's gradient. Every value must be what the rule
gives, up to rounding. If one is not, the report says where, and looks for the cause.

Examples:
  # One step of SGD, written by hand: 1 - 0.5 * 0.5 = 0.75
  $ printf 'step,param,grad,new_param\n1,1.0,0.5,0.75\n' > step.csv
  $ truestep check step.csv --rule 'torch.sgd lr=0.5'
  # A run of your own, with a report for the browser
  $ truestep check run.safetensors --rule 'torch.adamw lr=1e-3' --html report.html

Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 the data cannot decide.)help"},

      {"probe",
       R"help(truestep chooses inputs that expose mistakes, has your optimizer take the steps, and checks
each result. Name the optimizer with --library, with --builtin, or with a program after --
that answers one line of JSON for each step. For a PyTorch, Optax or Keras optimizer, call
truestep.probe from Python.

Examples:
  # truestep's own SGD, to see a report
  $ truestep probe --rule torch.sgd --builtin reference
  # A program of your own, and a C function in a shared library
  $ truestep probe --rule torch.adamw -- python3 adamw.py
  $ truestep probe --rule torch.adamw --library ./adamw.so --html report.html

Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 the cases cannot decide.)help"},

      {"vectors",
       R"help(Use these where truestep cannot run your code, as on a device. Take each step in the file, and
compare with its ranges, or give your results to `truestep check FILE --outputs RESULTS`.

Example:
  $ truestep vectors --rule torch.adamw --dtype float32 -o vectors.safetensors

Exit codes: 0 written, 2 bad usage or input.)help"},

      {"identify",
       R"help(Give a recording, as for `check`, or an optimizer to run, as for `probe`. The answer lists the
rules that fit, with their settings, and says which settings the data leave open.

Examples:
  # Three steps, written by hand. They are SGD's, with lr=0.5.
  $ printf 'step,param,grad,new_param\n1,1,0.5,0.75\n2,0.75,-1,1.25\n3,1.25,4,-0.75\n' > steps.csv
  $ truestep identify steps.csv
  # A run of your own, and a program of your own
  $ truestep identify run.safetensors
  $ truestep identify -- python3 adamw.py

Exit codes: 0 a rule fits, 1 none does, 2 bad usage or input, 3 too few data to single one out.)help"},

      {"diff", R"help(Use it to move a training job from one library to another.

Examples:
  $ truestep diff torch.adamw keras.adamw
  $ truestep diff 'torch.rmsprop momentum=0.9' 'keras.rmsprop momentum=0.9'

Exit codes: 0 the rules are the same, 1 they differ, 2 bad usage or input.)help"},

      {"rules",
       R"help(A rule's name is a library and one of its optimizers; `paper` stands for the published
algorithm. Settings follow as name=value. A .rule file holds equations of your own.

Examples:
  # Every name; then one rule's equations, defaults and state
  $ truestep rules
  $ truestep rules torch.adam amsgrad=true
  # A file to edit, which any command then takes as a rule
  $ truestep rules --formula torch.adamw > my.rule

Exit codes: 0 printed, 2 bad usage or input.)help"},

      {"solve",
       R"help(Minimises a function with as many digits as you ask for, so that rounding plays no part.

Examples:
  $ truestep solve --rule 'paper.adam lr=0.1' --objective 'sum((x - 1)^4)' --start 3,4 --digits 10
  # Two rules in one picture
  $ truestep solve --rule 'torch.adam lr=0.1' --rule 'torch.sgd lr=0.01' --digits 6 --plot both.svg

Exit codes: 0 printed, 2 bad usage or input.)help"},

      {"claims",
       R"help(A claim is a published statement about an optimizer, such as a bound on its error. Each is
tried on generated problems: in high precision, or on an optimizer named as for `probe`.

Examples:
  # What is claimed; then one claim, tried on ten problems
  $ truestep claims --list
  $ truestep claims adam-step-bound --cases 10

Exit codes: 0 pass, 1 a claim is violated, 2 bad usage or input, 3 the cases cannot decide.)help"},

      {"reproduce",
       R"help(Runs a published example, in high precision or on an optimizer named as for `probe`.

Example:
  # The problem of Reddi, Kale and Kumar, on which Adam goes to the worst point
  $ truestep reproduce reddi-1 --plot reddi.svg

Exit codes: 0 as published, 1 not so, 2 bad usage or input, 3 the run cannot decide.)help"},

      {"refute",
       R"help(Searches for a sequence of gradients that makes the rule move away from the minimum for ever.

Example:
  $ truestep refute --rule optax.lion --plot lion.svg

Exit codes: 0 whether or not a problem is found, 2 bad usage or input.)help"},

      {"serve",
       R"help(Reads one request on each line of standard input, has the library take that step, and prints
the answer. `probe --library` does this for you; run it yourself to debug a library.

Example:
  $ truestep probe --rule torch.adamw -- truestep serve --library ./adamw.so

Exit codes: 0 at the end of the input, 2 bad usage or input.)help"}};
  return texts;
}

}  // namespace

std::string help_footer(std::string_view command) { return std::string(footers().at(command)); }

}  // namespace truestep::cli
