#pragma once

#include <string>

namespace sold {

std::string SoldHelp();
std::string RenamerHelp();

}  // namespace sold
