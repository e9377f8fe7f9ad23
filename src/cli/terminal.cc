#include "cli/terminal.h"

#include <llvm/Support/Format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace sold {
namespace {

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kMagenta = "1;35";
constexpr std::string_view kCyan = "1;36";

void Print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Terminal::Terminal(std::string program, bool verbose, bool time)
    : program_(std::move(program)),
      verbose_(verbose),
      time_(time),
      interactive_(isatty(STDERR_FILENO) != 0),
      colour_(interactive_ && Environment("NO_COLOR").empty() && Environment("TERM") != "dumb") {
  if (interactive_ && !verbose_) painter_ = std::thread([this] { DrawProgress(); });
}

Terminal::~Terminal() { StopProgress(); }

void Terminal::BeginPhase(std::string_view name) {
  const std::lock_guard<std::mutex> lock(mutex_);
  phases_.emplace_back(name, Clock::now());
}

void Terminal::Trace(const std::string& line) {
  if (verbose_) Print(Cat(program_, ": ", Printable(line), "\n"));
}

// Short work shows nothing.
void Terminal::DrawProgress() {
  using namespace std::chrono_literals;
  constexpr size_t kCells = 30;
  // Signals are left to the main thread, which holds them back while it installs files.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::unique_lock<std::mutex> lock(mutex_);
  size_t width = 0;
  for (auto wait = 1000ms; !stop_.wait_for(lock, wait, [&] { return stopping_; }); wait = 100ms) {
    const auto full = std::min(kCells, static_cast<size_t>(done_ * kCells));
    const std::string line =
        Cat("[", std::string(full, '#'), std::string(kCells - full, '.'), "] ",
            llvm::format("%3.0f%% ", done_ * 100),
            llvm::left_justify(phases_.empty() ? "" : phases_.back().first, 10));
    Print("\r" + line);
    width = line.size();
  }
  if (width != 0) Print(Cat("\r", std::string(width, ' '), "\r"));
}

void Terminal::StopProgress() {
  if (!painter_.joinable()) return;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_all();
  painter_.join();
}

std::string Terminal::Paint(std::string_view colour, std::string_view text) const {
  return colour_ ? Cat("\033[", colour, "m", text, "\033[0m") : std::string(text);
}

// A message may hold several, each with a headline that is not indented.
void Terminal::Say(std::string_view label, std::string_view colour,
                   const std::string& message) const {
  std::string text;
  for (const std::string& line : Split(message, "\n")) {
    if (!StartsWith(line, "  ")) text += Cat(program_, ": ", Paint(colour, label), " ");
    text += Printable(line) + "\n";
  }
  Print(text);
}

int Terminal::Finish(Error error) {
  BeginPhase("total");
  StopProgress();
  for (const std::string& note : notes) Say("note:", kCyan, note);
  for (const Warning& warning : OpenWarnings()) Say("warning:", kMagenta, warning.Labelled());
  for (size_t i = 0; time_ && i < phases_.size(); ++i) {
    const bool total = i + 1 == phases_.size();
    const std::chrono::duration<double, std::milli> spent =
        total ? phases_[i].second - phases_[0].second : phases_[i + 1].second - phases_[i].second;
    Print(Cat(llvm::left_justify(phases_[i].first, 10), llvm::format("%9.1f ms\n", spent.count())));
  }
  if (!error) return 0;
  Say("error:", kRed, llvm::toString(std::move(error)));
  return 1;
}

void Terminal::Conclude(const Outcome& outcome) const {
  if (!interactive_ && !verbose_) return;
  Print(Cat(outcome.bundle.empty() ? "" : Printable(outcome.bundle) + ": ", "merged ",
            Count(outcome.merged, "library", "libraries"), ", kept ", outcome.kept, ", ",
            HumanSize(outcome.size), outcome.verified ? ", " + Paint(kGreen, "verified") : "",
            "\n"));
}

}  // namespace sold
