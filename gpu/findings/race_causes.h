// The likely causes of races. Each is empty where no cause fits the evidence.
#pragma once

#include "gpu/findings/clues.h"

namespace gridlens::findings {

std::string cause_of_write_race(const Clues& clues, const Fault& fault);
std::string cause_of_read_race(const Clues& clues, const Fault& fault);
/// "Every thread does the same 131,072 additions", if it does.
std::string repeated_work(const Clues& clues, const Fault& fault);
std::string cause_of_repeated_work(const Clues& clues, const Fault& fault);

}  // namespace gridlens::findings
