# Crow in CMake projects. `crowc cmake-module` prints this file.
#
#   crow_add_executable(<target> <root.crow> [IMPORT_DIRS <dir>...] [SOURCES <file>...])
#   crow_add_library(<target> <root.crow> [STATIC | SHARED | OBJECT] [IMPORT_DIRS <dir>...] [SOURCES <file>...])
#
# Name only the root: crowc tells the build which other files it read. What links to a library can include
# "<target>.hpp". Set CROWC to use a crowc that is not on the PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20)
find_program(CROWC crowc REQUIRED)

function(crow_add_executable target root)
  add_executable(${target})
  _crow_translate(${target} "${root}" "" ${ARGN})
endfunction()

function(crow_add_library target root)
  set(rest ${ARGN})
  set(kind ${ARGN})
  list(FILTER rest EXCLUDE REGEX "^(STATIC|SHARED|OBJECT)$")
  list(FILTER kind INCLUDE REGEX "^(STATIC|SHARED|OBJECT)$")
  add_library(${target} ${kind})
  _crow_translate(${target} "${root}" "${target}.hpp" ${rest})
endfunction()

function(_crow_translate target root header)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "IMPORT_DIRS;SOURCES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${target}: unexpected ${arg_UNPARSED_ARGUMENTS}. Name one root, and other files after SOURCES.")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.crow")
  file(MAKE_DIRECTORY "${folder}")
  set(outputs "${folder}/${target}.cpp")
  set(options -o "${folder}/${target}.cpp" --depfile "${folder}/${target}.d")
  if(header)
    list(APPEND outputs "${folder}/${header}")
    list(APPEND options --header "${folder}/${header}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  endif()

  # The paths are absolute because CMake would read relative ones in the depfile from the binary folder.
  cmake_path(ABSOLUTE_PATH root NORMALIZE)
  cmake_path(GET root PARENT_PATH header_dirs)
  foreach(dir IN LISTS arg_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH dir NORMALIZE)
    list(APPEND options -I "${dir}")
    list(APPEND header_dirs "${dir}")
  endforeach()

  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CROWC}" "${root}" ${options} "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
    DEPENDS "${root}" "${CROWC}"
    DEPFILE "${folder}/${target}.d"
    COMMENT "Translating Crow for ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${outputs} ${arg_SOURCES})
  target_include_directories(${target} PRIVATE ${header_dirs})
  target_compile_features(${target} PUBLIC cxx_std_17)
endfunction()
