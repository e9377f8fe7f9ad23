#include "cli/run.h"

int main(int argc, char** argv) { return sold::Main(sold::Program::kRenamer, argc, argv); }
