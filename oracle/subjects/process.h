#pragma once

// Both ends of the JSON-lines protocol.

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// A command that speaks the protocol on its standard input and output. It is started by the first
/// step, and its capabilities are known from its first answer on. Each answer may take `timeout`
/// seconds; a process's first may take three times that, and a huge tensor's sixty times.
/// After a SubjectFailure, every step throws it again.
std::unique_ptr<Subject> process_subject(std::vector<std::string> command, double timeout = 10);

/// Answers requests for the subject until they end. Throws InputError for a malformed one.
void serve(Subject& subject, std::istream& requests, std::ostream& answers);

}  // namespace truestep::oracle
