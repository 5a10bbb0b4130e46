// Bars in HTML and curves in SVG.

#include "runtime-verify/report/Charts.h"

using namespace xfer;

Markup xfer::drawSlices(const std::vector<Slice> &Slices) {
  double Whole = 0;
  for (const Slice &Each : Slices)
    Whole += Each.Seconds;
  Markup Bar, Legend;
  for (size_t I = 0; I < Slices.size(); ++I) {
    auto [Name, Seconds] = Slices[I];
    if (Seconds <= 0)
      continue;
    std::string Class = "t" + std::to_string(I);
    Bar += element("span",
                   {{"class", Class},
                    {"style", "width:" + formatPercent(Seconds / Whole)}},
                   {});
    Legend += element("span", {{"class", Class}},
                      std::string(Name) + " " +
                          element("strong", formatSeconds(Seconds))) +
              " ";
  }
  return element("div", {{"class", "slices"}}, Bar) +
         element("p", {{"class", "key"}}, Legend);
}

Markup xfer::drawBars(const Point &P) {
  double Longest = 0;
  for (const Form &F : P.Forms)
    Longest = std::max(Longest, F.total().Median);
  Markup Bars;
  for (const Form &F : P.Forms) {
    const char *Class = &F == &P.flagged()  ? "bar flagged"
                        : F.Against.empty() ? "bar"
                                            : "bar remedy";
    std::string Width = "width:" + formatPercent(F.total().Median / Longest);
    Bars +=
        element("span", &F == &P.flagged() ? F.Name + " (flagged)" : F.Name);
    Bars += element("span", {{"class", Class}, {"style", Width}}, {});
    Bars += element("span", {{"class", "r"}}, formatSeconds(F.total().Median));
  }
  return element("div", {{"class", "bars"}}, Bars);
}

namespace {

/// Maps values to a coordinate.
struct Axis {
  double Least, Most, Start, End;
  bool Logarithmic;

  double operator()(double Value) const {
    double Share = Logarithmic
                       ? std::log(Value / Least) / std::log(Most / Least)
                       : (Value - Least) / (Most - Least);
    return Start + Share * (End - Start);
  }
};

} // namespace

static constexpr double Left = 66, Right = 372, Top = 12, Bottom = 192;

static double valueOf(const Point &P, const Form &F) {
  return P.BytesMoved ? P.bandwidth(F) : F.total().Median;
}

/// Round values that enclose all those of the sweep.
static std::vector<double> chooseTicks(const std::vector<Point> &Sweep,
                                       bool Logarithmic) {
  double Least = HUGE_VAL, Most = 0;
  for (const Point &P : Sweep) {
    for (const Form &F : P.Forms) {
      Least = std::min(Least, valueOf(P, F));
      Most = std::max(Most, valueOf(P, F));
    }
  }
  auto PowerBelow = [](double Value) {
    return std::pow(10, std::floor(std::log10(Value)));
  };
  double Step = PowerBelow(Most / 2);
  Step *= Most / Step > 12 ? 5 : Most / Step > 6 ? 2 : 1;
  std::vector<double> Ticks{Logarithmic ? PowerBelow(Least) : 0};
  while (Ticks.back() <= Most)
    Ticks.push_back(Logarithmic ? Ticks.back() * 10 : Ticks.back() + Step);
  return Ticks;
}

static Markup label(double X, double Y, const char *Anchor,
                    const std::string &Text) {
  return element(
      "text",
      {{"x", formatNumber(X)}, {"y", formatNumber(Y)}, {"text-anchor", Anchor}},
      Text);
}

/// Drops the decimals, which are zeros since ticks are round numbers.
static std::string formatTick(double Value, bool IsTime) {
  std::string Text =
      IsTime ? formatSeconds(Value) : formatNumber(Value) + " GB/s";
  size_t Point = Text.find('.'), End = Text.find(' ');
  if (Point < End && Text.find_first_not_of('0', Point + 1) == End)
    Text.erase(Point, End - Point);
  return Text;
}

Markup xfer::drawCurves(const std::vector<Point> &Sweep) {
  if (Sweep.size() < 2)
    return {};
  bool IsTime = !Sweep.front().BytesMoved;
  std::vector<double> Ticks = chooseTicks(Sweep, IsTime);
  Axis X{double(Sweep.front().Bytes), double(Sweep.back().Bytes), Left, Right,
         true};
  Axis Y{Ticks.front(), Ticks.back(), Bottom, Top, IsTime};

  Markup Picture, Legend;
  for (double Tick : Ticks) {
    std::string Height = formatNumber(Y(Tick));
    Picture += element("line",
                       {{"x1", formatNumber(Left)},
                        {"x2", formatNumber(Right)},
                        {"y1", Height},
                        {"y2", Height}},
                       {});
    Picture += label(Left - 5, Y(Tick) + 4, "end", formatTick(Tick, IsTime));
  }
  for (size_t I = 0; I < Sweep.size(); I += Sweep.size() / 6 + 1)
    Picture += label(X(double(Sweep[I].Bytes)), Bottom + 20, "middle",
                     formatBytes(Sweep[I].Bytes));

  unsigned Series = 0;
  for (const Form &Line : Sweep.front().Forms) {
    std::string Class = "s" + std::to_string(Series++), Corners;
    for (const Point &P : Sweep)
      if (const Form *F = P.find(Line.Name))
        Corners += formatNumber(X(double(P.Bytes))) + "," +
                   formatNumber(Y(valueOf(P, *F))) + " ";
    Picture += element("polyline", {{"class", Class}, {"points", Corners}}, {});
    Legend += element("span", {{"class", Class}}, Line.Name) + " ";
  }
  return element("svg",
                 {{"viewBox", "-6 0 406 220"},
                  {"role", "img"},
                  {"aria-label",
                   IsTime ? "time against size" : "bandwidth against size"}},
                 Picture) +
         element("p", {{"class", "legend"}}, Legend);
}
