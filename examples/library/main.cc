// A binary with Lowtide's whole command line over its own programs: `takings sweep in-memory`.
#include "lowtide/tools/cli/command_line.h"
#include "lowtide/tools/library/programs.h"
#include "meter.h"
#include "takings.h"

int main(int argc, char** argv) {
  lowtide::tools::Programs programs({{"in-memory", takings::add_in_memory},
                                     {"in-the-engine", takings::add_in_the_engine},
                                     {"careless", meter::read_carelessly},
                                     {"careful", meter::read_carefully}});
  return lowtide::tools::run_command_line({argv + 1, argv + argc}, {&programs});
}
