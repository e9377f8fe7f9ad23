#include "base/workers.h"

#include <llvm/Support/ThreadPool.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include <llvm/Config/llvm-config.h>

namespace sold {

#if LLVM_VERSION_MAJOR >= 19
using ThreadPool = llvm::DefaultThreadPool;
#else
using ThreadPool = llvm::ThreadPool;
#endif

struct Workers::Pool : ThreadPool {
  using ThreadPool::ThreadPool;
};

struct Workers::Task::Batch {
  size_t count = 0;
  std::function<Error(size_t)> work;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::condition_variable all_done;
  size_t done = 0;
  std::map<size_t, std::string> errors;

  // Once `skip` is set, the items that nobody has begun are dropped.
  void Drain(bool skip) {
    for (size_t index = next++; index < count; index = next++) {
      Error error = skip ? Ok() : work(index);
      const std::lock_guard<std::mutex> lock(mutex);
      if (error) errors[index] = llvm::toString(std::move(error));
      if (++done == count) all_done.notify_all();
    }
  }

  void Finish(bool skip) {
    Drain(skip);
    std::unique_lock<std::mutex> lock(mutex);
    all_done.wait(lock, [&] { return done == count; });
  }
};

Workers::Task::~Task() { batch_->Finish(/*skip=*/true); }

Error Workers::Task::Wait() {
  batch_->Finish(/*skip=*/false);
  return batch_->errors.empty() ? Ok() : MakeError(batch_->errors.begin()->second);
}

Workers::Workers(unsigned threads)
    : helpers_(llvm::hardware_concurrency(threads).compute_thread_count() - 1) {
  if (helpers_ > 0) pool_ = std::make_unique<Pool>(llvm::hardware_concurrency(helpers_));
}

Workers::~Workers() = default;

Workers::Task Workers::Start(size_t count, std::function<Error(size_t)> work) {
  auto batch = std::make_shared<Task::Batch>();
  batch->count = count;
  batch->work = std::move(work);
  for (size_t i = 0; i < std::min<size_t>(helpers_, count); ++i) {
    pool_->async([batch] { batch->Drain(/*skip=*/false); });
  }
  return Task(batch);
}

}  // namespace sold
