#pragma once
#include <string>
#include <string_view>

#include "server/check/result.h"

// The sentences that the forms of a report share.
namespace rasterd {

std::string_view NameOf(Verdict verdict);

// Empty unless some goldens come from another image revision.
std::string RevisionNotice(const CheckResult& result);

// "2 failed, 12 passed".
std::string Tally(const CheckResult& result);

// What to do next; empty if nothing.
std::string_view Advice(const CheckResult& result);

// Each line of the text, made printable, between `indent` and a line end.
std::string Indented(std::string_view text, std::string_view indent);

// "color.png: 3 of 4096 pixels differ" for each, with its details below it.
std::string FindingLines(const SceneResult& scene, const std::string& indent);

}  // namespace rasterd
