// Shows how far a run has come, if standard error is a terminal.

#ifndef XFER_VERIFY_RUN_PROGRESSBAR_H
#define XFER_VERIFY_RUN_PROGRESSBAR_H

#include <cstdio>
#include <string>
#include <unistd.h>

namespace xfer {

class ProgressBar {
public:
  explicit ProgressBar(size_t Steps) : Steps(Steps) {}
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar() { draw(""); }

  void show(size_t Done, const std::string &Doing) const {
    constexpr size_t Width = 24;
    std::string Bar(Steps ? Done * Width / Steps : 0, '#');
    Bar.resize(Width, '.');
    draw("[" + Bar + "] " + std::to_string(Done) + "/" + std::to_string(Steps) +
         " " + Doing);
  }

private:
  static void draw(const std::string &Line) {
    if (isatty(STDERR_FILENO))
      std::fprintf(stderr, "\r\x1b[K%s", Line.c_str());
  }

  size_t Steps;
};

} // namespace xfer

#endif
