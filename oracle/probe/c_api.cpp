#include <cstring>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/probe/probe.h"
#include "truestep/oracle/subjects/callback.h"
#include "truestep/rules/rule_string.h"

namespace {

using namespace truestep;

std::pair<int, std::string> probed(const truestep_subject* subject, const char* rule,
                                   const char* dtype, bool json) {
  const auto complaint = [&](int code, const std::string& message) {
    return std::pair{code,
                     json ? io::on_one_line(nlohmann::json{{"error", message}}) : message + "\n"};
  };
  try {
    if (subject == nullptr || rule == nullptr || dtype == nullptr)
      throw InputError("the subject, the rule or the dtype is NULL");
    const oracle::Report report =
        oracle::probe(*oracle::callback_subject(*subject), parse_rule(rule), {parse_format(dtype)});
    return {oracle::exit_code(report), json ? to_json(report) : to_text(report)};
  } catch (const InputError& error) {
    return complaint(2, error.what());
  } catch (const std::exception& error) {
    return complaint(4, std::string("internal error: ") + error.what());
  }
}

}  // namespace

int truestep_probe(const truestep_subject* subject, const char* rule, const char* dtype, int json,
                   char** report) {
  const auto [code, text] = probed(subject, rule, dtype, json != 0);
  if (report != nullptr) *report = strdup(text.c_str());
  return code;
}

void truestep_free(char* report) { std::free(report); }
