# Writes Declarations.inc, a digest of the headers and tables in this folder,
# for `ir::formatVersion`. It reads the text, since types do not show what their
# enumerators are, nor which enum gives an integer its meaning. Comments and
# layout do not count.

block()
  file(GLOB paths CONFIGURE_DEPENDS *.h *.def)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(declarations "")
  foreach(path IN LISTS paths)
    file(READ ${path} text)
    string(REGEX REPLACE "//[^\n]*|[ \t\r\n]" "" text "${text}")
    string(APPEND declarations "${text}")
  endforeach()
  string(SHA256 digest "${declarations}")
  file(CONFIGURE OUTPUT Declarations.inc CONTENT "\"${digest}\"\n")
endblock()
