// Draws measurements, with no script and no image file.

#ifndef XFER_VERIFY_REPORT_CHARTS_H
#define XFER_VERIFY_REPORT_CHARTS_H

#include "runtime-verify/report/Markup.h"
#include "runtime-verify/run/Measurement.h"

namespace xfer {

/// A bar for the time of each form.
Markup drawBars(const Point &P);

/// A line for each form against the size: its bandwidth if the pattern moves
/// bytes, or else its time.
Markup drawCurves(const std::vector<Point> &Sweep);

} // namespace xfer

#endif
