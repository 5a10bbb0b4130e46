// The algorithms of Thrust and CUB: their copies, and the scratch memory that
// Thrust allocates and releases within one call.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

/// Whether this algorithm allocates scratch memory on the device.
static bool needsScratch(StringRef Algorithm) {
  // clang-format off
  constexpr llvm::StringLiteral Stems[] = {
      "adjacent_difference", "all_of", "any_of", "copy_if", "count", "equal",
      "exclusive_", "find", "inclusive_", "inner_product", "is_sorted",
      "max_element", "merge", "min_element", "minmax_element", "mismatch",
      "none_of", "partition", "reduce", "remove", "set_", "shuffle", "sort",
      "stable_partition", "stable_sort", "transform_exclusive_",
      "transform_inclusive_", "transform_reduce", "unique",
  };
  // clang-format on
  for (StringRef Stem : Stems)
    if (Algorithm.starts_with(Stem))
      return Algorithm != "equal_range";
  return false;
}

static bool runsInPlace(StringRef Algorithm) {
  return llvm::is_contained({"fill", "fill_n", "for_each", "for_each_n",
                             "gather", "generate", "replace", "reverse",
                             "scatter", "sequence", "tabulate", "transform"},
                            Algorithm);
}

namespace {

class ThrustAlgorithmsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("thrust::") || Name.starts_with("cub::");
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    StringRef Name = Site.Name;
    if (!Site.ObjectType.isNull() || !Name.consume_front("thrust::"))
      return std::nullopt;
    if ((Name == "copy" || Name == "copy_n") && Given.size() == 3 &&
        isContiguous(F, Given[0]) && isContiguous(F, Given[2]))
      return copyRange(F, Site, Given);
    if (Given.size() < 2 || Site.Callee.isOverloadedOperator() ||
        !(needsScratch(Name) || runsInPlace(Name)))
      return std::nullopt;

    // The first argument is an iterator or an execution policy. Either says
    // where the algorithm runs.
    QualType First = Given[0]->IgnoreImpCasts()->getType();
    if (!Models.isOnDevice(First) || bringsAllocator(First))
      return std::nullopt;
    if (!StringRef(className(First)).contains("stream"))
      F.B.emit({.Code = Op::Launch,
                .Name = F.Unit.string(Site.Name),
                .Operands = {constant(0), Operand::none()}});
    if (!needsScratch(Name))
      return std::nullopt;
    Operand Scratch = F.Memory.allocate(Allocator::Device, Operand::unknown(),
                                        ir::Scratch, Site.Name);
    Operand Result = F.Calls.plainCall(Site, /*Virtually=*/false);
    F.Memory.release(Allocator::Device, Scratch, Site.Name, ir::Scratch);
    return Result;
  }

private:
  bool bringsAllocator(QualType Policy) const {
    return !Models.isLibrary(*Policy->getAsCXXRecordDecl()) ||
           StringRef(className(Policy)).contains("allocator");
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createThrustAlgorithmsModel(const ModelRegistry &Models) {
  return std::make_unique<ThrustAlgorithmsModel>(Models);
}

} // namespace xfer::lower
