// Running work on several threads. Results never depend on how many there are.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"

namespace sold {

class Workers {
  struct Batch;

 public:
  // Work that runs beside its caller. Destroying it drops what has not begun, and waits for the
  // rest.
  class Task {
   public:
    Task(Workers& workers, std::shared_ptr<Batch> batch)
        : workers_(workers), batch_(std::move(batch)) {}
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    // Helps with what is left, and returns the error of the lowest index that failed.
    Error Wait();

   private:
    Workers& workers_;
    std::shared_ptr<Batch> batch_;
  };

  explicit Workers(unsigned threads);  // the caller's is one of them; 0 is one per core
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // Calls `work` with each index below `count`. It may start further work.
  Task Start(size_t count, std::function<Error(size_t)> work);
  Error ForEach(size_t count, std::function<Error(size_t)> work) {
    return Start(count, std::move(work)).Wait();
  }
  Error RunTogether(const std::vector<std::function<Error()>>& jobs) {
    return ForEach(jobs.size(), [&](size_t i) { return jobs[i](); });
  }

 private:
  struct Pool;

  void Drain(Batch& batch, bool skip);
  void Finish(const std::shared_ptr<Batch>& batch, bool skip);

  std::mutex mutex_;
  std::condition_variable changed_;           // a batch has started, or is done
  std::vector<std::shared_ptr<Batch>> open_;  // the oldest first
  unsigned helpers_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace sold
