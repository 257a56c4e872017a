# Crow in CMake projects. `crowc cmake-module` prints this file.
#
#   crow_add_executable(<target> <root.crow> [IMPORT_DIRS <dir>...] [SOURCES <file>...])
#   crow_add_library(<target> <root.crow> [STATIC | SHARED | OBJECT] [IMPORT_DIRS <dir>...] [SOURCES <file>...])
#   crow_add_python_module(<target> <root.crow> [IMPORT_DIRS <dir>...] [SOURCES <file>...])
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

# Python imports it by the target's name. Its stub is its RESOURCE, and so is installed with it.
function(crow_add_python_module target root)
  if(NOT TARGET Python::Module)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  endif()
  add_library(${target} MODULE)
  set(stub "${CMAKE_CURRENT_BINARY_DIR}/${target}.pyi")
  set_target_properties(${target} PROPERTIES
    PREFIX "" SUFFIX ".abi3.so" CXX_VISIBILITY_PRESET hidden LINK_LIBRARIES Python::Module RESOURCE "${stub}" CROW_STUB "${stub}")
  _crow_translate(${target} "${root}" "" ${ARGN})
endfunction()

function(_crow_translate target root header)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "IMPORT_DIRS;SOURCES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${target}: unexpected ${arg_UNPARSED_ARGUMENTS}. Name one root, and other files after SOURCES.")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.crow")
  file(MAKE_DIRECTORY "${folder}/include")

  # The paths are absolute because CMake would read relative ones in the depfile from the binary folder.
  cmake_path(ABSOLUTE_PATH root NORMALIZE)
  cmake_path(GET root PARENT_PATH header_dirs)
  set(step "${CROWC}" cmake-step "${root}" --folder "${folder}" --name "${PROJECT_NAME}-${target}")
  if(CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT CMAKE_CONFIGURATION_TYPES)
    list(APPEND step --unoptimised)
  endif()
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__i386__ "" CROW_TARGET_IS_I386)
    if(CROW_TARGET_IS_I386)
      list(APPEND step --data-model i386)
      target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse)
    else()
      list(APPEND step --data-model bits32)
    endif()
  endif()
  foreach(dir IN LISTS arg_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH dir NORMALIZE)
    list(APPEND step -I "${dir}")
    list(APPEND header_dirs "${dir}")
  endforeach()
  target_include_directories(${target} PRIVATE ${header_dirs})

  get_property(generated TARGET ${target} PROPERTY CROW_STUB)
  if(generated)
    list(APPEND step --python "${generated}")
  endif()
  if(header)
    set(generated "${folder}/include/${header}")
    list(APPEND step --header "${generated}")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}/include>")
    target_include_directories(${target} BEFORE PRIVATE "${folder}/include")
    # Beside the header, the manifest reaches each Crow target that links this one.
    list(APPEND generated "${folder}/include/${target}.crowlib")
    set_property(TARGET ${target} APPEND PROPERTY PUBLIC_HEADER ${generated})
  endif()

  # The plan has the number of translation units, then what is to be linked. A build that finds it outdated
  # still succeeds, and rewrites it for the next. If crowc fails here, it is the build that says why.
  if(NOT EXISTS "${folder}/plan")
    file(WRITE "${folder}/plan" "4\n")
  endif()
  set(configurations ${CMAKE_CONFIGURATION_TYPES} "${CMAKE_BUILD_TYPE}")
  list(POP_FRONT configurations configuration)
  execute_process(COMMAND ${step} --settings "${folder}/settings-${configuration}" OUTPUT_QUIET ERROR_QUIET)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/plan")
  file(STRINGS "${folder}/plan" libraries)
  list(POP_FRONT libraries units)
  foreach(number RANGE 1 ${units})
    list(APPEND generated "${folder}/unit${number}.cpp")
    set_property(SOURCE "${folder}/unit${number}.cpp" PROPERTY COMPILE_OPTIONS "@${folder}/flags")
  endforeach()

  add_custom_command(
    OUTPUT "${folder}/stamp"
    BYPRODUCTS ${generated} "${folder}/flags" "${folder}/link"
    COMMAND ${step} --settings "${folder}/settings-$<CONFIG>" --units ${units} "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
            --supplied "$<TARGET_PROPERTY:${target},CROW_SUPPLIED_LIBRARIES>"
    DEPENDS "${root}" "${CROWC}" "${folder}/settings-$<CONFIG>"
    DEPFILE "${folder}/stamp.d"
    COMMENT "Translating Crow for ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  # Each unit has private names of its own, which a unity build would mix.
  set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${folder}/stamp" ${generated} ${arg_SOURCES})
  target_compile_features(${target} PUBLIC cxx_std_17)

  set_target_properties(${target} PROPERTIES CROW_FOLDER "${folder}" CROW_LIBRARIES "${libraries}")
  # An imported target can be seen only from its own directory.
  cmake_language(EVAL CODE "
    cmake_language(DEFER CALL _crow_note_linked_files ${target})
    cmake_language(DEFER CALL _crow_generate_settings ${target})
    cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _crow_finish ${target})")
endfunction()

# Tells crowc how the target's C++ is compiled, so that it reads headers in the same way. This runs at the end of the
# target's directory, where CMake too takes the flags from.
function(_crow_generate_settings target)
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${configuration}" name)
    set_property(TARGET ${target} PROPERTY CROW_FLAGS_${name} "${CMAKE_CXX_FLAGS_${name}}")
  endforeach()
  set(text "compiler=${CMAKE_CXX_COMPILER}\nargument=${CMAKE_CXX_COMPILER_ARG1}\nflags=${CMAKE_CXX_FLAGS}\n")
  string(APPEND text "flags=$<TARGET_PROPERTY:CROW_FLAGS_$<UPPER_CASE:$<CONFIG>>>\n")
  string(APPEND text "default-standard=${CMAKE_CXX_STANDARD_DEFAULT}\n")
  set(extensions "$<TARGET_PROPERTY:CXX_EXTENSIONS>")
  string(APPEND text "strict=$<NOT:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>>\n")
  if(CMAKE_CXX_COMPILER_TARGET AND CMAKE_CXX_COMPILE_OPTIONS_TARGET)
    string(APPEND text "option=${CMAKE_CXX_COMPILE_OPTIONS_TARGET}${CMAKE_CXX_COMPILER_TARGET}\n")
  endif()
  foreach(root IN LISTS CMAKE_SYSROOT CMAKE_SYSROOT_COMPILE CMAKE_OSX_SYSROOT)
    string(APPEND text "option=--sysroot=${root}\n")
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY CROW_SYSTEM_DIRS ${CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES})
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(symbol TARGET ${target} PROPERTY DEFINE_SYMBOL)
  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    if(NOT symbol)
      string(MAKE_C_IDENTIFIER "${target}_EXPORTS" symbol)
    endif()
    string(APPEND text "define=${symbol}\n")
  endif()
  set(keys define include system flags option standard feature)
  set(properties COMPILE_DEFINITIONS INCLUDE_DIRECTORIES CROW_SYSTEM_DIRS COMPILE_FLAGS COMPILE_OPTIONS CXX_STANDARD
      COMPILE_FEATURES)
  foreach(key property IN ZIP_LISTS keys properties)
    string(APPEND text "${key}=$<JOIN:$<GENEX_EVAL:$<TARGET_PROPERTY:${property}>>,\n${key}=>\n")
  endforeach()
  get_property(folder TARGET ${target} PROPERTY CROW_FOLDER)
  file(GENERATE OUTPUT "${folder}/settings-$<CONFIG>" CONTENT "${text}" CONDITION "$<COMPILE_LANGUAGE:CXX>" TARGET ${target})
endfunction()

# Runs once the whole project has been read, since a library or GNUInstallDirs may come after the target.
function(_crow_finish target)
  get_property(folder TARGET ${target} PROPERTY CROW_FOLDER)
  get_property(type TARGET ${target} PROPERTY TYPE)
  _crow_note_linked_files(${target})
  get_property(linked TARGET ${target} PROPERTY CROW_LINKED_FILES)
  get_property(libraries TARGET ${target} PROPERTY CROW_LIBRARIES)
  list(REMOVE_DUPLICATES libraries)
  set(items "")
  foreach(library IN LISTS libraries)
    set(kind "")
    if(TARGET ${library})
      get_property(kind TARGET ${library} PROPERTY TYPE)
    endif()
    if(library MATCHES "^=(.*)")
      list(APPEND items "$<INSTALL_INTERFACE:${CMAKE_MATCH_1}>")
      continue()
    elseif(kind MATCHES "_LIBRARY$" AND NOT library STREQUAL target)
      list(APPEND items ${library})
    elseif(NOT "lib${library}" IN_LIST linked)
      list(APPEND items "$<INSTALL_INTERFACE:-l${library}>")
      continue()
    endif()
    set_property(TARGET ${target} APPEND PROPERTY CROW_SUPPLIED_LIBRARIES ${library})
  endforeach()

  # The rest go through a response file, which each build keeps up to date. CMake passes it on only after an option.
  # The properties are set directly because target_link_libraries would tie the project to one of its signatures.
  list(APPEND items "$<BUILD_INTERFACE:-L\"${folder}\" \"@${folder}/link\">")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${items})
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${items})
  endif()

  if(NOT type STREQUAL "EXECUTABLE")
    get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
    get_directory_property(installed DIRECTORY "${directory}" DEFINITION CMAKE_INSTALL_INCLUDEDIR)
    if(NOT installed)
      set(installed include)
    endif()
    target_include_directories(${target} INTERFACE "$<INSTALL_INTERFACE:${installed}>")
  endif()
endfunction()

# Notes the names, without folder or ending, of the library files that the target is linked to, directly or not,
# and which of their include folders are system ones.
function(_crow_note_linked_files target)
  get_property(waiting TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(NOT "${waiting}" STREQUAL "")
    list(POP_FRONT waiting item)
    if(TARGET "${item}" AND NOT item IN_LIST seen)
      list(APPEND seen ${item})
      get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND waiting ${more})
      # The modules of another Crow library cannot be found until that is built, so its plan stands in for them.
      get_property(more TARGET ${item} PROPERTY CROW_LIBRARIES)
      set_property(TARGET ${target} APPEND PROPERTY CROW_LIBRARIES ${more})
      get_property(imported TARGET ${item} PROPERTY IMPORTED)
      get_property(system TARGET ${item} PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
      if(imported)
        get_property(system TARGET ${item} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
        get_property(item TARGET ${item} PROPERTY LOCATION)
      else()
        get_property(item TARGET ${item} PROPERTY OUTPUT_NAME)
        set(item "lib${item}.a")
      endif()
      set_property(TARGET ${target} APPEND PROPERTY CROW_SYSTEM_DIRS ${system})
    endif()
    if(item MATCHES "([^/]+)\\.(a|so[.0-9]*|dylib)$")
      set_property(TARGET ${target} APPEND PROPERTY CROW_LINKED_FILES "${CMAKE_MATCH_1}")
    endif()
  endwhile()
endfunction()
