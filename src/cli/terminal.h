// All printing to standard error: messages, the progress bar, and --time.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "driver/driver.h"

namespace sold {

class Terminal final : public Session {
 public:
  Terminal(std::string program, bool verbose, bool time);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  void BeginPhase(std::string_view name) override;
  void Progress(double done) override { done_ = done; }
  void Trace(const std::string& line) override;

  // Prints what has been collected, then the error if there is one. Returns the exit status.
  int Finish(Error error);
  // The closing line, on a terminal or with --verbose.
  void Conclude(const Outcome& outcome) const;

 private:
  using Clock = std::chrono::steady_clock;

  void DrawProgress();
  void StopProgress();
  void Say(std::string_view label, std::string_view colour, const std::string& message) const;
  std::string Paint(std::string_view colour, std::string_view text) const;

  std::string program_;
  bool verbose_;
  bool time_;
  bool interactive_;
  bool colour_;
  std::atomic<double> done_ = 0;
  std::mutex mutex_;  // for the two below
  std::vector<std::pair<std::string, Clock::time_point>> phases_;
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread painter_;
};

}  // namespace sold
