// `__host__` and `__device__`, as nvcc has them.

#include "driver/parse/ExecutionSpaces.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace xfer::driver {
namespace {

struct Marks {
  bool Host = false, Device = false;
};

} // namespace

static Marks marksOf(const Decl &D) {
  Marks Result;
  for (const auto *Each :
       D.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    Result.Host |= Each->getAnnotation() == "host";
    Result.Device |= Each->getAnnotation() == "device";
  }
  // A specialization with no marks of its own has those of its template.
  if (const auto *Function = dyn_cast<FunctionDecl>(&D);
      !Result.Host && !Result.Device && Function &&
      Function->getPrimaryTemplate())
    return marksOf(*Function->getPrimaryTemplate()->getTemplatedDecl());
  return Result;
}

bool isDeviceOnly(const Decl &D) {
  const FunctionDecl *Function = D.getAsFunction();
  if (!Function)
    return false;
  auto [Host, Device] = marksOf(*Function);
  if (Host || Device)
    return !Host;
  return Function->hasAttr<CUDAGlobalAttr>() ||
         (Function->hasAttr<CUDADeviceAttr>() &&
          !Function->hasAttr<CUDAHostAttr>());
}

void restoreExecutionSpace(Decl &D) {
  if (!isa<FunctionDecl, VarDecl>(D))
    return;
  auto [Host, Device] = marksOf(D);
  if (!Host && !Device)
    return;
  // Clang gives both to a lambda that seems to have neither.
  D.dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
  if (Host)
    D.addAttr(CUDAHostAttr::Create(D.getASTContext()));
  if (Device)
    D.addAttr(CUDADeviceAttr::Create(D.getASTContext()));
}

} // namespace xfer::driver
