// Draws measurements, with no script and no image file.

#ifndef XFER_VERIFY_REPORT_CHARTS_H
#define XFER_VERIFY_REPORT_CHARTS_H

#include "runtime-verify/report/Markup.h"
#include "runtime-verify/report/Savings.h"

namespace xfer {

/// One bar for the whole run, and its legend.
Markup drawSlices(const std::vector<Slice> &Slices);

/// A bar for the time of each form.
Markup drawBars(const Point &P);

/// A line for each form against the size: its bandwidth if the pattern moves
/// bytes, or else its time.
Markup drawCurves(const std::vector<Point> &Sweep);

} // namespace xfer

#endif
