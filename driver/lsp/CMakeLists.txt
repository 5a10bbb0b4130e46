add_library(xfer-lsp STATIC Connection.cpp Server.cpp Translator.cpp)
target_link_libraries(xfer-lsp PUBLIC xfer-fix xfer-scope)

# The server links to the manual, from a build tree as from a prefix.
file(RELATIVE_PATH manual_from_bin
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DOCDIR})
target_compile_definitions(xfer-lsp
  PRIVATE XFER_MANUAL_FROM_BIN="${manual_from_bin}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs
  ${PROJECT_BINARY_DIR}/share/doc/xfer-tidy SYMBOLIC)
