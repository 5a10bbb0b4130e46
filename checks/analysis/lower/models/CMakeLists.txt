file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(xfer-models STATIC ${sources})
target_link_libraries(xfer-models PUBLIC xfer-lower)
xfer_precompile(xfer-models <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h>)
