#include "base/workers.h"

#include <gtest/gtest.h>

#include <atomic>

namespace sold {
namespace {

TEST(Workers, RunsNestedWorkExactlyOnce) {
  for (const unsigned threads : {1, 2, 7}) {
    Workers workers(threads);
    std::vector<std::atomic<int>> runs(400);
    llvm::cantFail(workers.ForEach(20, [&](size_t outer) {
      return workers.ForEach(20, [&](size_t inner) {
        ++runs[outer * 20 + inner];
        return Ok();
      });
    }));
    for (const std::atomic<int>& count : runs) ASSERT_EQ(count, 1) << threads << " threads";
  }
}

TEST(Workers, ReportsTheFirstErrorWhateverTheThreads) {
  for (const unsigned threads : {1, 2, 7}) {
    Workers workers(threads);
    Error error =
        workers.ForEach(1000, [](size_t i) { return i % 300 == 299 ? Fail("item ", i) : Ok(); });
    EXPECT_EQ(llvm::toString(std::move(error)), "item 299");
  }
}

TEST(Workers, DropsWorkThatNobodyWaitsFor) {
  Workers workers(1);
  bool ran = false;
  {
    const Workers::Task task = workers.Start(1, [&](size_t) {
      ran = true;
      return Ok();
    });
  }
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace sold
