#pragma once

namespace sold {

enum class Program { kSold, kRenamer };

// All of main. Returns 0 or 1.
int Main(Program program, int argc, char** argv);

}  // namespace sold
