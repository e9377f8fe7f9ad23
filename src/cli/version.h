// What --version says; see cmake/Version.cmake.
#pragma once

namespace sold {

const char* Version();

}  // namespace sold
