// Running work on several threads. Results never depend on how many there are.
#pragma once

#include <functional>
#include <memory>

#include "base/error.h"

namespace sold {

class Workers {
 public:
  // Work that runs beside its caller. Destroying it waits for it.
  class Task {
   public:
    struct Batch;
    explicit Task(std::shared_ptr<Batch> batch) : batch_(std::move(batch)) {}
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    // Helps with what is left, and returns the error of the lowest index that failed.
    Error Wait();

   private:
    std::shared_ptr<Batch> batch_;
  };

  explicit Workers(unsigned threads);  // the caller's is one of them; 0 is one per core
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  Task Start(size_t count, std::function<Error(size_t)> work);
  Error ForEach(size_t count, std::function<Error(size_t)> work) {
    return Start(count, std::move(work)).Wait();
  }

 private:
  struct Pool;
  unsigned helpers_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace sold
