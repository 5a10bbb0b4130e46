// Workers with jobs other than a parse: their replies, and each way to fail.

#include "driver/process/Workers.h"
#include "gtest/gtest.h"
#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace xfer::driver;

TEST(Workers, NameTheirKindOfJobInEachFailure) {
  // The reply is larger than a pipe holds.
  using Reply = std::vector<int>;
  Reply Large(1 << 16, -1000);
  auto Work = [&](size_t Job) {
    if (Job == 1)
      std::raise(SIGKILL);
    if (Job == 2)
      _exit(3);
    if (Job == 3)
      std::get_new_handler()();
    return Large;
  };
  std::vector<std::string> Outcomes(4);
  runInWorkers<Reply>({"the analyser", "analysis"}, Outcomes.size(), {}, Work,
                      [&](size_t Job, Expected<Reply> Result) {
                        if (!Result)
                          Outcomes[Job] = toString(Result.takeError());
                        else if (*Result == Large)
                          Outcomes[Job] = "whole";
                      });
  EXPECT_EQ(Outcomes,
            (std::vector<std::string>{
                "whole", "the analyser crashed (Killed)",
                "the analyser gave up, with status 3",
                "analysis needs more than the limit of 8 GiB of memory"}));
}
